"""second.py CASE WORKERS runs one of the programs that were written after the rules were fixed."""

import asyncio
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

from work import work

case, workers = sys.argv[1], int(sys.argv[2])


async def fetch_all() -> None:
    pool = asyncio.Semaphore(min(workers, 2))

    async def fetch() -> None:
        async with pool:
            await asyncio.sleep(0.025)

    await asyncio.gather(*(fetch() for _ in range(32)))


if case == "threads":
    for _ in range(workers):
        threading.Thread(target=work, args=(480 / workers,)).start()
elif case == "big-item":
    with ProcessPoolExecutor(workers) as processes:
        list(processes.map(work, [600] + [10] * 20))
elif case == "load-first":
    work(450)
    with ProcessPoolExecutor(workers) as processes:
        list(processes.map(work, [12] * 32))
elif case == "asyncio":
    asyncio.run(fetch_all())
else:
    sys.exit(2)

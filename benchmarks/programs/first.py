"""first.py CASE WORKERS runs one of the programs that the rules were developed against."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pool

from work import work

case, workers = sys.argv[1], int(sys.argv[2])
capacity = threading.Semaphore(2)


def call(_: int) -> None:
    with capacity:
        time.sleep(0.02)


if case == "threads":
    with ThreadPoolExecutor(workers) as threads:
        list(threads.map(work, [15] * 32))
elif case == "processes":
    with Pool(workers) as processes:
        processes.map(work, [20] * 96, chunksize=1)
elif case == "sleeps":
    with ThreadPoolExecutor(workers) as threads:
        list(threads.map(call, range(32)))
else:
    sys.exit(2)

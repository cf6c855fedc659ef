"""third.py CASE WORKERS runs one of the programs of the third set."""

import hashlib
import multiprocessing
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from work import work

case, workers = sys.argv[1], int(sys.argv[2])
CALLS = 30


def serve(listener: socket.socket) -> None:
    for _ in range(CALLS):
        with listener.accept()[0]:
            time.sleep(0.02)


def call(address: tuple[str, int]) -> None:
    with socket.create_connection(address) as connection:
        connection.recv(1)


if case == "hashes":  # hashlib lets go of the interpreter lock
    with ThreadPoolExecutor(workers) as threads:
        list(threads.map(lambda salt: hashlib.pbkdf2_hmac("sha512", b"", bytes(salt), 40_000), range(48)))
elif case == "reduce":
    with multiprocessing.Pool(workers) as pool:
        pool.map(work, [10] * 48, chunksize=1)
    work(420)
elif case == "client":
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=serve, args=(listener,)).start()
    with ThreadPoolExecutor(workers) as threads:
        list(threads.map(call, [listener.getsockname()] * CALLS))
else:
    sys.exit(2)

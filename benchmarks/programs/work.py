"""What the Python programs share. See work.h for the variables."""

import os
import sys
import time


def work(ms: float) -> None:
    if "SLEEP" in os.environ:
        time.sleep(ms / 1000)
        return
    state = 1
    for _ in range(int(ms * float(os.environ["PYTHON_STEPS"]))):
        state = state * 31 % 1000003


if __name__ == "__main__":
    work(float(sys.argv[1]))

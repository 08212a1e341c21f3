"""Runs the program as a user would, and measures it."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sys.executable).with_name("tagrank")


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float  # Peak resident memory.

    def __str__(self) -> str:
        return f"{self.seconds:7.1f} s  {self.processor_seconds:7.1f} processor s  {self.gigabytes:5.2f} GB"


def run(*arguments: object) -> Cost:
    """Through a small process of its own, since a child's peak memory starts at that of its parent."""
    command = [sys.executable, "-IS", __file__, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}")
    return Cost(*map(float, done.stdout.split()))


if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.run([PROGRAM, *sys.argv[1:]], stdout=subprocess.DEVNULL).returncode
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)
    sys.exit(status)

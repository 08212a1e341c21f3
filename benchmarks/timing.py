"""Runs the program as a user would, and measures it."""

import os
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
    start = time.perf_counter()
    with subprocess.Popen(
        [PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        complaint = child.stderr.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(complaint.strip().splitlines()[-1] if complaint else f"status {status}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)

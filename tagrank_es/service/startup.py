"""The slow start of a service, during which it reports progress and can be stopped."""

import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
REPORT_SECONDS = 5.0


class Progress:
    """How far the start has come. The starting thread writes it, and the main thread reads it."""

    def __init__(self) -> None:
        self.begin("loading")

    def begin(self, stage: str, total: int | None = None) -> None:
        self.stage, self.done, self.total = stage, 0, total

    def advance(self, steps: int = 1) -> None:
        self.done += steps

    def counted(self, stage: str, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
        """The items, each of which is a step of a new stage."""
        self.begin(stage, total)
        for item in items:
            self.advance()
            yield item

    def __str__(self) -> str:
        counted = f"{self.done:,} of {self.total:,} done" if self.total else f"{self.done:,} so far"
        return f"{self.stage}, {counted}" if self.done or self.total else self.stage


def start(work: Callable[[Progress], Result], say: Callable[[str], None]) -> Result:
    """Do `work` in another thread, and pass a line on its progress to `say` every few seconds.

    A stop signal ends the process at once. Nothing has been promised to any client yet, and unwinding
    would wait for every thread that is busy with a model.
    """
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))
    progress, began = Progress(), time.monotonic()
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(work, progress)
        while wait([job], REPORT_SECONDS).not_done:
            say(f"starting for {time.monotonic() - began:.0f} s: {progress}")
        return job.result()

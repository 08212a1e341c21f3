"""What goes to standard error: progress, warnings and the closing counts."""

import sys
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

from tagrank_es.readers.entries import Rejection
from tagrank_es.writers.terminal import printable

Item = TypeVar("Item")

SOME_REJECTED = 3  # Exit status. 1 is an error, and 2 a wrong command line.


def say(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


def progress(items: Iterable[Item], doing: str, total: int | None = None) -> Iterable[Item]:
    """Shows a bar on a terminal, once the work has lasted a second."""
    return tqdm(items, doing, total, leave=False, unit=" photos", unit_scale=True, delay=1, disable=None)


class Outcome:
    """Counts what became of the records of one command."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def reject(self, rejection: Rejection) -> None:
        self.counts["rejected"] += 1
        say(str(rejection))

    def finish(self, summary: str) -> None:
        """Print the closing line, and exit with a status of its own if a record was rejected."""
        say("; ".join([summary, *(f"{count:,} {what}" for what, count in self.counts.items() if count)]))
        if self.counts["rejected"]:
            raise SystemExit(SOME_REJECTED)

"""What goes to standard error: progress, warnings and the closing counts."""

import logging
import sys
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from tqdm import tqdm

from tagrank_es.readers.rejections import Rejection
from tagrank_es.writers.terminal import printable

if TYPE_CHECKING:
    from tagrank_es.methods.encoding import Feedback

Item = TypeVar("Item")

SOME_REJECTED = 3  # Exit status. 1 is an error, and 2 a wrong command line.


def say(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


class ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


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

    def feedback(self) -> "Feedback":
        from tagrank_es.methods.encoding import Feedback

        return Feedback(self.reject, say, self.counts)

    def finish(self, summary: str) -> None:
        """Print the closing line, and exit with a status of its own if a record was rejected."""
        say("; ".join([summary, *(f"{count:,} {what}" for what, count in self.counts.items() if count)]))
        if self.counts["rejected"]:
            raise SystemExit(SOME_REJECTED)

"""What every reader yields."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo

Raw = TypeVar("Raw")

# A line or row number (None where the record is a whole file), and what was found there.
Entry = tuple[int | None, Photo | RecordError]


class Rejection(NamedTuple):
    """A record that was left out, and why."""

    source: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.cause}" if self.line else f"{self.source}: {self.cause}"


def entry(line: int | None, parse: Callable[[Raw], Photo], raw: Raw) -> Entry:
    try:
        return line, parse(raw)
    except RecordError as error:
        return line, error

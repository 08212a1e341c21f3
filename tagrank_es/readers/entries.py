"""What every reader yields, and how its errors come to name their source."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.rejections import Rejection

Raw = TypeVar("Raw")

Line = int | str | None  # The number of a line or row, the id of a document, or None for a lone record.
Entry = tuple[Line, Photo | RecordError]
Row = tuple[Line, dict[str, Any] | Photo | RecordError]  # Values by name, or what a reader has made of them.


def rejection_at(source: str, line: Line, cause: str) -> Rejection:
    """The rejection of what was found at a line."""
    if isinstance(line, str):
        return Rejection(source, None, f"document {line!r}: {cause}")
    return Rejection(source, line, cause)


def entry(line: Line, parse: Callable[[Raw], Photo], raw: Raw) -> Entry:
    """The photo that `parse` makes of `raw`, or else its error."""
    try:
        return line, parse(raw)
    except RecordError as error:
        return line, error


class LineError(InputError):
    """A line past which a source cannot be read."""

    def __init__(self, line: Line, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class SourceError(InputError):
    """An `InputError` that already names its source."""

    def __init__(self, rejection: Rejection) -> None:
        super().__init__(rejection)
        self.rejection = rejection


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Readers say just what is wrong; this adds where."""
    try:
        yield
    except SourceError:
        raise
    except (InputError, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise SourceError(rejection_at(source, getattr(error, "line", None), cause)) from None

"""What every reader yields, and how its errors come to name their source."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.rejections import Rejection as Rejection
from tagrank_es.readers.rejections import refuse as refuse

Raw = TypeVar("Raw")

# A line or row number (None where the record is a whole file), and what was found there.
Entry = tuple[int | None, Photo | RecordError]


def entry(line: int | None, parse: Callable[[Raw], Photo], raw: Raw) -> Entry:
    try:
        return line, parse(raw)
    except RecordError as error:
        return line, error


class LineError(InputError):
    """A line past which a source cannot be read."""

    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class SourceError(InputError):
    """One that already names its source."""


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Readers say just what is wrong; this adds where."""
    try:
        yield
    except SourceError:
        raise
    except (InputError, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise SourceError(str(Rejection(source, getattr(error, "line", None), cause))) from None

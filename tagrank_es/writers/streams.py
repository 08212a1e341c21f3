"""Where output goes: to a file that is replaced whole or not at all, or to standard output."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from tagrank_es.errors import InputError
from tagrank_es.runtime.files import replacing

Item = TypeVar("Item")

_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    # With no name and no time in the header, equal output gives equal files.
    ".gz": lambda stream: gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream, mtime=0),
    ".bz2": lambda stream: bz2.open(stream, "wb"),  # noqa: SIM115
    ".xz": lambda stream: lzma.open(stream, "wb", preset=1),  # noqa: SIM115
}


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    """A stream to `path`, compressed if its ending says so, or to standard output if `path` is None.

    The file is replaced only if the block ends well.
    """
    if path is None:
        yield sys.stdout.buffer
        return
    compress = _COMPRESSORS.get(path.suffix.lower(), nullcontext)
    with replacing(path) as file, compress(file) as stream:
        yield stream


def unless_empty(photos: Iterable[Item], path: Path | None) -> Iterator[Item]:
    """The same `photos`; but if there are none, an `InputError` spares a file at `path` that has content."""
    remaining = iter(photos)
    first = list(islice(remaining, 1))
    if not first and path and path.is_file() and path.stat().st_size:
        raise InputError(f"there are no photos to write, so {path} is left as it was")
    return chain(first, remaining)

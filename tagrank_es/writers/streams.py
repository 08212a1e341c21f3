"""Where output goes, and what its file's ending asks for."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from tagrank_es.runtime.files import replacing

_PACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    # With no name and no time in the header, equal output gives equal files.
    ".gz": lambda stream: gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream, mtime=0),
    ".bz2": lambda stream: bz2.open(stream, "wb"),  # noqa: SIM115
    ".xz": lambda stream: lzma.open(stream, "wb", preset=1),  # noqa: SIM115
}


def format_of(path: Path | None) -> str:
    """The ending that names the format: `.csv` for both `a.CSV` and `a.csv.gz`."""
    if path is None:
        return ""
    return (path.with_suffix("") if path.suffix.lower() in _PACKERS else path).suffix.lower()


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    if path is None:
        yield sys.stdout.buffer
        return
    pack = _PACKERS.get(path.suffix.lower(), nullcontext)
    with replacing(path) as file, pack(file) as stream:
        yield stream

"""Bytes and lines from a file or standard input, plain or compressed."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from tagrank_es.errors import InputError
from tagrank_es.readers.entries import LineError
from tagrank_es.records import MAX_RECORD_BYTES

STANDARD_INPUT = "-"

_BUFFER_BYTES = 1 << 16
_NOT_DATA = re.compile(r"(?i)^__MACOSX/|/$|readme\.txt$")
_UNDECODED = re.compile("[\udc80-\udcff]")


@contextmanager
def open_bytes(source: str) -> Iterator[io.BufferedReader]:
    """Unpacked, if packed. `peek()` shows the first 64 KB, even of a pipe."""
    with ExitStack() as stack:
        file: Any = (
            sys.stdin.buffer if source == STANDARD_INPUT else stack.enter_context(Path(source).open("rb"))
        )
        stream = io.BufferedReader(file, _BUFFER_BYTES)
        stack.callback(stream.detach)  # Or it would close standard input.
        if unpacked := _unpacked(stream):
            stream = stack.enter_context(io.BufferedReader(unpacked, _BUFFER_BYTES))
        yield stream


def _unpacked(stream: io.BufferedReader) -> Any:
    head = stream.peek()
    if head.startswith(b"\x1f\x8b"):
        return gzip.open(stream)
    if re.match(rb"BZh[1-9](1AY|\x17rE)", head):
        return bz2.open(stream)
    if head.startswith(b"\xfd7zXZ"):
        return lzma.open(stream)
    return _only_member(stream) if head.startswith(b"PK\3\4") else None


def _only_member(stream: IO[bytes]) -> IO[bytes]:
    """GeoNames puts a readme beside its table, and a Mac adds files of its own."""
    try:
        archive = zipfile.ZipFile(stream)
        names = [name for name in archive.namelist() if not _NOT_DATA.search(name)]
        if "[Content_Types].xml" in names or "mimetype" in names:
            raise InputError("an office document; save the sheet as CSV in UTF-8")
        if len(names) != 1:
            raise InputError(f"a zip archive of {len(names):,} files; unpack it first")
        return archive.open(names[0])
    except (RuntimeError, ValueError):
        raise InputError("the zip archive is encrypted, or packed in a rare way; unpack it first") from None


def bounded_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Lines, of which an oversized one is cut just past the limit, so that it never fills memory."""
    limit = MAX_RECORD_BYTES + 1
    while line := stream.readline(limit):
        yield line
        while len(line) == limit and not line.endswith(b"\n"):
            line = stream.readline(limit)


def text_lines(stream: IO[bytes], encoding: str, remedy: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, with their endings."""
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    not_text = f"not {encoding.upper()} text; {remedy}"
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_BYTES + 1), ""), 1):
            if not line.isascii() and _UNDECODED.search(line):
                raise LineError(number, not_text)
            if "\0" in line:
                raise LineError(number, f"holds a NUL character, so it is {not_text}")
            if len(line) > MAX_RECORD_BYTES:
                raise LineError(
                    number, f"the line is longer than the limit of {MAX_RECORD_BYTES:,} characters"
                )
            yield number, line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(not_text) from None
    finally:
        with suppress(ValueError):  # The stream is its opener's to close, who may have done so.
            text.detach()

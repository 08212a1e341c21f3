"""Bytes from a file or standard input, plain or compressed."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from tagrank_es.records import MAX_RECORD_BYTES

STANDARD_INPUT = "-"


@contextmanager
def open_bytes(source: str) -> Iterator[IO[bytes]]:
    if source == STANDARD_INPUT:
        yield sys.stdin.buffer
        return
    with gzip.open(source) if source.lower().endswith(".gz") else Path(source).open("rb") as stream:
        yield cast(IO[bytes], stream)


def bounded_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Lines, of which an oversized one is cut just past the limit, so that it never fills memory."""
    limit = MAX_RECORD_BYTES + 1
    while line := stream.readline(limit):
        yield line
        while len(line) == limit and not line.endswith(b"\n"):
            line = stream.readline(limit)

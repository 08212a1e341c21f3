"""Ranked photos to files."""

import gzip
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import msgspec

from tagrank_es.files import replacing
from tagrank_es.results import RankedPhoto
from tagrank_es.writers.terminal import write_table


def write_ranked(photos: Iterable[RankedPhoto], path: Path | None) -> None:
    """To `path`, whole or not at all; or to standard output, where a terminal gets a table."""
    if path is None and sys.stdout.isatty():
        write_table(photos, sys.stdout)
    elif path is None:
        _write_jsonl(photos, sys.stdout.buffer)
    else:
        with replacing(path) as stream:
            if path.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream, mtime=0) as packed:
                    _write_jsonl(photos, packed)
            else:
                _write_jsonl(photos, stream)


def _write_jsonl(photos: Iterable[RankedPhoto], stream: IO[bytes] | gzip.GzipFile) -> None:
    encode = msgspec.json.Encoder().encode
    for photo in photos:
        stream.write(encode(photo) + b"\n")

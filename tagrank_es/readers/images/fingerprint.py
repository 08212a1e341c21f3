"""Knowing an image file again after it has moved, even if its keywords were edited meanwhile."""

import os
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import IO

from tagrank_es.readers.images import jpeg

_SAMPLES, _SAMPLE_BYTES = 16, 4_096


def fingerprint(path: str | Path) -> str:
    """32 hex digits from about 64 KB of the file. Raises `OSError` if that cannot be read.

    In JPEG, PNG and WebP only the pixels count. In other formats, editing the metadata changes it too.
    """
    digest = blake2b(digest_size=16)
    with Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        start, end = _pixels(file, size) or (0, size)
        digest.update(b"%d " % (end - start))
        last = max(end - _SAMPLE_BYTES, start)
        step = max((last - start) // (_SAMPLES - 1), _SAMPLE_BYTES)
        for at in (*range(start, last, step), last):
            file.seek(at)
            digest.update(file.read(min(_SAMPLE_BYTES, end - at)))
    return digest.hexdigest()


def _pixels(file: IO[bytes], size: int) -> tuple[int, int] | None:
    """Where the encoded pixels start and end."""
    head = file.read(12)
    if head.startswith(jpeg.START):
        return next(
            ((at, size) for marker, at, _ in jpeg.segments(file) if marker == jpeg.START_OF_SCAN), None
        )
    if head.startswith(b"\x89PNG"):
        spans = [span for kind, span in _chunks(file, size, is_png=True) if kind == b"IDAT"]
    elif head.startswith(b"RIFF"):
        spans = [
            span for kind, span in _chunks(file, size, is_png=False) if kind in (b"VP8 ", b"VP8L", b"ANMF")
        ]
    else:
        return None
    return (spans[0][0], min(spans[-1][1], size)) if spans else None


def _chunks(file: IO[bytes], size: int, is_png: bool) -> Iterator[tuple[bytes, tuple[int, int]]]:
    at = 8 if is_png else 12
    while at + 8 <= size:
        file.seek(at)
        header = file.read(8)
        if is_png:  # Its length, its kind, its data and a checksum.
            kind, length = header[4:], int.from_bytes(header[:4]) + 4
        else:  # Its kind, its length, and its data, padded to an even length.
            kind, length = header[:4], (int.from_bytes(header[4:], "little") + 1) // 2 * 2
        yield kind, (at, at := at + 8 + length)

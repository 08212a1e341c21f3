"""Photos from files, as a stream. Readers know file formats, and nothing of ranking."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from os import PathLike, fspath
from pathlib import Path

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Entry, Rejection
from tagrank_es.readers.images import IMAGE_ENDINGS, ImageReader
from tagrank_es.readers.jsonl import read_jsonl
from tagrank_es.readers.vectors import VectorCheck

__all__ = ["Rejection", "read_photos"]


def _raise(rejection: Rejection) -> None:
    raise RecordError(str(rejection))


def read_photos(
    *sources: str | PathLike[str], on_reject: Callable[[Rejection], None] = _raise
) -> Iterator[Photo]:
    """The photos in the sources, in order. `-` is standard input.

    A bad record raises `RecordError`, unless `on_reject` takes it; then the others go on.
    """
    vectors, images = VectorCheck(), ImageReader(Counter())
    for source in map(fspath, sources):
        if Path(source).is_dir() or source.lower().endswith(IMAGE_ENDINGS):
            for image in images.read(Path(source)):
                if isinstance(image, Rejection):
                    on_reject(image)
                else:
                    yield image
            continue
        for line, found in _entries(source):
            if isinstance(found, RecordError):
                on_reject(Rejection(source, line, str(found)))
            elif found.vectors and (misfit := vectors.misfit(found)):
                on_reject(Rejection(source, line, misfit))
            else:
                yield found


def _entries(source: str) -> Iterator[Entry]:
    try:
        if source.lower().endswith(".parquet"):
            from tagrank_es.readers.parquet import read_parquet  # pyarrow is slow to import.

            yield from read_parquet(source)
        else:
            yield from read_jsonl(source)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{source}: {getattr(error, 'strerror', None) or error}") from None

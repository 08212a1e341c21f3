"""Several sources as one stream of photos and rejections."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from itertools import chain
from pathlib import Path

from tagrank_es.columns.vectors import VectorCheck
from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Entry, LineError, Rejection, naming
from tagrank_es.readers.formats import read_file
from tagrank_es.readers.images.folders import IMAGE_ENDINGS, ImageReader
from tagrank_es.readers.index_url import is_url, without_secrets
from tagrank_es.readers.options import Reading, ReadOptions
from tagrank_es.readers.streams import STANDARD_INPUT
from tagrank_es.readers.tables.yfcc import Autotags

HOPELESS = 100  # A source that starts with this many bad records is the wrong file.


def read_sources(
    sources: list[str], options: ReadOptions, skipped: Counter[str], on_notice: Callable[[str], None]
) -> Iterator[Photo | Rejection]:
    images = ImageReader([Path(source) for source in sources if _holds_images(source)], skipped)
    vectors = VectorCheck("earlier records")
    with closing(Autotags(options.autotags)) if options.autotags else nullcontext() as autotags:
        for source in sources:
            reading = Reading(
                without_secrets(source) if is_url(source) else source, options, skipped, on_notice
            )
            with naming(reading.source):
                if is_url(source):
                    from tagrank_es.elastic.reader import read_index

                    yield from _checked(read_index(source, reading), reading.source, vectors)
                elif _holds_images(source):
                    yield from images.read(Path(source))
                else:
                    yield from _checked(read_file(reading, autotags), reading.source, vectors)
        if autotags and not autotags.used:
            on_notice(f"{autotags.path}: not used, as --autotags goes only with YFCC100M")


def _holds_images(source: str) -> bool:
    return (
        source not in ("", STANDARD_INPUT)
        and not is_url(source)
        and (source.lower().endswith(IMAGE_ENDINGS) or Path(source).is_dir())
    )


def _checked(entries: Iterator[Entry], source: str, vectors: VectorCheck) -> Iterator[Photo | Rejection]:
    for line, found in chain(_hopeful_start(entries), entries):
        if isinstance(found, Photo) and found.vectors:
            try:
                vectors.admit(found)
            except RecordError as misfit:
                found = misfit
        yield found if isinstance(found, Photo) else Rejection(source, line, str(found))


def _hopeful_start(entries: Iterator[Entry]) -> list[Entry]:
    """The entries up to the first photo."""
    start = []
    for line, found in entries:
        start.append((line, found))
        if isinstance(found, Photo):
            break
        if len(start) == HOPELESS:
            raise LineError(start[0][0], f"{start[0][1]}. None of the first {HOPELESS} records can be read")
    return start

"""Photos from files, folders and indexes, as a stream. Readers know formats, and nothing of ranking."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from os import PathLike, fspath

from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Rejection, refuse
from tagrank_es.readers.options import ReadOptions
from tagrank_es.readers.selection import paper_selection
from tagrank_es.readers.sources import read_sources

__all__ = ["ReadOptions", "Rejection", "read_photos"]

_LOG = logging.getLogger(__name__)


def read_photos(
    *sources: str | PathLike[str],
    options: ReadOptions | None = None,
    on_reject: Callable[[Rejection], None] = refuse,
    on_notice: Callable[[str], None] = _LOG.warning,
    skipped: Counter[str] | None = None,
) -> Iterator[Photo]:
    """The photos in the sources, in order: files, folders of images, index URLs, or `-` for standard input.

    A bad record raises `RecordError`, unless `on_reject` takes it; then the others go on. A source that
    cannot be read raises `InputError`. `skipped` counts what was passed over on purpose, such as videos.
    """
    options = options or ReadOptions()
    skipped = Counter() if skipped is None else skipped

    def accepted() -> Iterator[Photo]:
        for found in read_sources([fspath(source) for source in sources], options, skipped, on_notice):
            if isinstance(found, Photo):
                yield found
            else:
                on_reject(found)

    return paper_selection(accepted(), skipped) if options.paper_selection else accepted()

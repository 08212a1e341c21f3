"""Photos from files, folders and indexes, as a stream. Readers know formats, and nothing of ranking."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike, fspath
from typing import Any, Protocol

from tagrank_es.photo import Origin, Photo
from tagrank_es.readers.objects import photo_from_json, read_in_memory
from tagrank_es.readers.options import Reading, ReadOptions
from tagrank_es.readers.rejections import OnReject, Rejection, RejectionWatch, refuse, report
from tagrank_es.readers.selection import paper_selection
from tagrank_es.readers.sources import Sources

__all__ = [
    "PhotoLike",
    "PhotoSource",
    "ReadOptions",
    "Rejection",
    "RejectionWatch",
    "as_photos",
    "photo_from_json",
    "read_photos",
]

_LOG = logging.getLogger(__name__)


class Frame(Protocol):
    """A pandas or Polars DataFrame, or an Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


PhotoLike = Photo | Mapping[str, Any]
PhotoSource = Iterable[PhotoLike] | PhotoLike | Frame | str | PathLike[str]


def read_photos(
    *sources: str | PathLike[str],
    options: ReadOptions | None = None,
    on_reject: OnReject = refuse,
    on_notice: Callable[[str], None] = _LOG.warning,
    skipped: Counter[str] | None = None,
) -> Iterator[Photo]:
    """The photos in files, folders and indexes, as a stream.

    Records come in the order of their sources, and then the image files that no record names.

    Args:
        sources: Files, folders of images, URLs of indexes, or `-` for standard input. One that cannot be
            read raises `InputError`.
        options: How to read them, where they cannot say so themselves.
        on_reject: Takes each bad record, so that the others go on. By default one raises `RecordError`.
        on_notice: Takes remarks, such as which columns were not used. By default they are logged.
        skipped: Counts what was passed over on purpose, such as videos.

    >>> from pathlib import Path
    >>> _ = Path("stock.csv").write_text('Filename,Keywords\\na.jpg,"sea, golden hour"\\n,sky\\n')
    >>> [photo.tags for photo in read_photos("stock.csv", on_reject=print)]
    stock.csv:3: `id` is missing (--field id=COLUMN takes it from another column)
    [['sea', 'golden hour']]
    """
    options = options or ReadOptions()
    skipped = Counter() if skipped is None else skipped
    found = Sources([fspath(source) for source in sources], options, skipped, on_notice).read()
    return _accepted(found, options, on_reject, skipped)


def as_photos(
    source: PhotoSource,
    *,
    options: ReadOptions | None = None,
    on_reject: OnReject = refuse,
    on_notice: Callable[[str], None] = _LOG.warning,
) -> Iterator[Photo]:
    """Checked photos from whatever a program holds, under the same field names as files have.

    Args:
        source: Mappings and `Photo` objects, or just one; a pandas or Polars DataFrame or an Arrow table;
            or a path or an index's URL, which `read_photos` reads.
        options: How to read it, where it cannot say so itself.
        on_reject: Takes each bad record, so that the others go on. By default one raises `RecordError`.
        on_notice: Takes remarks, such as which columns were not used. By default they are logged.

    >>> photos = as_photos([{"id": 1, "keywords": "sea, sky"}, Photo(id="2", tags=["Dog", "dog"])])
    >>> [photo.tags for photo in photos]
    [['sea', 'sky'], ['Dog']]
    """
    if isinstance(source, str | PathLike):
        return read_photos(source, options=options, on_reject=on_reject, on_notice=on_notice)
    reading = Reading("photos", options or ReadOptions(), Counter(), on_notice)
    return _accepted(read_in_memory(source, reading), reading.options, on_reject, reading.skipped)


def _accepted(
    found: Iterator[Photo | Rejection], options: ReadOptions, on_reject: OnReject, skipped: Counter[str]
) -> Iterator[Photo]:
    def photos() -> Iterator[Photo]:
        origin = Origin()
        for item in found:
            if isinstance(item, Photo):
                origin = item.origin = item.origin or origin  # A photo read before keeps its count.
                yield item
            else:
                report(item, on_reject, origin)

    return paper_selection(photos(), skipped) if options.paper_selection else photos()

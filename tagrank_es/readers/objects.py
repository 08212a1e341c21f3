"""Photos from what a program holds: mappings, `Photo` objects, data frames, and the JSON of a request."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import asdict, replace

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Location, Photo
from tagrank_es.readers.entries import Entry, Row, SourceError, rejection_at
from tagrank_es.readers.images.named import NamedImages
from tagrank_es.readers.options import Reading, ReadOptions
from tagrank_es.readers.rejections import Rejection
from tagrank_es.readers.tables.jsonl import json_row
from tagrank_es.readers.tables.rows import read_rows
from tagrank_es.records import MAX_TAGS, distinct_tags, exact_photo

_DEFAULTS = ReadOptions()
_PANDAS_GAPS = ("NAType", "NaTType")


def photo_from_json(text: bytes) -> Photo:
    """The photo in one JSON object, read as a line of a file is. A bad one raises `RecordError`.

    No file or URL that the object names is opened, so `text` may come from a request.

    >>> photo_from_json(b'{"photo_id": 7, "keywords": "sea, sky"}').tags
    ['sea', 'sky']
    """
    row = json_row(text, mapped=False)
    found = _read_alone(row) if isinstance(row, dict) else row
    if isinstance(found, RecordError):
        raise found
    return found


def read_in_memory(source: Any, reading: Reading) -> Iterator[Photo | Rejection]:
    """There is no file to blame here, so records that cannot be understood raise `RecordError`."""
    try:
        for number, found in NamedImages(reading.options, reading.skipped).attach(_entries(source, reading)):
            yield found if isinstance(found, Photo) else rejection_at(reading.source, number, str(found))
    except _CallersError as carrier:
        raise carrier.error from None
    except SourceError:
        raise
    except InputError as error:
        raise RecordError(str(error)) from None


class _CallersError(Exception):
    """Carries an error of the caller's own iterator past the readers, so that it arrives unchanged."""

    def __init__(self, error: InputError) -> None:
        self.error = error


def _entries(source: Any, reading: Reading) -> Iterator[Entry]:
    if hasattr(source, "__arrow_c_stream__") and not hasattr(source, "to_frame"):  # That is a Series.
        from tagrank_es.readers.tables.arrow import read_frame  # pyarrow is slow to import.

        return read_frame(source, reading)
    if isinstance(source, Photo | Mapping):
        source = [source]
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(f"expected photos, records, a data frame or a path, not {type(source).__name__}")
    return read_rows(_rows(source, bool(reading.options.fields)), reading)


def _rows(items: Iterable[Any], mapped: bool) -> Iterator[Row]:
    try:
        for number, item in enumerate(items, 1):
            if isinstance(item, Photo):
                yield number, _checked(item)
            elif isinstance(item, Mapping):
                photo = None if mapped else exact_photo(item)
                yield number, photo or _as_row(item)
            else:
                yield number, RecordError(f"expected a Photo or a mapping, not {type(item).__name__}")
    except InputError as error:
        raise _CallersError(error) from None


def _checked(photo: Photo) -> Photo | RecordError:
    """The caller's own object is never changed."""
    tags = photo.tags
    # A reader has checked the photo, but its tags are what callers edit.
    if photo.origin and type(tags) is list and len(tags) <= MAX_TAGS and distinct_tags(tags) == tags:
        return photo
    fields = asdict(photo)
    kept = {name: fields.pop(name) for name in ("file", "link", "origin")}
    found = exact_photo(fields) or _read_alone(_as_row(fields))
    return replace(found, **kept) if isinstance(found, Photo) else found


def _as_row(record: Mapping[Any, Any]) -> dict[str, Any]:
    """With values such as a file would give."""
    return {str(name): _as_cell(value) for name, value in record.items()}


def _as_cell(value: Any) -> Any:
    if type(value).__name__ in _PANDAS_GAPS or (isinstance(value, float) and math.isnan(value)):
        return None
    return asdict(value) if isinstance(value, Location) else value


def _read_alone(row: dict[str, Any]) -> Photo | RecordError:
    """A row as if it were a file's only one."""
    try:
        ((_, found),) = read_rows([(None, row)], Reading("", _DEFAULTS, Counter(), lambda notice: None))
    except InputError as error:
        return RecordError(str(error))
    return found

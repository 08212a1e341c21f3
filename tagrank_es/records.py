"""The input record: what it may hold, its limits, and how it becomes a `Photo`."""

import sys
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import Annotated, Any, Literal, TypeVar, cast

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from tagrank_es.errors import RecordError
from tagrank_es.photo import VECTOR_NAMES, Location, Modality, Photo, tag_key

MAX_RECORD_BYTES = 1_000_000
MAX_TAGS = 1_000
MAX_NAME_LENGTH = 1_000  # Of a tag, a concept or an owner.
MAX_CONCEPTS = 1_000  # Elasticsearch takes at least 1,024 clauses in a query.
MAX_DIMENSIONS = 4_096  # Elasticsearch's limit for a dense vector,
MAX_ID_BYTES = 512  # and for a document id.

VotingModality = Literal["geo", "place", "visual", "text", "caption", "event"]
Decoded = TypeVar("Decoded")
Name = Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]
Weight = Annotated[float, Meta(ge=0, le=sys.float_info.max)]
Concepts = Annotated[dict[Name, Weight | None], Meta(max_length=MAX_CONCEPTS)]
Vector = Annotated[list[float], Meta(max_length=MAX_DIMENSIONS)]


class RecordLocation(Struct, forbid_unknown_fields=True):
    """Where a photo was taken. A photo that lacks either coordinate, or is at 0, 0, has no location.

    Args:
        lat: Degrees north of the equator.
        lon: Degrees east of Greenwich.
    """

    lat: Annotated[float, Meta(ge=-90, le=90)] | None = None
    lon: Annotated[float, Meta(ge=-180, le=180)] | None = None


class Record(Struct, gc=False, omit_defaults=True):
    """One photo, as files and requests give it. Only `id` is required, and null is the same as absent.

    Args:
        id: What tells the photo from all others. An integer becomes text.
        owner: Who took or uploaded it. A photo without an owner counts as its own.
        title: Its title.
        description: Its caption.
        tags: Its tags, in the owner's order. Tags that differ only in letter case are one.
        location: Where it was taken.
        concepts: For each modality, names with weights, such as what a classifier saw in the image.
        vectors: For each modality, an embedding. All photos need the same number of dimensions.
        vector_model: The name of the model that made the visual vector.
        taken: When it was taken, by the local clock, as in 2013-08-30T14:05:00.
        url: Where the image can be seen.
        private: If true, the photo is ranked, but never votes and is never shown.
        image: The path or URL of its image file. The service never opens this.
    """

    id: str | int
    owner: Name | int | None = None
    title: str | int | float | None = None
    description: str | int | float | None = None
    tags: Annotated[list[Name | int | float | None], Meta(max_length=MAX_TAGS)] | None = None
    location: RecordLocation | None = None
    concepts: dict[VotingModality, Concepts | None] | None = None
    vectors: dict[Modality, Vector | None] | None = None
    vector_model: Name | None = None
    taken: str | None = None
    url: str | None = None
    private: bool | None = None
    image: str | None = None


class ExactRecord(Record, forbid_unknown_fields=True):
    """A record with no other names. Those may be other spellings of fields, which the readers work out."""


_DECODER = msgspec.json.Decoder(Record)
EXACT_DECODER = msgspec.json.Decoder(ExactRecord)
_FIELDS = frozenset(Record.__struct_fields__)
_LARGEST = float(np.finfo(np.float32).max)


def decode(text: bytes, decoder: msgspec.json.Decoder[Decoded]) -> Decoded:
    """One record's JSON, or a `RecordError`."""
    if len(text) > MAX_RECORD_BYTES:
        raise RecordError(f"the record is larger than the limit of {MAX_RECORD_BYTES:,} bytes")
    try:
        return decoder.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise RecordError(str(error)) from None
    except UnicodeDecodeError:
        raise RecordError("the text is not UTF-8") from None


def parse_record(record: Mapping[str, Any]) -> Photo:
    """The photo in a mapping of the record's fields. `taken` may be a date, and a vector an array.

    Other names are ignored, so what a user gives goes through `readers.as_photos` instead.

    >>> parse_record({"id": 7, "tags": ["Sea", "sea", 2012]}).tags
    ['Sea', '2012']
    """
    return _parse(dict(record), _DECODER)


def exact_photo(record: Mapping[str, Any]) -> Photo | None:
    """As `parse_record`, but None unless the mapping is a sound record with no other names in it."""
    try:
        return _parse(dict(record), EXACT_DECODER) if record.keys() <= _FIELDS else None
    except RecordError:
        return None


def _parse(record: dict[str, Any], decoder: msgspec.json.Decoder[Any]) -> Photo:
    arrays = {}
    if type(vectors := record.get("vectors")) is dict:  # JSON would make an object of each of their numbers.
        arrays = {
            name: array for name, array in vectors.items() if name in VECTOR_NAMES and _is_vector(array)
        }
        record["vectors"] = None if len(arrays) == len(vectors) else vectors | dict.fromkeys(arrays)
    try:
        text = _ENCODER.encode(record)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise RecordError(str(error)) from None
    photo = to_photo(decode(text, decoder))
    for name, array in arrays.items():
        if np.count_nonzero(array):
            photo.vectors[name] = _vector(array)
    return photo


def to_photo(record: Record) -> Photo:
    """The photo in a decoded record, with one spelling of everything. A bad one raises `RecordError`."""
    title, description, concepts, vectors = record.title, record.description, record.concepts, record.vectors
    return Photo(
        id=_id(record.id),
        owner=unicodedata.normalize("NFC", _text(record.owner)).strip() or None,
        title="" if title is None else str(title),
        description="" if description is None else str(description),
        tags=distinct_tags(record.tags or ()),
        location=_location(record.location),
        concepts={name: _concepts(given) for name, given in concepts.items() if given} if concepts else {},
        vectors={name: _vector(given) for name, given in vectors.items() if given and any(given)}
        if vectors
        else {},
        vector_model=record.vector_model or None,
        taken=_taken(record.taken) if record.taken else None,
        url=record.url or None,
        private=bool(record.private),
        image=record.image or None,
    )


def distinct_tags(tags: Sequence[str | int | float | None]) -> list[str]:
    """Each tag once, in its first spelling, without the empty ones.

    >>> distinct_tags(["Dog", " dog", "", 2012])
    ['Dog', '2012']
    """
    try:  # Most lists are text and fine as they are, which one pass over them shows.
        texts = cast(Sequence[str], tags)
        if (joined := "".join(texts)).isascii():
            lowered = texts if joined.islower() else map(str.lower, texts)
            if len({*map(str.strip, lowered), ""}) > len(texts):
                return list(texts)
    except TypeError:
        pass
    spellings: dict[str, str] = {}
    for tag in tags:
        spelling = tag if type(tag) is str else _text(tag)
        spellings.setdefault(tag_key(spelling), spelling)
    spellings.pop("", None)
    return list(spellings.values())


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, str | PurePath):  # Of `str`, only a subclass comes here.
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, datetime):  # A subclass, such as pandas' Timestamp.
        return value.isoformat()
    raise TypeError(f"a record cannot hold a value of type {type(value).__name__}")


_ENCODER = msgspec.json.Encoder(enc_hook=_plain)


def _is_vector(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "iuf"


def _text(value: str | int | float | None) -> str:
    return "" if value is None else str(value)


def _id(value: str | int) -> str:
    text = str(value)
    if not text.strip():
        raise RecordError("`id` is empty")
    if len(text.encode()) > MAX_ID_BYTES:
        raise RecordError(f"`id` is longer than the limit of {MAX_ID_BYTES} bytes")
    return text


def _location(given: RecordLocation | None) -> Location | None:
    if given is None or given.lat is None or given.lon is None:
        return None
    # Cameras without a fix write 0, 0.
    return Location(given.lat, given.lon) if given.lat or given.lon else None


def _concepts(given: dict[str, float | None]) -> dict[str, float]:
    if all(given.values()) and "" not in given:
        return given  # type: ignore[return-value]
    return {name: weight for name, weight in given.items() if name and weight}


def _vector(given: list[float] | NDArray[Any]) -> NDArray[np.float32]:
    if len(given) > MAX_DIMENSIONS:
        raise RecordError(f"`vectors` has more than the limit of {MAX_DIMENSIONS:,} numbers")
    array = np.array(given, np.float64) if isinstance(given, list) else given
    if array.dtype.kind == "f" and not float(abs(array).max()) <= _LARGEST:  # NaN fails this too.
        raise RecordError("`vectors` holds a gap, or a number too large for 32 bits")
    return array.astype(np.float32)


def _taken(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    except ValueError:
        raise RecordError(f"`taken` is not a date such as 2013-08-30T14:05:00: {text[:40]!r}") from None

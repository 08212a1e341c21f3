"""A row's values, however they are spelled, as a photo."""

import re
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagrank_es.errors import RecordError
from tagrank_es.photo import MODALITIES, Photo
from tagrank_es.readers.names import USUAL_NAMES
from tagrank_es.readers.options import Reading
from tagrank_es.readers.tables.coordinates import BLANKS, coordinate, is_place_name, point
from tagrank_es.readers.tables.dates import Dates
from tagrank_es.readers.tables.tags import TagCells
from tagrank_es.records import MAX_DIMENSIONS, parse_record

_YES = frozenset({"1", "1.0", "true", "t", "yes", "y"})
_NO = frozenset({"0", "0.0", "false", "f", "no", "n"})
_FIELDS_OF = {
    kind: {name for name in USUAL_NAMES if name.startswith(kind)} for kind in ("concepts", "vectors")
}
_LARGEST = float(np.finfo(np.float32).max)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


class Values:
    """Learns how one source spells its tags and dates, and reads its rows by that."""

    def __init__(self, reading: Reading) -> None:
        self._tags = TagCells(reading.options.tag_separator)
        self._dates = Dates(reading.options.date_order)
        self._reading = reading

    def learn(self, rows: list[dict[str, Any]]) -> None:
        self._tags.learn(row.get("tags") for row in rows)
        self._dates.learn(row.get("taken") for row in rows)

    def photo(self, fields: dict[str, Any]) -> Photo:
        record = {name: value for name, value in fields.items() if value is not None}
        record["id"] = _id(record.get("id"))
        if "owner" in record:
            record["owner"] = _owner(record["owner"])
        if isinstance(record.get("tags"), str):
            record["tags"] = self._tags.split(record["tags"])
        if "taken" in record:
            record["taken"] = self._dates.iso(record["taken"])
        record["location"] = self._location(record)
        if "private" in record or "public" in record:
            record["private"] = (
                _flag(record, "private", "public") or _flag(record, "public", "private") is False
            )
        if not _FIELDS_OF["concepts"].isdisjoint(record):
            record["concepts"] = _by_modality(record, "concepts")
        return parse_record(record) if _FIELDS_OF["vectors"].isdisjoint(record) else _with_vectors(record)

    def _location(self, record: dict[str, Any]) -> dict[str, float | None] | None:
        lat, lon, whole = record.pop("lat", None), record.pop("lon", None), record.get("location")
        if lat is None and lon is None:
            if whole is None:
                return None
            if is_place_name(whole):
                self._reading.skipped["locations without coordinates ignored"] += whole.lower() not in BLANKS
                return None
            lat, lon = point(whole, self._reading.longitude_first)
        return {"lat": coordinate(lat, "lat"), "lon": coordinate(lon, "lon")}


def _id(value: Any) -> Any:
    if value is None:
        raise RecordError("`id` is missing (--field id=COLUMN takes it from another column)")
    if isinstance(value, str) and _ROUNDED.fullmatch(value):
        raise RecordError(f"a spreadsheet has rounded the id to {value}; save the column as text")
    return _whole(value)


def _owner(value: Any) -> Any:
    if isinstance(value, dict):
        raise RecordError(
            "`owner` is an object; name the part that tells owners apart: --field owner=user.id"
        )
    return _whole(value)


def _whole(value: Any) -> Any:
    """Data frames turn a column of integers into floats if it has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _flag(record: dict[str, Any], name: str, opposite: str) -> bool | None:
    word = str(record.pop(name, "")).strip().lower()
    if word in BLANKS:
        return None
    if word in _YES or word == name:
        return True
    if word in _NO or word == opposite:
        return False
    raise RecordError(f"`{name}` is neither true nor false: {word[:40]!r}")


def _by_modality(record: dict[str, Any], kind: str) -> dict[Any, Any]:
    """`concepts` or `vectors`, from that field and from those such as `concepts.visual`."""
    whole = _unpacked(record.pop(kind, {}), kind)
    if not isinstance(whole, dict):
        raise RecordError(f"`{kind}` is not an object by modality; --field {kind}.visual=COLUMN reads one")
    for name in sorted(_FIELDS_OF[kind].intersection(record)):
        whole = whole | {name.partition(".")[2]: _unpacked(record.pop(name), name)}
    return whole


def _with_vectors(record: dict[str, Any]) -> Photo:
    """Arrays go round the record's parser, which would make an object of each number."""
    vectors = _by_modality(record, "vectors")
    arrays = {name: vectors.pop(name) for name in MODALITIES if type(vectors.get(name)) is np.ndarray}
    photo = parse_record(record | {"vectors": vectors})
    photo.vectors |= {name: _vector(array) for name, array in arrays.items() if np.count_nonzero(array)}
    return photo


def _unpacked(value: Any, name: str) -> Any:
    """A table holds an object or a list as JSON."""
    try:
        return msgspec.json.decode(value) if isinstance(value, str) else value
    except (msgspec.DecodeError, RecursionError) as error:
        raise RecordError(f"`{name}`: {error}") from None


def _vector(array: NDArray[Any]) -> NDArray[np.float32]:
    if len(array) > MAX_DIMENSIONS:
        raise RecordError(f"`vectors` has more than the limit of {MAX_DIMENSIONS:,} numbers")
    if array.dtype.kind == "f" and not float(abs(array).max()) <= _LARGEST:  # NaN fails this too.
        raise RecordError("`vectors` holds a gap, or a number too large for 32 bits")
    return array.astype(np.float32)

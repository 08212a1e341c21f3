"""A row's values, however they are spelled, as a photo."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Row
from tagrank_es.readers.names import PRIVACY_FIELDS, USUAL_NAMES
from tagrank_es.readers.options import Reading
from tagrank_es.readers.tables.coordinates import BLANKS, coordinate, is_place_name, point
from tagrank_es.readers.tables.dates import Dates
from tagrank_es.readers.tables.privacy import is_private
from tagrank_es.readers.tables.tag_lists import tag_names
from tagrank_es.readers.tables.tag_rows import gather
from tagrank_es.readers.tables.tags import TagCells
from tagrank_es.records import parse_record

_FIELDS_OF = {
    kind: {name for name in USUAL_NAMES if name.startswith(kind)} for kind in ("concepts", "vectors")
}
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


class Values:
    """Learns how one source spells its tags and dates, and reads its rows by that."""

    def __init__(self, reading: Reading) -> None:
        self._tags = TagCells(reading.options.tag_separator)
        self._dates = Dates(reading.options.date_order)
        self._reading, self._one_tag_a_row = reading, False

    @property
    def tag_separator(self) -> str:
        """What stands between the tags of a cell, or "" where a cell is one tag."""
        return "" if self._one_tag_a_row else "," if self._tags.separator is None else self._tags.separator

    def gathered(self, first: list[Row], rest: Iterable[Row]) -> list[Row]:
        """One row for each id, of a source that may have one for each tag."""
        rows, self._one_tag_a_row = gather(chain(first, rest), self._reading.options.tag_separator)
        return rows

    def learn(self, rows: list[dict[str, Any]]) -> None:
        """See some rows, by field, before any of them is read."""
        self._tags.learn(row.get("tags") for row in rows)
        self._dates.learn(row.get("taken") for row in rows)

    def photo(self, fields: dict[str, Any]) -> Photo:
        """The photo in a row's fields. A bad one raises `RecordError`."""
        record = {name: value for name, value in fields.items() if value is not None}
        record["id"] = _id(record.get("id"))
        if "owner" in record:
            record["owner"] = _owner(record["owner"])
        if isinstance(tags := record.get("tags"), str):
            record["tags"] = self._tags.split(tags)
        elif tags is not None:
            record["tags"] = tag_names(tags)
        if isinstance(record.get("image"), dict):  # As in Hugging Face's data sets.
            record["image"] = record["image"].get("path")
        if "taken" in record:
            record["taken"] = self._dates.iso(record["taken"])
        record["location"] = self._location(record)
        if not PRIVACY_FIELDS.isdisjoint(record):
            record["private"] = is_private(record)
        if not _FIELDS_OF["concepts"].isdisjoint(record):
            record["concepts"] = _by_modality(record, "concepts")
        if not _FIELDS_OF["vectors"].isdisjoint(record):
            record["vectors"] = _by_modality(record, "vectors")
        return parse_record(record)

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
    if isinstance(value, str) and "E+" in value and _ROUNDED.fullmatch(value):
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


def _by_modality(record: dict[str, Any], kind: str) -> dict[Any, Any]:
    """`concepts` or `vectors`, from that field and from those such as `concepts.visual`."""
    whole = _unpacked(record.pop(kind, {}), kind)
    if not isinstance(whole, dict):
        raise RecordError(f"`{kind}` is not an object by modality; --field {kind}.visual=COLUMN reads one")
    for name in sorted(_FIELDS_OF[kind].intersection(record)):
        whole = whole | {name.partition(".")[2]: _unpacked(record.pop(name), name)}
    if kind == "concepts" and list in map(type, whole.values()):
        return {name: _as_map(value) for name, value in whole.items()}
    return whole


def _as_map(concepts: Any) -> Any:
    """pandas holds Parquet's map as a list of pairs."""
    if isinstance(concepts, list):
        with suppress(TypeError, ValueError):
            return dict(concepts)
    return concepts


def _unpacked(value: Any, name: str) -> Any:
    """A table holds an object or a list as JSON."""
    try:
        return msgspec.json.decode(value) if isinstance(value, str) else value
    except (msgspec.DecodeError, RecursionError) as error:
        raise RecordError(f"`{name}`: {error}") from None

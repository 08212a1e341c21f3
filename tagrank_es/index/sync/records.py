"""Reads a source's documents as photos. A document gives the same photo whichever others come with it."""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import msgspec

from tagrank_es.elastic.client import Json
from tagrank_es.errors import InputError, RecordError
from tagrank_es.index.target_check import Layout
from tagrank_es.index.target_link import Source
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import naming
from tagrank_es.readers.images.named import NamedImages
from tagrank_es.readers.options import DateOrder, Reading, ReadOptions
from tagrank_es.readers.tables.columns import Columns
from tagrank_es.readers.tables.dates import Dates
from tagrank_es.readers.tables.tags import TagCells
from tagrank_es.readers.tables.values import Values

Result = TypeVar("Result")


class Records:
    """What the documents show of their tag separator and date order is kept in `source`.

    The fields that are `ours` are not read.
    """

    def __init__(
        self, source: Source, given: ReadOptions, ours: Collection[str], on_notice: Callable[[str], None]
    ) -> None:
        self.source, self._given, self._ours, self._on_notice = source, given, ours, on_notice
        # From 9.2 on, vectors come only on request.
        self.wanted: Json = {"exclude_vectors": False, "excludes": list(ours)}
        self._images = NamedImages(self._reading().options, Counter())

    def check(self, layout: Layout, hits: list[Json]) -> None:
        """Raises `InputError` unless the field mapping suits the indexes, of which the hits are a sample.

        A field that few documents have is known by the indexes' mappings.
        """
        columns = Columns(self._reading())
        with naming(self.source.index):
            rows = [columns.pick(self._row(hit)) for hit in hits]
            for index in layout.values():
                outline = {k: v for k, v in _outline(index["mappings"]).items() if k not in self._ours}
                columns.pick(self._row({"_id": "any", "_source": outline}))
            columns.finish(tags_seen=False)
            self._learn(rows)

    def read(self, hits: list[Json]) -> list[Photo | RecordError]:
        """Each document's photo, or why it has none."""
        columns = Columns(self._reading())
        rows = [_or_error(columns.pick, self._row(hit)) for hit in hits]
        with suppress(InputError):  # One odd document must not hold up the rest.
            self._learn([row for row in rows if isinstance(row, dict)])
        values = Values(self._reading())
        found = (_or_error(values.photo, row) if isinstance(row, dict) else row for row in rows)
        return [photo for _, photo in self._images.attach((None, photo) for photo in found)]

    def _row(self, hit: Json) -> Json:
        """`_id` is the id, unless the user maps another."""
        return hit.get("_source", {}) | {"_id" if "id" in self.source.fields else "id": hit["_id"]}

    def _reading(self) -> Reading:
        source = self.source
        options = replace(
            self._given,
            fields=source.fields,
            tag_separator=source.tag_separator,
            date_order=source.date_order,
        )
        return Reading(source.index, options, Counter(), self._on_notice, longitude_first=True)

    def _learn(self, rows: list[Json]) -> None:
        order = self.source.date_order or _date_order(rows)
        self.source = msgspec.structs.replace(self.source, date_order=order)
        cells = TagCells(self.source.tag_separator)
        cells.learn(tags := [row.get("tags") for row in rows])
        # Where tags come in lists, Elasticsearch takes a plain string for a list of one.
        separator = "" if cells.separator is None and list in map(type, tags) else cells.separator
        self.source = msgspec.structs.replace(self.source, tag_separator=separator)


def _date_order(rows: list[Json]) -> DateOrder | None:
    dates = Dates(None)
    dates.learn(row.get("taken") for row in rows)
    try:
        return "dmy" if str(dates.iso("01/02/2000")).startswith("2000-02") else "mdy"
    except InputError:
        return None


def _or_error(read: Callable[[Json], Result], row: Json) -> Result | RecordError:
    try:
        return read(row)
    except (InputError, RecordError) as error:
        return RecordError(str(error))


def _outline(mapping: Json) -> Json:
    """A document that has every mapped field."""
    return {name: _outline(field) for name, field in mapping.get("properties", {}).items()}

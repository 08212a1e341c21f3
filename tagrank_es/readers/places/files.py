"""Files of places: GeoNames dumps and tables here, Foursquare and Overture in `places_parquet`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.errors import InputError, RecordError
from tagrank_es.readers.entries import LineError, naming
from tagrank_es.readers.formats import PARQUET_START
from tagrank_es.readers.names import USUAL_NAMES, candidates, listed
from tagrank_es.readers.streams import open_bytes, text_lines
from tagrank_es.readers.tables.coordinates import coordinate
from tagrank_es.readers.tables.delimited import Lines, read_table

BATCH_ROWS = 200_000
PLACE_NAMES = {
    "lat": USUAL_NAMES["lat"],
    "lon": USUAL_NAMES["lon"],
    "category": ["category", "fsqcategorylabels", "basiccategory", "taxonomy", "categories", "amenity"],
}

_GEONAMES_COLUMNS = 19
_GEONAMES_LINE = re.compile(r"\d+\t(?:[^\t]*\t){17}[^\t]*")
_Place = tuple[int, str, str, str]  # Its line, latitude, longitude and category, as written.


class PlaceBatch(NamedTuple):
    """A place with several categories comes once for each."""

    lat: Floats
    lon: Floats
    categories: Ints  # Into `names`.
    names: list[str]


def read_places(path: Path) -> Iterator[PlaceBatch]:
    """The places that have both a location and a category, in a file or a folder of Parquet files."""
    for file in _parts(path) if path.is_dir() else [path]:
        with naming(str(file)), open_bytes(str(file)) as stream:
            if stream.peek().startswith(PARQUET_START):
                from tagrank_es.readers.places.parquet import read_parquet_places

                yield from read_parquet_places(stream)
            else:
                places = _text_places(text_lines(stream, "utf-8", "save the places as UTF-8"))
                while first := list(islice(places, 1)):
                    yield _batch(chain(first, islice(places, BATCH_ROWS)))


def category_name(label: str) -> str:
    """The last level of a label such as Foursquare's `Landmarks and Outdoors > Beach`."""
    return label.rpartition(" > ")[2].replace("_", " ").strip()


def located(batch: PlaceBatch) -> PlaceBatch:
    """Without the places that lack a category or a location. 0, 0 is none."""
    named = np.array([bool(name) for name in batch.names], np.bool_)[batch.categories]
    keep = named & np.isfinite(batch.lat + batch.lon) & ((batch.lat != 0) | (batch.lon != 0))
    used, categories = np.unique(batch.categories[keep], return_inverse=True)
    return PlaceBatch(batch.lat[keep], batch.lon[keep], categories, [batch.names[old] for old in used])


def _parts(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*.parquet") if file.is_file() and file.name[0] != ".")


def _text_places(lines: Lines) -> Iterator[_Place]:
    first = list(islice((line for line in lines if line[1].strip()), 1))
    whole = chain(first, lines)
    return _geonames(whole) if first and _GEONAMES_LINE.fullmatch(first[0][1]) else _table(whole)


def _geonames(lines: Lines) -> Iterator[_Place]:
    for number, line in lines:
        cells = line.split("\t")
        if len(cells) == _GEONAMES_COLUMNS:
            lat, lon, feature_class, feature_code = cells[4:8]
            yield number, lat, lon, feature_code and f"{feature_class}.{feature_code}"
        elif line.strip():
            raise LineError(number, f"GeoNames has {_GEONAMES_COLUMNS} columns; this line has {len(cells)}")


def _table(lines: Lines) -> Iterator[_Place]:
    table = read_table(lines, lambda names: len(candidates(names, PLACE_NAMES)))
    if table is None:
        return
    found = candidates(table.header, PLACE_NAMES)
    if len(found) < len(PLACE_NAMES):
        raise InputError(f"places need columns latitude, longitude and category, not {listed(table.header)}")
    lat, lon, category = (table.header.index(names[0]) for names in found.values())
    for number, cells in table.rows:
        if isinstance(cells, RecordError):
            raise LineError(number, str(cells))
        yield number, cells[lat], cells[lon], cells[category]


def _batch(places: Iterable[_Place]) -> PlaceBatch:
    numbering: dict[str, int] = {}
    lats, lons, categories = [], [], []
    for number, lat, lon, label in places:
        try:
            lats.append(coordinate(lat, "lat"))
            lons.append(coordinate(lon, "lon"))
        except RecordError as error:
            raise LineError(number, str(error)) from None
        categories.append(numbering.setdefault(label, len(numbering)))
    names = [category_name(label) for label in numbering]
    return located(PlaceBatch(np.array(lats, float), np.array(lons, float), np.array(categories), names))

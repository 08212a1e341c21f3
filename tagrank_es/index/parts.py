"""Divides an index into parts whose photos lie near one another, so that each part needs few voters."""

from collections import Counter
from collections.abc import Iterator
from zlib import crc32

from tagrank_es.columns.batch import HASH_LIMIT
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.filters import all_of, any_of, hashes_from, none_of
from tagrank_es.elastic.state.store import State
from tagrank_es.index.options import Slice

PHOTOS_A_PART = 20_000
_BOXES_A_PART = 200
_GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz"
_PRECISION = 3  # Boxes of 156 km at most, of which there are 32,768.
_JUST_UNDER = 1e-9  # Degrees. A box leaves its northern and eastern edges to its neighbours.


def parts_of(state: State, part: Slice) -> list[Json]:
    """Queries that between them match each photo of the slice once.

    A slice gets whole areas of the map. Crowded areas, and photos with no location, are shared out by hash.
    """
    low, high = (HASH_LIMIT * number // part.count for number in (part.number - 1, part.number))
    own_hashes, counts = hashes_from(low, high), _photos_by_box(state)
    areas = Counter[str]()
    for box, count in counts.items():
        areas[box[:-1]] += count
    crowded = {area for area, count in areas.items() if 8 * part.count * count > areas.total()}
    shared = {box: count for box, count in counts.items() if box[:-1] in crowded}
    whole = {
        box: count
        for box, count in counts.items()
        if box not in shared and crc32(box[:-1].encode()) % part.count == part.number - 1
    }
    unlocated = all_of(own_hashes, none_of({"exists": {"field": "location"}}))
    return [*_grouped(whole), *(all_of(own_hashes, group) for group in _grouped(shared)), unlocated]


def _photos_by_box(state: State) -> dict[str, int]:
    every = len(_GEOHASH_DIGITS) ** _PRECISION
    grid = {"field": "location", "precision": _PRECISION, "size": every, "shard_size": every}
    body = {"size": 0, "track_total_hits": False, "aggs": {"boxes": {"geohash_grid": grid}}}
    buckets = state.cluster.search(state.photos, body)["aggregations"]["boxes"]["buckets"]
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


def _grouped(counts: dict[str, int]) -> Iterator[Json]:
    """In the order of their geohashes, boxes that follow each other are mostly near each other."""
    group: list[Json] = []
    photos = 0
    for box in sorted(counts):
        if group and (photos + counts[box] > PHOTOS_A_PART or len(group) == _BOXES_A_PART):
            yield any_of(*group)
            group, photos = [], 0
        group.append(_within(box))
        photos += counts[box]
    if group:
        yield any_of(*group)


def _within(geohash: str) -> Json:
    bits = "".join(f"{_GEOHASH_DIGITS.index(digit):05b}" for digit in geohash)
    width, height = 360 / 2 ** len(bits[::2]), 180 / 2 ** len(bits[1::2])
    left, bottom = int(bits[::2], 2) * width - 180, int(bits[1::2], 2) * height - 90
    edges = {"left": left, "bottom": bottom}
    edges |= {"right": left + width - _JUST_UNDER, "top": bottom + height - _JUST_UNDER}
    return {"geo_bounding_box": {"location": edges}}

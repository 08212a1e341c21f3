"""Geo concepts written into records, so that whoever ranks them needs no file of places."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from tagrank_es.columns.batch import coordinates_of
from tagrank_es.concepts.geo import Places
from tagrank_es.photo import Photo
from tagrank_es.runtime.parallel import chunks

_PHOTOS_AT_ONCE = 1_024


def with_geo_concepts(photos: Iterable[Photo], places: Places) -> Iterator[Photo]:
    """As in ranking, a photo that brings geo concepts keeps them."""
    for some in chunks(photos, _PHOTOS_AT_ONCE):
        around = places.concepts(*coordinates_of(photo.location for photo in some).T)
        for photo, found in zip(some, around.dicts(), strict=True):
            lacks = found and not photo.concepts.get("geo")
            yield replace(photo, concepts={**photo.concepts, "geo": found}) if lacks else photo

"""How an index's concepts were made, so that every client makes them in the same way."""

from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, cast

import msgspec
import numpy as np
from msgspec import Struct

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.recipe import RECIPE_VERSION, Recipe
from tagrank_es.elastic.errors import MissingIndexError, UnsuitableIndexError
from tagrank_es.elastic.state.store import Blob, LostBlobError, State
from tagrank_es.errors import TagrankError

if TYPE_CHECKING:
    from tagrank_es.concepts.geo import Places

_REMEDY = "leave the option out, or ingest into a new index"


class PlacesRecord(Struct, frozen=True):
    fingerprint: str
    path: str


class RecipeRecord(Struct, frozen=True):
    version: int
    text_vocabulary: Blob | None
    places: PlacesRecord | None


def record_recipe(recipe: Recipe, state: State) -> RecipeRecord:
    vocabulary = places = None
    if recipe.text_vocabulary is not None:
        vocabulary = state.put_blob(*_packed(recipe.text_vocabulary))
    if recipe.places is not None:
        places = PlacesRecord(recipe.places.fingerprint, str(recipe.places.path))
    return RecipeRecord(RECIPE_VERSION, vocabulary, places)


def restore_recipe(record: RecipeRecord, state: State, given: Recipe) -> Recipe:
    """The index's recipe. Whatever is `given` must agree with it."""
    if record.version != RECIPE_VERSION:
        raise UnsuitableIndexError(
            "another version of tagrank made this index's concepts, in another way; ingest into a new index"
        )
    vocabulary, places = given.text_vocabulary, given.places
    if vocabulary is None and record.text_vocabulary:
        vocabulary = _stored_vocabulary(record.text_vocabulary, state)
    elif vocabulary is not None and _packed(vocabulary)[0] != getattr(record.text_vocabulary, "name", None):
        raise UnsuitableIndexError(f"the index was not made with this --text-vocabulary; {_REMEDY}")
    if places is None and record.places:
        places = cast("Places", _RecordedPlaces(record.places))
    elif places is not None and places.fingerprint != getattr(record.places, "fingerprint", None):
        raise UnsuitableIndexError(f"the index was not made with these --places; {_REMEDY}")
    return Recipe(vocabulary, places)


def _stored_vocabulary(blob: Blob, state: State) -> frozenset[str]:
    try:
        return frozenset(msgspec.json.decode(state.get_blob(blob)))
    except (LostBlobError, MissingIndexError):
        raise UnsuitableIndexError(
            f"the text vocabulary was lost with {state.index!r}; ingest with the same --text-vocabulary"
        ) from None


def _packed(vocabulary: frozenset[str]) -> tuple[str, bytes]:
    words = msgspec.json.encode(sorted(vocabulary))
    return f"vocabulary-{sha256(words).hexdigest()[:16]}", words


class _RecordedPlaces:
    """Stands for the places at the recorded path, and reads them when a photo first needs them."""

    def __init__(self, record: PlacesRecord) -> None:
        self.fingerprint, self.path = record.fingerprint, record.path

    def concepts(self, lat: Floats, lon: Floats) -> SparseRows:
        return SparseRows.empty(len(lat)) if np.isnan(lat).all() else self._places.concepts(lat, lon)

    @cached_property
    def _places(self) -> "Places":
        from tagrank_es.concepts.geo import Places

        try:
            places = Places.load(self.path)
        except (TagrankError, OSError):
            problem = "cannot be read here"
        else:
            if places.fingerprint == self.fingerprint:
                return places
            problem = "has changed since"
        raise UnsuitableIndexError(
            f"the index's geo concepts come from {self.path}, which {problem}; give a copy with --places"
        )

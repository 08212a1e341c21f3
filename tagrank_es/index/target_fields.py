"""The fields that a team's own documents get: their names, mappings and values."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from tagrank_es.concepts.precision import nine_bits
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.rankings import weights_of
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.statistics import Statistics
from tagrank_es.search.text_field import TextField
from tagrank_es.settings import Settings

RELEVANCE, WEIGHTS, TEXT = FIELDS = ("relevance", "search_weights", "search_text")
MARK = {"written_by": "tagrank"}  # It keeps us from overwriting a field of the team's own.
TYPES = {RELEVANCE: "sparse_vector", WEIGHTS: "sparse_vector", TEXT: "text"}
_ANALYSIS = ("analyzer", "search_analyzer")

Names = Mapping[str, str]  # For some of the `FIELDS`, what the team's index calls them.


class PhotoFields:
    """Reads what there is to copy from the photos. The statistics are asked for only if a text is made."""

    STORED = (RELEVANCE, WEIGHTS, "ranking.settings")

    def __init__(self, state: State, statistics: Callable[[], Statistics], settings: Settings) -> None:
        self._state, self._statistics, self._settings = state, statistics, settings

    def of(self, document: Json) -> Json:
        """From the `STORED` fields of a photo's document."""
        weights = weights_of(document, WEIGHTS)
        return document | {TEXT: self._text.text(weights) if weights else None}

    def read(self, ids: list[str]) -> dict[str, Json]:
        """An id that names no photo has empty fields."""
        documents = self._state.cluster.get_many(self._state.photos, ids, self.STORED)
        return {photo_id: self.of(document or {}) for photo_id, document in zip(ids, documents, strict=True)}

    @cached_property
    def _text(self) -> TextField:
        return self._statistics().derive(TextField, self._settings)


def names_for(field: str) -> Names:
    """All three names follow from that of the relevance field."""
    names = FIELDS if field == RELEVANCE else (field, f"{field}_weights", f"{field}_text")
    return dict(zip(FIELDS, names, strict=True))


def field_mapping(field: str, theirs: Json) -> Json:
    """The text field is analysed as most of their text is. Its length must not count, so it has no norms."""
    mapping: Json = {"type": TYPES[field], "meta": MARK}
    if field != TEXT:
        return mapping
    usual = Counter(tuple(text.get(key) for key in _ANALYSIS) for text in _text_fields(theirs))
    # Among equals, an analyser that they chose goes before the default one.
    analysis = max(usual, key=lambda named: (usual[named], any(named)), default=(None, None))
    return (
        mapping
        | {"norms": False}
        | {key: name for key, name in zip(_ANALYSIS, analysis, strict=True) if name}
    )


def values_for(photo: Json, names: Names) -> Json:
    """A photo's fields, under their names in the team's index. Those it lacks are empty."""
    return {
        name: photo.get(field) if field == TEXT else [found] if (found := weights_of(photo, field)) else []
        for field, name in names.items()
    }


def holds(document: Json, values: Json) -> bool:
    """Whether a document of theirs has these values already."""
    return all(_comparable(document, name) == _comparable(values, name) for name in values)


def looks_like_weights(value: Any) -> bool:
    """Whether we could have written this value, in either of the forms that servers give it back in."""
    rows = value if isinstance(value, list) else [value]
    return len(rows) < 2 and all(
        isinstance(row, dict) and all(isinstance(w, int | float) and 0 < w <= 1 for w in row.values())
        for row in rows
    )


def _comparable(document: Json, name: str) -> object:
    """Version 9 gives weights back with just the bits that it indexes."""
    if not looks_like_weights(value := document.get(name) or None):
        return value
    weights = weights_of(document, name)
    return dict(zip(weights, nine_bits(np.array(list(weights.values()))).tolist(), strict=True))


def _text_fields(mapping: Json) -> Iterator[Json]:
    """A field's further forms, such as those for autocompletion, count only if it is not text itself."""
    for field in (mapping.get("properties") or mapping.get("fields") or {}).values():
        if field.get("type") != "text":
            yield from _text_fields(field)
        elif field.get("meta") != MARK:
            yield field

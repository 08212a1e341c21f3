"""From photos to a batch of vectors. A photo's vectors depend on its record and the recipe alone."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tagrank_es.columns.batch import Batch, owner_hashes, stable_hashes, stack_vectors
from tagrank_es.columns.sparse import Numbering, SparseRows
from tagrank_es.columns.vectors import one_model
from tagrank_es.concepts.cells import coordinates
from tagrank_es.concepts.event import event_concepts
from tagrank_es.concepts.place import place_concepts
from tagrank_es.concepts.precision import unit_rows, unit_sparse_rows
from tagrank_es.concepts.text import caption_concepts, read_vocabulary, text_concepts
from tagrank_es.photo import MODALITIES, Modality, Photo
from tagrank_es.runtime.parallel import chunks

if TYPE_CHECKING:
    from tagrank_es.concepts.geo import Places

# An index records this. Raise it whenever the same record would give other concepts.
RECIPE_VERSION = 1
_PHOTOS_AT_ONCE = 256  # So few that they are still in the processor's cache when they are encoded.


@dataclass(frozen=True)
class Recipe:
    """How concepts are made for a photo that does not bring its own."""

    text_vocabulary: frozenset[str] | None = None
    places: "Places | None" = None

    @classmethod
    def from_files(cls, *, text_vocabulary: Path | None = None, places: Path | None = None) -> "Recipe":
        vocabulary = read_vocabulary(text_vocabulary) if text_vocabulary else None
        if places is None:
            return cls(vocabulary)
        from tagrank_es.concepts.geo import Places  # SciPy is slow to import.

        return cls(vocabulary, Places.load(places))

    def encode(
        self,
        photos: Sequence[Photo],
        modalities: Collection[Modality] = MODALITIES,
        numberings: Mapping[str, Numbering] = {},
    ) -> Batch:
        ids = [photo.id for photo in photos]
        hashes = stable_hashes(ids)
        visual = [photo.concepts.get("visual", {}) for photo in photos]
        autotags = SparseRows.weighted(visual, numberings.get("visual"))
        bags = {
            modality: autotags if modality == "visual" else self._concepts(photos, modality, numberings)
            for modality in modalities
            if any(modality in photo.concepts or self._can_make(photo, modality) for photo in photos)
        }
        return Batch(
            ids,
            hashes,
            owner_hashes([photo.owner for photo in photos], hashes),
            np.array([photo.private for photo in photos], np.bool_),
            SparseRows.of([photo.tags for photo in photos], numberings.get("tags")),
            autotags,
            {modality: unit_sparse_rows(found) for modality, found in bags.items() if len(found.ids)},
            {
                modality: unit_rows(stack_vectors([(1, photo.vectors.get(modality)) for photo in photos]))
                for modality in {name for photo in photos for name in photo.vectors} & {*modalities, "visual"}
            },
            one_model(photo.vector_model for photo in photos),
        )

    def collect(
        self, photos: Iterable[Photo], modalities: Collection[Modality] = MODALITIES
    ) -> tuple[Batch, int]:
        """A whole collection, and how many photos in it gave way to a later one with the same id."""
        numberings = {field: Numbering() for field in ("tags", *MODALITIES)}
        parts = (self.encode(some, modalities, numberings) for some in chunks(photos, _PHOTOS_AT_ONCE))
        batch = Batch.stack(parts, numberings)
        _, from_end = np.unique(batch.hashes[::-1], return_index=True)
        repeated = len(batch) - len(from_end)
        return (batch.take(np.sort(len(batch) - 1 - from_end)) if repeated else batch), repeated

    def _concepts(
        self, photos: Sequence[Photo], modality: Modality, numberings: Mapping[str, Numbering]
    ) -> SparseRows:
        given = [photo.concepts.get(modality, {}) for photo in photos]
        lacking = np.array([not concepts for concepts in given], np.bool_)
        if not lacking.any():
            return SparseRows.weighted(given, numberings.get(modality))
        made = self._make([photo for photo, lacks in zip(photos, lacking, strict=True) if lacks], modality)
        if lacking.all():
            return made
        rows = np.flatnonzero(lacking)[made.rows]
        return SparseRows.weighted(given).beside(
            SparseRows.from_entries(len(photos), rows, made.ids, made.weights, made.names)
        )

    def _can_make(self, photo: Photo, modality: Modality) -> bool:
        if modality in ("text", "caption"):
            return bool(photo.title or photo.description or (modality == "text" and photo.tags))
        needs = {"place": True, "event": photo.taken, "geo": self.places, "visual": False}
        return bool(photo.location and needs[modality])

    def _make(self, photos: Sequence[Photo], modality: Modality) -> SparseRows:
        match modality:
            case "text":
                return text_concepts(photos, self.text_vocabulary)
            case "caption":
                return caption_concepts(photos, self.text_vocabulary)
            case "place":
                return place_concepts(photos)
            case "event":
                return event_concepts(photos)
            case "geo" if self.places:
                return self.places.concepts(*coordinates(photos))
            case _:
                return SparseRows.empty(len(photos))

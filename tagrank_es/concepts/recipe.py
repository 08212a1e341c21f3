"""From photos to a batch of vectors. A photo's vectors depend on its record and the recipe alone."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import (
    Batch,
    Details,
    coordinates_of,
    days_of,
    owner_hashes,
    stable_hashes,
    stack_vectors,
)
from tagrank_es.columns.sparse import Numbering, SparseRows
from tagrank_es.columns.vectors import one_model
from tagrank_es.concepts.cells import event_concepts, place_concepts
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
    """How concepts are made for a photo that does not bring its own.

    Args:
        text_vocabulary: The only text concepts to use. None allows any.
        places: Places of interest, whose categories become the geo concepts of the photos near them.

    >>> _ = Path("words.txt").write_text("bridges\\nriver\\n")
    >>> sorted(Recipe.from_files(text_vocabulary="words.txt").text_vocabulary)
    ['bridge', 'river']
    """

    text_vocabulary: frozenset[str] | None = None
    places: "Places | None" = None

    @classmethod
    def from_files(
        cls, *, text_vocabulary: Path | str | None = None, places: Path | str | None = None
    ) -> "Recipe":
        """From the files that `--text-vocabulary` and `--places` name."""
        vocabulary = read_vocabulary(Path(text_vocabulary)) if text_vocabulary else None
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
        """The photos with all that they bring, and with concepts made for these modalities."""
        ids = [photo.id for photo in photos]
        hashes = stable_hashes(ids)
        given = {
            name: SparseRows.weighted([p.concepts.get(name, {}) for p in photos], numberings.get(name))
            for name in sorted({name for photo in photos for name in photo.concepts})
        }
        batch = Batch(
            ids,
            hashes,
            owner_hashes([photo.owner for photo in photos], hashes),
            np.array([photo.private for photo in photos], np.bool_),
            SparseRows.of([photo.tags for photo in photos], numberings.get("tags")),
            given.get("visual") or SparseRows.empty(len(photos)),
            {modality: unit_sparse_rows(found) for modality, found in given.items() if len(found.ids)},
            {
                modality: unit_rows(stack_vectors([(1, photo.vectors.get(modality)) for photo in photos]))
                for modality in {name for photo in photos for name in photo.vectors}
            },
            coordinates_of([photo.location for photo in photos]),
            days_of([photo.taken for photo in photos]),
            [Details(p.owner, p.title, p.description, p.url, p.file, p.link) for p in photos],
            one_model(photo.vector_model for photo in photos),
            frozenset(["visual"]),
        )
        return self.complete(batch, modalities)

    def complete(self, batch: Batch, modalities: Collection[Modality]) -> Batch:
        """The batch with concepts in these modalities too, for the photos that did not bring their own."""
        if not (missing := sorted(set(modalities) - batch.modalities)):
            return batch
        concepts = dict(batch.concepts)
        for modality in missing:
            rows = np.flatnonzero(~batch.has_concepts(modality))
            if len(rows) and len((made := self._make(batch, rows, modality)).ids):
                made = unit_sparse_rows(made)
                if len(rows) < len(batch):
                    entries = rows[made.rows], made.ids, made.weights
                    made = concepts[modality].beside(
                        SparseRows.from_entries(len(batch), *entries, made.names)
                    )
                concepts[modality] = made
        return replace(batch, concepts=concepts, modalities=batch.modalities.union(missing))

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

    def _make(self, batch: Batch, rows: Ints, modality: Modality) -> SparseRows:
        if modality in ("text", "caption"):
            details = [batch.details[row] for row in rows.tolist()]
            if modality == "caption":
                return caption_concepts(details, self.text_vocabulary)
            tags = batch.spellings if len(rows) == len(batch) else batch.spellings.take(rows)
            return text_concepts(tags.lists(), details, self.text_vocabulary)
        coordinates = batch.coordinates[rows]
        if not np.isnan(coordinates).all():
            if modality == "place":
                return place_concepts(coordinates)
            if modality == "event":
                return event_concepts(coordinates, batch.days[rows])
            if self.places:
                return self.places.concepts(*coordinates.T)
        return SparseRows.empty(len(rows))

"""A corpus in memory that photos are added to and deleted from."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from tagrank_es.columns.batch import Batch, stable_hashes
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.engines.protocol import Corpus
from tagrank_es.errors import UnknownPhotoError
from tagrank_es.photo import Modality

# The voters are indexed anew once one photo in so many has changed, which bounds the mean cost of an edit.
_PHOTOS_AN_EDIT = 1_000

Edits = Mapping[str, Batch | None]  # By id, a batch of the one new photo, or None for a deleted one.


@Corpus.register
class EditedCorpus:
    """Shows the edits at once. They count in votes and statistics from the next `rebuilt` on."""

    def __init__(self, base: MemoryCorpus, edits: Mapping[str, Batch | None] = {}) -> None:
        self._base, self._edits = base, edits

    def __getattr__(self, name: str) -> Any:
        return getattr(self._base, name)

    def __contains__(self, photo_id: str) -> bool:
        return self._edits[photo_id] is not None if photo_id in self._edits else photo_id in self._base.batch

    @property
    def has_edits(self) -> bool:
        return bool(self._edits)

    def edited(self, edits: Edits) -> "EditedCorpus":
        corpus = EditedCorpus(self._base, {**self._edits, **edits})
        return corpus.rebuilt() if len(corpus._edits) * _PHOTOS_AN_EDIT >= len(self._base.batch) else corpus

    def rebuilt(self) -> "EditedCorpus":
        old, recipe = self._base.batch, self._base.recipe
        kept = old.take(np.flatnonzero(~np.isin(old.hashes, stable_hashes(self._edits))))
        added = (recipe.complete(photo, old.modalities) for photo in self._edits.values() if photo)
        return EditedCorpus(MemoryCorpus(Batch.stack([kept, *added]), recipe))

    def photos(self, ids: Sequence[str]) -> Batch:
        if self._edits.keys().isdisjoint(ids):
            return self._base.photos(ids)
        for photo_id in ids:
            if photo_id not in self:
                raise UnknownPhotoError(f"no photo has the id {photo_id!r}")
        return Batch.stack(self._edits.get(photo_id) or self._base.photos([photo_id]) for photo_id in ids)

    def public_ids(self, hashes: Collection[int]) -> dict[int, str]:
        return {key: name for key, name in self._base.public_ids(hashes).items() if name not in self._edits}

    def including(self, modalities: Collection[Modality]) -> "EditedCorpus":
        base = self._base.including(modalities)
        return self if base is self._base else EditedCorpus(base, self._edits)

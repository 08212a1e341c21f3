"""The corpus protocol over a batch in memory."""

from collections.abc import Collection, Sequence
from threading import Lock

import numpy as np

from tagrank_es.columns.arrays import Ints, places_in
from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.memory.dense import DenseIndex
from tagrank_es.engines.memory.shortlist import read_out
from tagrank_es.engines.memory.sparse import SparseIndex
from tagrank_es.engines.memory.store import MemoryStore
from tagrank_es.engines.protocol import Owners, Search
from tagrank_es.engines.statistics import SAMPLE_SIZE, Statistics, votes_by_owner
from tagrank_es.engines.voters import SPARE_VOTERS, Voters, VoterTable
from tagrank_es.errors import SettingsError
from tagrank_es.photo import MODALITIES, Modality

Slots = tuple[Ints, Ints, Ints]  # The handle, hash and owner at each place of an index.


class MemoryCorpus:
    """The photos of a batch. If they are part of a larger collection, give the `statistics` of the whole."""

    def __init__(
        self, batch: Batch, recipe: Recipe | None = None, statistics: Statistics | None = None
    ) -> None:
        self.batch, self.recipe = batch, recipe or Recipe()
        public = np.flatnonzero(~batch.private)
        self._rows = rows = public[np.argsort(batch.hashes[public])]
        self._table = VoterTable(batch.hashes[rows], batch.owners[rows], batch.tags.take(rows))
        self._given_statistics, self._statistics = statistics, statistics or self._count()
        self.store = MemoryStore(batch)
        self._complete: MemoryCorpus | None = None
        self._indexes: dict[
            tuple[Modality, bool, int | None, Owners], tuple[SparseIndex | DenseIndex, Slots]
        ] = {}
        self._lock = Lock()

    def statistics(self) -> Statistics:
        return self._statistics

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        return [self._nearest(batch, search) for search in searches]

    def public_ids(self, hashes: Collection[int]) -> dict[int, str]:
        handles = places_in(self._table.hashes, np.array(list(hashes), np.int64))
        rows = self._rows[handles[handles >= 0]].tolist()
        return {int(self.batch.hashes[row]): self.batch.ids[row] for row in rows}

    def including(self, modalities: Collection[Modality]) -> "MemoryCorpus":
        if self.batch.modalities.issuperset(modalities):
            return self
        with self._lock:
            if self._complete is None:
                batch = self.recipe.complete(self.batch, MODALITIES)
                self._complete = MemoryCorpus(batch, self.recipe, self._given_statistics)
            return self._complete

    def photos(self, ids: Sequence[str]) -> Batch:
        return self.batch.take(self.batch.rows_of(ids))

    def _count(self) -> Statistics:
        batch, rows = self.batch, self._rows
        counts = np.bincount(self._table.tags.ids, minlength=len(self._table.tags.names))
        return Statistics(
            generation=0,
            photos=len(rows),
            by_owner=votes_by_owner(len(rows), len(np.unique(batch.owners[rows]))),
            with_concepts={
                modality: int(batch.has_concepts(modality)[rows].sum()) for modality in batch.concepts
            },
            with_vectors={
                modality: int(batch.has_vector(modality)[rows].sum()) for modality in batch.vectors
            },
            dimensions={modality: vectors.shape[1] for modality, vectors in batch.vectors.items()},
            vector_model=batch.vector_model,
            frequencies=dict(zip(self._table.tags.names, counts.tolist(), strict=True)),
            load_sample=lambda: batch.take(rows[:SAMPLE_SIZE]),
        )

    def _nearest(self, batch: Batch, search: Search) -> Voters:
        if search.way == "mlt":
            raise SettingsError("the mlt retriever is Elasticsearch's own, so it needs an index")
        modality, voters = search.modality, Voters.nobody(len(batch), search.k, self._table)
        rows, wanted = search.asking.nonzero()[0], search.k + SPARE_VOTERS
        if modality not in (self.batch.vectors if search.way == "vectors" else self.batch.concepts):
            return voters  # This part of a collection may lack what the whole has.
        index, slots = self._index(modality, search.way == "vectors", search.pool, search.owners)
        if isinstance(index, DenseIndex):
            best = index.search(batch.vectors[modality], rows, wanted)
        else:
            best = index.search(batch.concepts[modality], rows, wanted)
        read_out(best, slots, (rows, batch.hashes[rows], search.owners(batch)[rows]), voters.arrays)
        return voters

    def _index(
        self, modality: Modality, dense: bool, pool: int | None, owners_of: Owners
    ) -> tuple[SparseIndex | DenseIndex, Slots]:
        with self._lock:
            if (key := (modality, dense, pool, owners_of)) not in self._indexes:
                batch, owners = self.batch, owners_of(self.batch)
                wanted = batch.has_vector(modality) if dense else batch.has_concepts(modality)
                handles = np.flatnonzero((wanted & (pool is None or batch.hashes < pool))[self._rows])
                rows = self._rows[handles]
                index = (
                    DenseIndex(batch.vectors[modality], rows, owners[rows])
                    if dense
                    else SparseIndex(batch.concepts[modality].take(rows), owners[rows])
                )
                kept = rows[index.rows]
                self._indexes[key] = (
                    index,
                    (handles[index.rows], batch.hashes[kept], owners[kept]),
                )
            return self._indexes[key]

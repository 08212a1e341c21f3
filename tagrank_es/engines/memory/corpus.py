"""The corpus protocol over a batch in memory."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.memory.counting import count_votes, tally_all
from tagrank_es.engines.memory.dense import DenseIndex
from tagrank_es.engines.memory.shortlist import read_out
from tagrank_es.engines.memory.sparse import SparseIndex
from tagrank_es.engines.protocol import Search, VoterCard
from tagrank_es.engines.statistics import SAMPLE_SIZE, Statistics, votes_by_owner
from tagrank_es.engines.voters import SPARE_VOTERS, Voters
from tagrank_es.errors import SettingsError
from tagrank_es.photo import Modality

Places = tuple[Ints, Ints, Ints]  # The handle, hash and owner at each place of an index.


class MemoryCorpus:
    """A voter's handle is its place among the public photos, in the order of their hashes."""

    def __init__(self, batch: Batch, recipe: Recipe | None = None) -> None:
        self.batch, self.recipe = batch, recipe or Recipe()
        public = np.flatnonzero(~batch.private)
        self._rows = public[np.argsort(batch.hashes[public])]
        self._tags = _alphabetical(batch.tags.take(self._rows))
        self._statistics = self._count()
        self._indexes: dict[tuple[Modality, bool, int | None], tuple[SparseIndex | DenseIndex, Places]] = {}
        self._lock = Lock()

    def statistics(self) -> Statistics:
        return self._statistics

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        return [self._nearest(batch, search) for search in searches]

    def count_votes(self, tags: SparseRows, neighbours: Sequence[Voters], depths: Sequence[int]) -> Ints:
        asked, carried = (tags.starts, tags.ids_in(self._tags.numbering)), (self._tags.starts, self._tags.ids)
        votes = np.zeros((len(neighbours), len(depths), len(tags.ids)), np.int32)
        for voters, counts in zip(neighbours, votes, strict=True):
            count_votes(asked, carried, len(self._tags.names), voters.handles, np.array(depths), counts)
        return votes

    def popular_tags(self, neighbours: Sequence[Voters], limit: int) -> list[SparseRows]:
        size, popular = len(self._tags.names), []
        for voters in neighbours:
            best = tally_all((self._tags.starts, self._tags.ids), size, voters.handles, limit)
            votes, from_end = np.divmod(best[best > 0], max(size, 1))
            rows, ids = np.nonzero(best)[0], size - 1 - from_end
            popular.append(
                SparseRows.from_entries(len(best), rows, ids, votes.astype(np.float32), self._tags.names)
            )
        return [bags.compact() for bags in popular]

    def describe(self, handles: Sequence[int]) -> list[VoterCard]:
        tags = self._tags.take(np.array(handles, np.int64)).lists()
        return [VoterCard(self.batch.ids[self._rows[h]], own) for h, own in zip(handles, tags, strict=True)]

    def photos(self, ids: Sequence[str]) -> Batch:
        return self.batch.take(self.batch.rows_of(ids))

    def _count(self) -> Statistics:
        batch, rows = self.batch, self._rows
        counts = np.bincount(self._tags.ids, minlength=len(self._tags.names))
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
            frequencies=dict(zip(self._tags.names, counts.tolist(), strict=True)),
            load_sample=lambda: batch.take(rows[:SAMPLE_SIZE]),
        )

    def _nearest(self, batch: Batch, search: Search) -> Voters:
        if search.way == "mlt":
            raise SettingsError("the mlt retriever is Elasticsearch's own, so it needs an index")
        modality, voters = search.modality, Voters.nobody(len(batch), search.k)
        rows, wanted = search.asking.nonzero()[0], search.k + SPARE_VOTERS
        index, places = self._index(modality, search.way == "vectors", search.pool)
        if isinstance(index, DenseIndex):
            best = index.search(batch.vectors[modality], rows, wanted)
        else:
            best = index.search(batch.concepts[modality], rows, wanted)
        read_out(best, places, (rows, batch.hashes[rows], self._statistics.owners_of(batch)[rows]), voters)
        return voters

    def _index(
        self, modality: Modality, dense: bool, pool: int | None
    ) -> tuple[SparseIndex | DenseIndex, Places]:
        with self._lock:
            if (modality, dense, pool) not in self._indexes:
                batch, owners = self.batch, self._statistics.owners_of(self.batch)
                wanted = batch.has_vector(modality) if dense else batch.has_concepts(modality)
                handles = np.flatnonzero((wanted & (pool is None or batch.hashes < pool))[self._rows])
                rows = self._rows[handles]
                index = (
                    DenseIndex(batch.vectors[modality][rows], owners[rows])
                    if dense
                    else SparseIndex(batch.concepts[modality].take(rows), owners[rows])
                )
                kept = rows[index.rows]
                self._indexes[modality, dense, pool] = (
                    index,
                    (handles[index.rows], batch.hashes[kept], owners[kept]),
                )
            return self._indexes[modality, dense, pool]


def _alphabetical(tags: SparseRows) -> SparseRows:
    """The same bags, numbered in the order of their names."""
    return replace(tags, ids=tags.alphabetical_ranks()[tags.ids].astype(np.int32), names=sorted(tags.names))

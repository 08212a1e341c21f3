"""The voters for a job over an index, of which only a bounded number are in memory at any time.

Most voters come from the statistics' sample or from a pool, which are bounded. `place` and `event` voters
come from the whole collection, so they are loaded region by region. For a few photos the cluster searches.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, cast

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import HASH_LIMIT, Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.cells import regions_near
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.engine.neighbours import NeighbourSearch
from tagrank_es.engines.protocol import Corpus, Search
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.voters import NOBODY, Voters, VoterTable
from tagrank_es.index.options import Engine
from tagrank_es.index.reading import NO_REGION, Pools, VoterSource, regions_of
from tagrank_es.methods.context import LOCAL, POOL_SIZE
from tagrank_es.photo import Modality

MOST_NEIGHBOURS = 100_000  # Photos that are spread over more neighbours than this are ranked in halves,
_FEWEST_REGIONS = 8  # unless they lie in so few regions.
_READS_A_SEARCH = 150  # One photo's searches take about as long as reading this many photos.
_CELL = re.compile(r"\d(:-?\d+){3,4}")


class JobVoters:
    """Finds the voters for one job."""

    def __init__(
        self, source: VoterSource, cluster: NeighbourSearch, statistics: Statistics, engine: Engine
    ) -> None:
        self.statistics, self._source, self._cluster = statistics, source, cluster
        self._engine = engine
        self.pending = 0  # How many photos the job ranks.
        self._regions: set[str] | None = set()  # Those that `_neighbourhood` has. None is all.
        self._neighbourhood = Batch.stack([])
        self._corpora: dict[str, Corpus] = {}
        self._pools: Pools = {}
        self._lock = Lock()

    def corpus(self, neighbourhood: Corpus | None = None) -> Corpus:
        """The voters, with these photos for `place` and `event`. Without them, the cluster searches."""
        return cast(Corpus, _PartialCorpus(self, neighbourhood))

    def corpora(self, batch: Batch) -> Iterator[tuple[Ints, Corpus]]:
        """Groups of the batch's rows, each with a corpus that has all their voters. One thread calls this."""
        rows = np.arange(len(batch))
        if not any(m in batch.concepts or m in batch.vectors for m in LOCAL):
            return iter([(rows, self.corpus())])
        if _brings_its_own(batch):
            return iter([(rows, self._corpus_for(None, len(batch), self._size_of(None)))])
        regions = np.array(regions_of(batch))
        return self._divided(batch, regions, np.argsort(regions, kind="stable"))

    def find(self, batch: Batch, searches: Sequence[Search], neighbourhood: Corpus | None) -> list[Voters]:
        pooled = [search for search in searches if search.modality not in LOCAL]
        pool = self._pool_for(pooled) if pooled else None
        places = [neighbourhood if search.modality in LOCAL else pool for search in searches]
        found: dict[int, Voters] = {}
        for corpus in dict.fromkeys(places):
            numbers = [number for number, place in enumerate(places) if place is corpus]
            find = corpus.nearest if corpus else self._cluster.find
            found.update(zip(numbers, find(batch, [searches[n] for n in numbers]), strict=True))
        voters = [found[number] for number in range(len(searches))]
        return _with_one_table(voters) if len(set(places)) > 1 else voters

    def _divided(self, batch: Batch, regions: Any, rows: Ints) -> Iterator[tuple[Ints, Corpus]]:
        near = regions_near(batch.coordinates[rows]) | {NO_REGION}
        size = self._size_of(near)
        if size > MOST_NEIGHBOURS and len(np.unique(regions[rows])) > _FEWEST_REGIONS:
            for half in np.array_split(rows, 2):
                yield from self._divided(batch, regions, half)
        else:
            yield rows, self._corpus_for(near, int((regions[rows] != NO_REGION).sum()), size)

    def _size_of(self, regions: set[str] | None) -> int:
        """How many photos these regions hold, or 0 if there is no need to load them."""
        return 0 if self._engine == "cluster" or self._has(regions) else self._source.count_near(regions)

    def _has(self, regions: set[str] | None) -> bool:
        return self._regions is None or (regions is not None and regions <= self._regions)

    def _pays(self, photos: int, loaded: int) -> bool:
        return self._engine == "memory" or (self._engine == "auto" and photos * _READS_A_SEARCH > loaded)

    def _corpus_for(self, regions: set[str] | None, photos: int, size: int) -> Corpus:
        if not self._pays(photos, size):
            return self.corpus()
        if not self._has(regions):
            assert self._regions is not None
            held = self._neighbourhood
            still_needed = [regions is not None and region in regions for region in regions_of(held)]
            more = self._source.near(None if regions is None else regions - self._regions)
            self._neighbourhood = _distinct(Batch.stack([held.take(np.flatnonzero(still_needed)), *more]))
            self._regions, self._corpora["near"] = regions, self._in_memory(self._neighbourhood)
        return self.corpus(self._corpora["near"])

    def _pool_for(self, searches: Sequence[Search]) -> Corpus | None:
        exact = any(search.pool is None for search in searches)
        if not self._pays(self.pending, self.statistics.photos if exact else POOL_SIZE):
            return None
        wanted = {(s.modality, s.way == "vectors"): s.pool or HASH_LIMIT for s in searches}
        with self._lock:
            if not wanted.keys() <= self._pools.keys():
                self._corpora.pop("pool", None)
                pool = Batch.stack(self._source.pooled(self._pools | wanted))
                self._pools, self._corpora["pool"] = self._pools | wanted, self._in_memory(pool)
            return self._corpora["pool"]

    def _in_memory(self, batch: Batch) -> Corpus:
        from tagrank_es.engines.memory.corpus import MemoryCorpus  # Numba is slow to import.

        return MemoryCorpus(batch, statistics=self.statistics)


@Corpus.register
@dataclass(frozen=True)
class _PartialCorpus:
    """As much of the corpus protocol as ranking some photos takes."""

    voters: JobVoters
    neighbourhood: Corpus | None  # With none, the cluster searches.
    recipe = Recipe()  # The photos come with all their concepts.

    def statistics(self) -> Statistics:
        return self.voters.statistics

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        return self.voters.find(batch, searches, self.neighbourhood)

    def including(self, modalities: Collection[Modality]) -> Any:
        return self


def _brings_its_own(batch: Batch) -> bool:
    """Whether a record gave `place` or `event` concepts or vectors, whose neighbours may be anywhere."""
    nowhere = np.isnan(batch.coordinates[:, 0])
    return any(
        modality in batch.vectors
        or (batch.has_concepts(modality) & nowhere).any()
        or (modality in batch.concepts and not all(map(_CELL.fullmatch, batch.concepts[modality].names)))
        for modality in LOCAL
    )


def _distinct(batch: Batch) -> Batch:
    """A photo that moves while regions are being read can come twice."""
    rows = np.unique(batch.hashes, return_index=True)[1]
    return batch if len(rows) == len(batch) else batch.take(rows)


def _with_one_table(parts: list[Voters]) -> list[Voters]:
    """Voters from different places, as the answer to one call must have them."""
    used = [np.unique(part.handles[part.handles != NOBODY]) for part in parts]
    pairs = [(part.table, rows) for part, rows in zip(parts, used, strict=True)]
    hashes, first = np.unique(
        np.concatenate([table.hashes[rows] for table, rows in pairs]), return_index=True
    )
    owners = np.concatenate([table.owners[rows] for table, rows in pairs])[first]
    table = VoterTable(hashes, owners, SparseRows.stack(t.tags.take(rows) for t, rows in pairs).take(first))

    def moved(part: Voters) -> Voters:
        handles, found = part.handles.copy(), part.handles != NOBODY
        handles[found] = hashes.searchsorted(part.table.hashes[handles[found]])
        return part._replace(handles=handles, table=table)

    return list(map(moved, parts))

"""The corpus protocol over an index."""

import time
from collections.abc import Collection, Sequence
from threading import Lock

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.engine.cache import OnRead, Prepare, VoterCache
from tagrank_es.elastic.engine.neighbours import NeighbourSearch
from tagrank_es.elastic.engine.store import ElasticStore
from tagrank_es.elastic.schema.documents import batch_fields, batch_of
from tagrank_es.elastic.schema.filters import public_among
from tagrank_es.elastic.state.definition import read_definition
from tagrank_es.elastic.state.recipes import restore_recipe
from tagrank_es.elastic.state.snapshot import Snapshot, no_statistics, read_snapshot, statistics_of
from tagrank_es.elastic.state.store import LostBlobError, State
from tagrank_es.engines.protocol import Search
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.voters import Voters
from tagrank_es.errors import UnknownPhotoError
from tagrank_es.photo import Modality

FRESH_SECONDS = 2.0  # How long the statistics are used before a new generation is looked for.
WITHDRAWAL_SECONDS = 30.0  # The least time between two rebuilds of the sample for deleted photos alone.


class ElasticCorpus:
    """What `recipe` leaves out comes from the index's own record."""

    def __init__(self, cluster: Cluster, name: str, recipe: Recipe | None = None) -> None:
        self._cluster, self._name, self._given = cluster, name, recipe or Recipe()
        self.store = ElasticStore(cluster, name)
        self._state, self._cache = State(cluster, name), VoterCache(cluster, name)
        self._loaded: tuple[Snapshot, Statistics] | None = None
        self._fresh_until = self._next_withdrawal = 0.0
        self._lock = Lock()
        self._open()

    def statistics(self) -> Statistics:
        # While one thread looks, the others go on with what there is.
        if time.monotonic() >= self._fresh_until and self._lock.acquire(blocking=self._loaded is None):
            try:
                self._look()
            finally:
                self._lock.release()
        assert self._loaded is not None
        return self._loaded[1]

    def current(self) -> tuple[Snapshot, Statistics]:
        """The statistics as they are published at this moment, and their snapshot."""
        with self._lock:
            return self._look()

    def expire(self) -> None:
        """Look for new statistics and voters at the next use."""
        self._fresh_until = 0.0
        self._cache.expire()

    def cache_voters(self, on_read: OnRead | None = None, prepare: Prepare | None = None) -> None:
        """Hold the `place` and `event` voters in memory, for as long as this is called every second or so.

        Args:
            on_read: Takes the number of photos in each page that is read.
            prepare: Takes each new copy as a corpus, to try it out before any request has to wait for it.
        """
        self._cache.update(self.statistics(), on_read, prepare)

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        if VoterCache.covers(searches):
            self._cache.expect(len(batch), statistics := self.statistics())
            if cached := self._cache.corpus(statistics):
                return cached.nearest(batch, searches)
        return NeighbourSearch(self._cluster, self._name, self._definition.dense).find(batch, searches)

    def public_ids(self, hashes: Collection[int]) -> dict[int, str]:
        body = {"query": public_among(hashes), "size": len(hashes), "_source": False, "sort": ["hash"]}
        return {hit["sort"][0]: hit["_id"] for hit in hits_of(self._cluster.search(self._name, body))}

    def including(self, modalities: Collection[Modality]) -> "ElasticCorpus":
        return self  # An index holds them all.

    def photos(self, ids: Sequence[str]) -> Batch:
        return batch_of(list(ids), stored_photos(self._cluster, self._name, ids, batch_fields()))

    def _open(self) -> None:
        definition = read_definition(self._cluster, self._name)
        self.recipe = restore_recipe(definition.recipe, self._state, self._given)
        self._definition = definition

    def _look(self) -> tuple[Snapshot, Statistics]:
        try:
            self._loaded = self._newest()
        except LostBlobError:  # A still newer one came while it was being read.
            self._loaded = self._newest()
        self._fresh_until = time.monotonic() + FRESH_SECONDS
        return self._loaded

    def _newest(self) -> tuple[Snapshot, Statistics]:
        snapshot = read_snapshot(self._state)
        if snapshot is None or snapshot.token != self._definition.token:
            self._open()  # The index may have been deleted and made again.
        if snapshot is None or snapshot.token != self._definition.token:
            if self._loaded and self._loaded[0].token == self._definition.token:
                return self._loaded  # The state index was lost, and the next job makes it again.
            raise no_statistics(self._name)
        if self._loaded and self._loaded[0].sample == snapshot.sample:
            if self._loaded[0].withdrawn == snapshot.withdrawn or time.monotonic() < self._next_withdrawal:
                return self._loaded
            self._next_withdrawal = time.monotonic() + WITHDRAWAL_SECONDS
        return snapshot, statistics_of(self._state, snapshot)


def stored_photos(cluster: Cluster, name: str, ids: Sequence[str], fields: Sequence[str]) -> list[Json]:
    documents = cluster.get_many(name, ids, fields)
    if None in documents:
        raise UnknownPhotoError(f"no photo has the id {ids[documents.index(None)]!r}")
    return [document for document in documents if document is not None]

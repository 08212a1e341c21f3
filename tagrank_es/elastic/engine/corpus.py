"""The corpus protocol over an index."""

import time
from collections.abc import Collection, Sequence
from threading import Lock

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.engine.neighbours import NeighbourSearch
from tagrank_es.elastic.engine.store import ElasticStore
from tagrank_es.elastic.schema.documents import batch_fields, batch_of, public_among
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


class ElasticCorpus:
    """What `recipe` leaves out comes from the index's own record."""

    def __init__(self, cluster: Cluster, name: str, recipe: Recipe | None = None) -> None:
        self._cluster, self._name, self._given = cluster, name, recipe or Recipe()
        self.store = ElasticStore(cluster, name)
        self._state = State(cluster, name)
        self._statistics: Statistics | None = None
        self._snapshot: Snapshot | None = None
        self._fresh_until, self._lock = 0.0, Lock()
        self._open()

    def statistics(self) -> Statistics:
        # While one thread looks, the others go on with what there is.
        if time.monotonic() >= self._fresh_until and self._lock.acquire(blocking=self._statistics is None):
            try:
                self._statistics = self._newest()
                self._fresh_until = time.monotonic() + FRESH_SECONDS
            except LostBlobError:  # A still newer one came while it was being read.
                self._statistics = self._newest()
            finally:
                self._lock.release()
        assert self._statistics is not None
        return self._statistics

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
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

    def _newest(self) -> Statistics:
        snapshot = read_snapshot(self._state)
        if snapshot is None or snapshot.token != self._definition.token:
            self._open()  # The index may have been deleted and made again.
        if snapshot is None or snapshot.token != self._definition.token:
            raise no_statistics(self._name)
        if self._statistics is not None and snapshot == self._snapshot:
            return self._statistics
        statistics, self._snapshot = statistics_of(self._state, snapshot), snapshot
        return statistics


def stored_photos(cluster: Cluster, name: str, ids: Sequence[str], fields: Sequence[str]) -> list[Json]:
    documents = cluster.get_many(name, ids, fields)
    if None in documents:
        raise UnknownPhotoError(f"no photo has the id {ids[documents.index(None)]!r}")
    return [document for document in documents if document is not None]

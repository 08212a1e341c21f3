"""The corpus protocol over an index."""

import time
from collections.abc import Sequence
from threading import Lock

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.engine import votes
from tagrank_es.elastic.engine.neighbours import NeighbourSearch
from tagrank_es.elastic.errors import UnavailableError
from tagrank_es.elastic.schema.documents import batch_fields, batch_of, public_among
from tagrank_es.elastic.state.definition import read_definition
from tagrank_es.elastic.state.recipes import restore_recipe
from tagrank_es.elastic.state.snapshot import Snapshot, no_statistics, read_snapshot, statistics_of
from tagrank_es.elastic.state.store import LostBlobError, State
from tagrank_es.engines.protocol import Search, VoterCard
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.voters import Voters
from tagrank_es.errors import UnknownPhotoError

FRESH_SECONDS = 2.0  # How long the statistics are used before a new generation is looked for.


class ElasticCorpus:
    """A voter's handle is its hash. What `recipe` leaves out comes from the index's own record."""

    def __init__(self, cluster: Cluster, name: str, recipe: Recipe | None = None) -> None:
        self._cluster, self._name, self._given = cluster, name, recipe or Recipe()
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
        statistics = self._statistics or self.statistics()
        return NeighbourSearch(self._cluster, self._name, statistics, self._definition.dense).find(
            batch, searches
        )

    def count_votes(self, tags: SparseRows, neighbours: Sequence[Voters], depths: Sequence[int]) -> Ints:
        return votes.count_votes(self._cluster, self._name, tags, neighbours, depths)

    def popular_tags(self, neighbours: Sequence[Voters], limit: int) -> list[SparseRows]:
        return votes.popular_tags(self._cluster, self._name, neighbours, limit)

    def describe(self, handles: Sequence[int]) -> list[VoterCard]:
        body = {"query": public_among(handles), "size": len(handles), "_source": ["hash", "tags"]}
        hits = hits_of(self._cluster.search(self._name, body))
        cards = {
            hit["_source"]["hash"]: VoterCard(hit["_id"], hit["_source"].get("tags", [])) for hit in hits
        }
        if len(cards) < len(set(handles)):
            raise UnavailableError("a voter was removed while the photo was being explained; try again")
        return [cards[handle] for handle in handles]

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

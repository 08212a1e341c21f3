"""A copy in memory of the photos that vote by place and by event, which follows the index.

Other voters come from the statistics' sample, so with this copy a ranking needs no request at all.
The copy is compared with the index by checksums over ranges of hashes, and only those that differ are read.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import HASH_LIMIT, Batch
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.paging import live_pages
from tagrank_es.elastic.schema.documents import voter_fields, voters_of
from tagrank_es.elastic.schema.filters import any_of, hashes_from, having
from tagrank_es.engines.protocol import Corpus, Search
from tagrank_es.engines.statistics import Statistics
from tagrank_es.photo import MODALITIES, Modality
from tagrank_es.runtime.parallel import chunks, map_ahead

CACHED: tuple[Modality, ...] = ("place", "event")
MOST_PHOTOS = 500_000  # With more located photos than this, the cluster always searches.
CHECK_SECONDS = 2.0  # Between two comparisons with the index.
MOST_LAG_SECONDS = 10.0  # A copy that may have missed changes for longer than this is not used.
_REST = 9  # An update is followed by a pause so many times as long, so a busy index cannot hog the service.
_READS_A_SEARCH = 50  # One photo's searches take about as long as reading this many photos.
_SMALLEST_BATCH, _FEWEST_SEARCHES = 100, 1_000  # No request for a few photos waits for a copy.
_RANGES = 1 << 14
_WIDTH = HASH_LIMIT // _RANGES
_RANGES_A_QUERY = 256
_VOTING = any_of(*(having(modality, as_vector=False) for modality in CACHED))
_CHECKSUM = {"checksum": {"sum": {"field": "checksum"}}}

OnRead = Callable[[int], None]
Prepare = Callable[[Corpus], None]


class _Copy(NamedTuple):
    photos: Batch
    checksums: Ints

    @classmethod
    def stack(cls, parts: Sequence["_Copy"]) -> "_Copy":
        photos = replace(Batch.stack(part.photos for part in parts), modalities=frozenset(MODALITIES))
        return cls(photos, np.concatenate([photos.hashes[:0], *(part.checksums for part in parts)]))

    def by_range(self) -> Ints:
        """Two rows: each range's number of photos, and the sum of their checksums."""
        ranges = self.photos.hashes // _WIDTH
        return np.array([np.bincount(ranges, weights, _RANGES) for weights in (None, self.checksums)])

    def without(self, ranges: Ints) -> "_Copy":
        kept = np.flatnonzero(~np.isin(self.photos.hashes // _WIDTH, ranges))
        return _Copy(self.photos.take(kept), self.checksums[kept])


class _Held(NamedTuple):
    copy: _Copy
    corpus: Corpus  # The copy, with the statistics of the whole index.
    time: float  # When the copy was last seen to equal the index.


class VoterCache:
    """Thread-safe. It is empty until `update` is first called."""

    def __init__(self, cluster: Cluster, index: str) -> None:
        self._cluster, self._index = cluster, index
        self._held: _Held | None = None
        self._expired = self._next_check = self._next_update = float("-inf")
        self._searched, self._lock = 0, Lock()

    @staticmethod
    def covers(searches: Sequence[Search]) -> bool:
        """Whether a copy finds just what the cluster would."""
        return all(search.modality in CACHED and search.way in ("sparse", "knn") for search in searches)

    @staticmethod
    def size(statistics: Statistics) -> int:
        """About how many photos a copy holds."""
        return max(statistics.with_concepts.get(modality, 0) for modality in CACHED)

    def corpus(self, statistics: Statistics) -> Corpus | None:
        """The copy, if it is recent enough and has been checked since these statistics came."""
        held, oldest = self._held, max(self._expired, time.monotonic() - MOST_LAG_SECONDS)
        return held.corpus if held and held.time > oldest and held.corpus.statistics() is statistics else None

    def expire(self) -> None:
        """Call after a write. The copy is not used until it has been compared with the index again."""
        self._expired = self._next_check = time.monotonic()

    def expect(self, photos: int, statistics: Statistics) -> None:
        """Note a batch, and `update` once the batches so far have cost about as much as a copy does."""
        if photos >= _SMALLEST_BATCH:
            self._searched += photos
            if self._searched >= max(self.size(statistics) / _READS_A_SEARCH, _FEWEST_SEARCHES):
                self.update(statistics)

    def update(
        self, statistics: Statistics, on_read: OnRead | None = None, prepare: Prepare | None = None
    ) -> None:
        """Bring the copy up to date, unless that was just done or another thread is doing it."""
        if time.monotonic() < self._next_check or not self._lock.acquire(blocking=False):
            return
        try:
            old, now = self._held, time.monotonic()
            self._next_check = now + CHECK_SECONDS
            if not 0 < self.size(statistics) <= MOST_PHOTOS:
                self._held = None
            elif old and old.corpus.statistics() is statistics and self._equals(old.copy):
                self._held = old._replace(time=now)
            elif now >= self._next_update:
                self._held = self._renewed(old and old.copy, statistics, on_read, prepare)
                self._next_update = now + (1 + _REST) * (time.monotonic() - now) if old else now
        finally:
            self._lock.release()

    def _renewed(
        self, old: _Copy | None, statistics: Statistics, on_read: OnRead | None, prepare: Prepare | None
    ) -> _Held:
        from tagrank_es.engines.memory.corpus import MemoryCorpus  # Numba is slow to import.

        began, changed = time.monotonic(), np.arange(_RANGES)
        if old:
            changed = np.flatnonzero((old.by_range() != self._by_range()).any(axis=0))
        if old and 4 * len(changed) < _RANGES:
            ranges = [hashes_from(number * _WIDTH, (number + 1) * _WIDTH) for number in changed.tolist()]
            copy = _Copy.stack([old.without(changed), *self._read(ranges, on_read)])
        else:
            copy = _Copy.stack(list(self._read([hashes_from(0, HASH_LIMIT)], on_read)))
        corpus = MemoryCorpus(copy.photos, statistics=statistics)
        if prepare:
            prepare(corpus)
        ended = time.monotonic()
        return _Held(copy, corpus, ended if self._equals(copy) else began)

    def _equals(self, copy: _Copy) -> bool:
        """While the index is unchanged, the cluster answers this from its request cache."""
        answer = self._aggregate(_CHECKSUM)
        found = answer["hits"]["total"]["value"], answer["aggregations"]["checksum"]["value"]
        return found == (len(copy.photos), copy.checksums.sum())

    def _by_range(self) -> Ints:
        histogram = {"histogram": {"field": "hash", "interval": _WIDTH, "min_doc_count": 1}}
        answer = self._aggregate({"ranges": histogram | {"aggs": _CHECKSUM}})
        found = np.zeros((2, _RANGES + 1), np.int64)  # As a double, the highest hash rounds up to the limit.
        for bucket in answer["aggregations"]["ranges"]["buckets"]:
            found[:, int(bucket["key"] // _WIDTH)] = bucket["doc_count"], bucket["checksum"]["value"]
        return found[:, :_RANGES]

    def _aggregate(self, aggregations: Json) -> Json:
        body = {"query": _VOTING, "size": 0, "track_total_hits": True, "aggs": aggregations}
        return self._cluster.search(self._index, body)

    def _read(self, ranges: list[Json], on_read: OnRead | None) -> Iterator[_Copy]:
        fields = ["checksum", *(name for name in voter_fields(CACHED) if not name.startswith("vectors"))]

        def pages() -> Iterator[list[Json]]:
            for some in chunks(ranges, _RANGES_A_QUERY):
                query = {"bool": {"filter": [_VOTING, any_of(*some)]}}
                body = {"query": query, "sort": ["hash"], "_source": fields}
                yield from live_pages(self._cluster, self._index, body)

        def part(hits: list[Json]) -> _Copy:
            documents = [hit["_source"] for hit in hits]
            if on_read:
                on_read(len(documents))
            return _Copy(voters_of(documents, CACHED), np.array([d["checksum"] for d in documents], np.int64))

        return map_ahead(part, pages(), 1)  # One page is decoded while the cluster fetches the next.

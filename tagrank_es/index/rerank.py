"""Ranks an index's photos, and stores the rankings on them."""

import time
from collections.abc import Callable, Iterator
from threading import Lock

import msgspec
import numpy as np
from msgspec import Struct

from tagrank_es.elastic.bulk import action
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.engine.corpus import ElasticCorpus
from tagrank_es.elastic.errors import UnsuitableIndexError
from tagrank_es.elastic.state.snapshot import Snapshot, no_statistics, publish, read_snapshot
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.protocol import Corpus
from tagrank_es.index.options import RerankOptions
from tagrank_es.index.placement import in_memory
from tagrank_es.index.reading import Stored, read_all, read_hashes, read_pages
from tagrank_es.index.relevance import Stamp
from tagrank_es.index.scan import threads_of, within, writer
from tagrank_es.index.stored_settings import StoredSettings, read_settings, store_settings
from tagrank_es.index.target import Copied, TargetIndex
from tagrank_es.methods.registry import method_for
from tagrank_es.ranker import Ranker
from tagrank_es.runtime.parallel import map_ahead

_AT_ONCE_IN_MEMORY = 2_048
_AT_ONCE_IN_CLUSTER = 128

OnProgress = Callable[[int, int], None]  # Takes the photos done, and the photos to do.


class Reranked(Struct):
    ranked: int = 0  # In a dry run, those that would be.
    current: int = 0  # These needed no new ranking.
    overtaken: int = 0  # These were changed or deleted meanwhile, and left as they are.
    new_settings: bool = False  # Whether the index had other settings before.
    copied: Copied | None = None


class Rerank:
    """One run. Each ranking is stamped, so a run that was stopped goes on where it was."""

    def __init__(self, state: State, stored: StoredSettings, options: RerankOptions) -> None:
        self._state, self._stored, self._options = state, stored, options
        self._method = method_for(stored.settings)
        self._bulk = writer(state.cluster, state.photos, options.pace)
        self._threads = threads_of(options.pace)
        self._before, self._lock = read_settings(state, stored.token), Lock()
        self._settings_stored = self._before == stored

    def run(self, on_progress: OnProgress) -> Reranked:
        state, options = self._state, self._options
        target = options.into and TargetIndex(state, options.into, options)  # Refused before any write.
        snapshot = read_snapshot(state) if options.dry_run else publish(state)
        if snapshot is None:
            raise no_statistics(state.photos)
        stamp = Stamp(self._stored, snapshot.generation)
        query = {"bool": {"filter": within(options.slice), "must_not": stamp.current(options.new_only)}}
        photos, pending = (state.cluster.count(state.photos, q) for q in (within(options.slice), query))
        counts = Reranked(pending if options.dry_run else 0, photos - pending)
        counts.new_settings = self._before is not None and self._before.stamp != self._stored.stamp
        if pending and not options.dry_run:
            corpus, pieces = self._open(snapshot, query, pending, photos)
            ranker = Ranker(corpus, self._method)
            for size, written in map_ahead(
                lambda piece: self._rank(ranker, piece, stamp), pieces, self._threads
            ):
                counts.ranked += written
                counts.overtaken += size - written
                on_progress(counts.ranked + counts.overtaken, pending)
        if not options.dry_run:
            self._finish()
        counts.copied = target.copy() if target else None
        return counts

    def _open(
        self, snapshot: Snapshot, query: Json, pending: int, photos: int
    ) -> tuple[Corpus, Iterator[Stored]]:
        state, modalities = self._state, self._method.modalities
        if not in_memory(self._options, self._stored.settings, snapshot, pending):
            corpus = ElasticCorpus(state.cluster, state.photos)
            return corpus, read_pages(state, query, modalities, _AT_ONCE_IN_CLUSTER)
        from tagrank_es.engines.memory.corpus import MemoryCorpus  # Numba is slow to import.

        stored = read_all(state, snapshot.census.photos, modalities, self._threads)
        everything = pending == photos and self._options.slice.count == 1
        hashes = stored.batch.hashes
        rows = np.flatnonzero(np.isin(hashes, hashes if everything else read_hashes(state, query)))
        return MemoryCorpus(stored.batch), stored.pieces(rows, _AT_ONCE_IN_MEMORY)

    def _rank(self, ranker: Ranker, piece: Stored, stamp: Stamp) -> tuple[int, int]:
        ranked, now, writes = ranker.rank_batch(piece.batch), int(time.time() * 1_000), []
        for photo, private, (number, term, digest) in zip(
            ranked, piece.batch.private.tolist(), piece.versions.tolist(), strict=True
        ):
            update = {"doc": stamp.fields(photo, digest, private, now), "detect_noop": False}
            writes.append(action("update", photo.id, msgspec.json.encode(update), (number, term)))
        self._store_settings()  # Only now, so that settings which cannot rank are never kept.
        return len(writes), self._bulk.write_all(writes)

    def _store_settings(self) -> None:
        with self._lock:
            if not self._settings_stored:
                store_settings(self._state, self._stored)
                self._settings_stored = True

    def _finish(self) -> None:
        self._store_settings()
        self._state.cluster.refresh(self._state.photos)
        now = read_settings(self._state, self._stored.token)
        if now is None or now.stamp != self._stored.stamp:
            raise UnsuitableIndexError(
                "another rerank changed the index's settings or model meanwhile, so its scores are on two "
                "scales; run 'tagrank rerank' again"
            )

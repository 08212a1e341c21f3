"""Ranks an index's photos, and stores the rankings on them."""

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext

from msgspec import Struct

from tagrank_es.elastic.client import Json
from tagrank_es.elastic.errors import UnsuitableIndexError
from tagrank_es.elastic.schema.filters import RANKED, all_of, any_of, none_of, ranked_from, ranked_since
from tagrank_es.elastic.state.counts import count_index
from tagrank_es.elastic.state.definition import Definition, read_definition
from tagrank_es.elastic.state.lease import Lease
from tagrank_es.elastic.state.snapshot import Snapshot, no_statistics, publish, read_snapshot, statistics_of
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.statistics import Statistics
from tagrank_es.index.options import RerankOptions
from tagrank_es.index.parts import parts_of
from tagrank_es.index.ranking import Basis, Piece, Ranking, update_action
from tagrank_es.index.reading import read_blocks
from tagrank_es.index.scan import writer
from tagrank_es.index.staleness import Scoring, present_stamp, store_settings, usable
from tagrank_es.index.target import Copied, TargetIndex
from tagrank_es.index.target_fields import PhotoFields
from tagrank_es.runtime.parallel import map_ahead

_MOST_PASSES = 4
_TWO_SCALES = (
    "another job is ranking this index with other settings, which would put its scores on two scales; "
    "run this one when it has ended"
)
_SETTINGS_CHANGED = "another job has just changed this index's settings; check them, and run this one again"

OnProgress = Callable[[int, int], None]  # Takes the photos done, and the photos to do.


class Reranked(Struct):
    """What a rerank did."""

    ranked: int = 0  # In a dry run, those that would be.
    current: int = 0  # These needed no new ranking.
    overtaken: int = 0  # These were changed or deleted meanwhile, and left as they are.
    new_settings: bool = False  # Whether the index had other settings before.
    copied: Copied | None = None


def ranking_lease(state: State, scoring: Scoring) -> Lease:
    """Any number of jobs may rank at once, so long as they score on one scale."""
    return Lease(state, "ranking", scoring.stamp, _TWO_SCALES)


class Rerank:
    """One run. Each ranking is stamped, so a run that was stopped goes on where it was."""

    def __init__(
        self, state: State, definition: Definition, scoring: Scoring, options: RerankOptions
    ) -> None:
        self._state, self._definition, self._scoring, self._options = state, definition, scoring, options
        self._bulk, self._lease = writer(state, options.pace), ranking_lease(state, scoring)
        self._started = int(time.time() * 1_000)
        self._expected_stamps = {present_stamp(definition), scoring.stamp}
        changed = definition.ranking is not None and len(self._expected_stamps) > 1
        self._counts = Reranked(new_settings=changed)

    def run(self, on_progress: OnProgress = lambda done, total: None) -> Reranked:
        state, options = self._state, self._options
        # An unsuitable target is refused before any write.
        target = TargetIndex(state, options.into, options) if options.into else None
        with nullcontext() if options.dry_run else self._lease:
            if present_stamp(read_definition(state.cluster, state.photos)) not in self._expected_stamps:
                raise UnsuitableIndexError(_SETTINGS_CHANGED)
            if (snapshot := read_snapshot(state) if options.dry_run else publish(state)) is None:
                raise no_statistics(state.photos)
            parts = parts_of(state, options.slice)
            statistics = statistics_of(state, snapshot)
            self._rank(snapshot, statistics, parts, on_progress)
            if target:
                fields = PhotoFields(state, lambda: statistics, self._scoring.stored.settings)
                self._counts.copied = target.copy(parts, fields)
            if not options.dry_run:  # Last, so that a run which fails leaves the settings as they were.
                self._lease.check()
                store_settings(state, self._definition, self._scoring.stored)
        return self._counts

    def _rank(
        self, snapshot: Snapshot, statistics: Statistics, parts: list[Json], on_progress: OnProgress
    ) -> None:
        state, options, counts = self._state, self._options, self._counts
        counted = count_index(state.cluster, state.photos) if options.dry_run else snapshot.counts
        basis = Basis(statistics, counted.fingerprint(self._definition.muted))
        ranking = Ranking(state, self._definition, self._scoring, basis, options.engine)
        whole = usable(self._scoring.stamp, self._definition.muted)
        current = all_of(
            whole, any_of(ranked_from(ranking.stamp), ranked_since(ranking.stamp, self._started))
        )
        photos = sum(map(self._count, parts))
        stale = sum(self._count(all_of(part, none_of(current))) for part in parts)
        holders = ranking.inferred.holders() if stale else []
        wanted = _disjoint([none_of(whole), *holders]) if options.new_only else [none_of(current)]
        work = list(self._matching(parts, wanted)) if stale else []
        pending = sum(count for _, count in work)
        counts.current = photos - pending
        if options.dry_run:
            counts.ranked = pending
        elif stale:
            ranking.inferred.record()
            self._write(ranking, work, lambda: on_progress(counts.ranked + counts.overtaken, pending))
            self._catch_up(ranking, parts, [all_of(RANKED, query) for query in wanted])
            if options.slice.count == 1:
                ranking.inferred.forget_retired()
            ranking.inferred.record()  # Another run may have had it forgotten meanwhile.

    def _catch_up(self, ranking: Ranking, parts: list[Json], wanted: list[Json]) -> None:
        """Ranks again what another job has ranked meanwhile, with older statistics or other settings."""
        for _ in range(_MOST_PASSES):
            if not (work := list(self._matching(parts, wanted))):
                return
            self._counts.overtaken = max(self._counts.overtaken - sum(count for _, count in work), 0)
            self._write(ranking, work, lambda: None)

    def _matching(self, parts: list[Json], wanted: list[Json]) -> Iterator[tuple[Json, int]]:
        for some in wanted:
            if self._count(some):
                queries = (all_of(part, some) for part in parts)
                yield from ((query, count) for query in queries if (count := self._count(query)))

    def _count(self, query: Json) -> int:
        return self._state.cluster.count(self._state.photos, query)

    def _write(self, ranking: Ranking, work: list[tuple[Json, int]], on_piece: Callable[[], None]) -> None:
        def rank(piece: Piece) -> tuple[int, int]:
            writes = list(map(update_action, piece.block.photos, ranking.rank(piece)[1]))
            self._lease.check()
            return len(writes), self._bulk.write_all(writes)

        blocks = (block for query, _ in work for block in read_blocks(self._state, query, ranking.modalities))
        pieces = ranking.pieces(blocks, sum(count for _, count in work))
        for size, written in map_ahead(rank, pieces, self._options.pace.workers):
            self._counts.ranked += written
            self._counts.overtaken += size - written
            on_piece()
        self._state.cluster.refresh(self._state.photos)


def _disjoint(queries: list[Json]) -> list[Json]:
    """The first two as one, and each of the others without them. One query for all could be too large."""
    first = any_of(*queries[:2])
    return [first, *(all_of(query, none_of(first)) for query in queries[2:])]

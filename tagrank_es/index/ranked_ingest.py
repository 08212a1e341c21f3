"""Adds and updates photos together with their rankings, so that each is written once.

The changed photos wait in a spool until the input ends. A large change is then ranked with the statistics
that the index is about to have. A small one uses the published ones, and so costs what its photos cost.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import msgspec
import numpy as np

from tagrank_es.columns.arrays import Ints, places_in
from tagrank_es.columns.batch import stable_hashes
from tagrank_es.elastic.bulk import Written
from tagrank_es.elastic.client import hits_of
from tagrank_es.elastic.schema.filters import public_among
from tagrank_es.elastic.state.counts import Totals, count_index, some_owners
from tagrank_es.elastic.state.definition import Definition, read_definition
from tagrank_es.elastic.state.sample import Sample
from tagrank_es.elastic.state.snapshot import Summary, is_due, publish, read_snapshot, summarise, withdraw
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.statistics import SAMPLE_SIZE
from tagrank_es.errors import TagrankError
from tagrank_es.index.ingest import Ingested, IngestJob
from tagrank_es.index.ranking import Basis, Piece, Ranking
from tagrank_es.index.reading import IndexedVoters, Pending
from tagrank_es.index.spool import Spool, SpooledOver, open_spool
from tagrank_es.index.staleness import Scoring
from tagrank_es.index.upload import Chunk
from tagrank_es.runtime.parallel import chunks, map_ahead

_DOCUMENTS_AT_ONCE = 1_000


class RankedIngest:
    """One run.

    Args:
        job: Its input and options.
        scoring_for: Gives the settings, which depend on whether the input's images were looked at.
        published: Gives the published statistics.
        lease_for: Gives what to hold while rankings are written.
    """

    def __init__(
        self,
        job: IngestJob,
        scoring_for: Callable[[Definition], Scoring],
        published: Callable[[Definition], Basis],
        lease_for: Callable[[State, Scoring], AbstractContextManager[object]] = lambda *_: nullcontext(),
    ) -> None:
        self._job, self._state = job, job.state
        self._scoring_for, self._published, self._lease_for = scoring_for, published, lease_for
        self._new = 0
        self.hid_photos = False  # Whether any public photo has become private.
        self._expected: Summary | None = None

    def run(self, recount: bool = True) -> Ingested:
        """Without `recount`, published statistics serve however many photos have changed since."""
        job, state, due = self._job, self._state, True
        self._scoring_for(job.definition)  # Bad settings fail before the input is read.
        with open_spool() as spool:
            self._read(spool)
            if not job.given_up:
                spool.close_input()
                definition, hashes = read_definition(state.cluster, state.photos), spool.hashes()
                snapshot = read_snapshot(state)
                due = bool(job.counts.pruned) or is_due(state, definition, snapshot, len(hashes), recount)
                if len(hashes):
                    self._write(spool, hashes, definition, due)
        return job.finish(
            lambda: publish(state, expected=self._expected) if due else state.cluster.refresh(state.photos)
        )

    def _read(self, spool: Spool) -> None:
        job = self._job

        def look_up(chunk: Chunk) -> Chunk:
            job.look_up(chunk)
            return chunk

        try:
            read = job.chunks()
            for chunk in read if job.started_empty else map_ahead(look_up, read, job.options.pace.workers):
                job.counts.repeated += spool.remove(stable_hashes(photo.id for photo in chunk.pending))
                changed = [not (p.indexed and p.indexed.digest == p.digest) for p in chunk.pending]
                job.counts.unchanged += changed.count(False)
                self._new += sum(photo.indexed is None for photo in chunk.pending)
                if any(changed):
                    spool.add(chunk.encode(changed, job.recipe, job.definition.dense))
            job.prune(self._new)
        except TagrankError as error:
            job.intake.error = error

    def _write(self, spool: Spool, hashes: Ints, definition: Definition, due: bool) -> None:
        job, state, scoring = self._job, self._state, self._scoring_for(definition)
        basis = self._foresee(spool, hashes, definition) if due else self._published(definition)
        source = SpooledOver(spool, hashes, IndexedVoters(state))
        # Only in memory can the new photos vote for each other, which a large change needs.
        ranking = Ranking(state, definition, scoring, basis, "memory" if due else "auto", source)

        def write(piece: Piece) -> tuple[list[Pending], list[Written]]:
            batch, photos = piece.block
            if not job.given_up:
                for photo, fields in zip(photos, ranking.rank(piece)[1], strict=True):
                    photo.ranking = msgspec.json.encode(fields)
            results = job.write(photos)
            was_public = [bool(photo.indexed and not photo.indexed.private) for photo in photos]
            if hidden := batch.hashes[batch.private & was_public].tolist():
                self.hid_photos = True
                withdraw(state, hidden)
            return photos, results

        with self._lease_for(state, scoring):
            ranking.inferred.record()
            try:
                pieces = ranking.pieces(spool.blocks(ranking.modalities), len(hashes))
                for photos, results in map_ahead(write, pieces, job.options.pace.workers):
                    job.count(photos, results)
            except TagrankError as error:
                job.intake.error = error

    def _foresee(self, spool: Spool, hashes: Ints, definition: Definition) -> Basis:
        """The statistics that the index will have once the spool's photos are in it."""
        cluster, name = self._state.cluster, self._state.photos
        cluster.refresh(name)
        before = summarise(self._state, definition, count_index(cluster, name))
        for some in chunks(hashes.tolist() if before.counts.photos else (), _DOCUMENTS_AT_ONCE):
            body = {"query": public_among(some), "size": len(some), "_source": Totals.FIELDS}
            spool.totals.add([hit["_source"] for hit in hits_of(cluster.search(name, body))], -1)
        kept = before.sample.take(np.flatnonzero(places_in(hashes, before.sample.batch.hashes) < 0))
        sample = Sample.stack([kept, spool.sample()])
        summary = Summary(
            before.generation,
            spool.totals.added_to(before.counts, some_owners(cluster, name)),
            dict(Counter(before.frequencies) + spool.totals.frequencies),
            sample.take(np.argsort(sample.batch.hashes)[:SAMPLE_SIZE]),
        )
        # Where photos leave a full sample, only the index knows which take their places.
        old, new = before.sample.batch.hashes, summary.sample.batch.hashes
        if len(old) == SAMPLE_SIZE and (len(new) < SAMPLE_SIZE or new[-1] > old[-1]):
            return Basis(summary.statistics(definition.dimensions), "partial")
        self._expected = summary
        return Basis(summary.statistics(definition.dimensions), summary.counts.fingerprint(definition.muted))

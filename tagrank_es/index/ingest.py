"""Adds and updates photos, as a stream."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from threading import Event

import numpy as np
from msgspec import Struct

from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.bulk import Written
from tagrank_es.elastic.errors import UnavailableError
from tagrank_es.elastic.schema.filters import EVERYTHING
from tagrank_es.elastic.state.definition import Definition
from tagrank_es.elastic.state.sample import LowestHashes, Sample
from tagrank_es.elastic.state.snapshot import publish
from tagrank_es.elastic.state.store import State
from tagrank_es.errors import TagrankError
from tagrank_es.index.file_ids import FileIds
from tagrank_es.index.intake import Intake, OnReject
from tagrank_es.index.options import IngestOptions
from tagrank_es.index.reading import Pending
from tagrank_es.index.removal import Pruning
from tagrank_es.index.upload import Chunk, Uploader
from tagrank_es.methods.encoding import Feedback
from tagrank_es.photo import Photo
from tagrank_es.readers import RejectionWatch
from tagrank_es.runtime.parallel import map_ahead


class Ingested(Struct):
    """What an ingest did."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    repeated: int = 0  # Records that gave way to a nearby, later one with the same id.
    pruned: int = 0
    ranked: int = 0


@dataclass(frozen=True)
class Input:
    """What an ingest reads, and where it reports on that."""

    photos: Iterable[Photo]
    watch: RejectionWatch  # Over the photos.
    feedback: Feedback
    on_reject: OnReject
    keep_ids: bool = False  # Even those of image files.
    mark: bool = False  # Whether the documents say that `sync` wrote them.


class IngestJob:
    """What an ingest does, whether it ranks or not."""

    def __init__(
        self, state: State, definition: Definition, recipe: Recipe, options: IngestOptions, source: Input
    ) -> None:
        state.cluster.refresh(state.photos)
        self.state, self.definition, self.recipe, self.options = state, definition, recipe, options
        self.source, self.counts = source, Ingested()
        self.started_empty = not state.cluster.count(state.photos, EVERYTHING)
        self._pruning = Pruning(state, options) if options.prune else None
        file_ids = None if source.keep_ids else FileIds(state, options.moved_from)
        self.intake = Intake(state, definition, options, source.feedback, source.on_reject, file_ids)
        self._uploader = Uploader(state, options.pace, definition.muted, not source.keep_ids, source.mark)

    @property
    def given_up(self) -> bool:
        """Whether the cluster has stayed down for all of the job's patience."""
        return isinstance(self.intake.error, UnavailableError)

    def look_up(self, chunk: Chunk) -> None:
        if not self.started_empty:
            self._while_available(lambda: chunk.look_up(self.state))

    def write(self, photos: Sequence[Pending]) -> list[Written]:
        """Once the cluster has been given up on, every photo is reported as not written."""
        results: list[Written] = []
        self._while_available(lambda: results.extend(self._uploader.write(photos)))
        return results or [Written(503, str(self.intake.error))] * len(photos)

    def count(self, photos: Sequence[Pending], results: Sequence[Written]) -> None:
        for photo, result in zip(photos, results, strict=True):
            if result.cause:
                self.source.on_reject(photo.id, result.cause)
            else:
                self.counts.added += result.status == 201
                self.counts.updated += result.status != 201
                self.counts.ranked += bool(photo.ranking)

    def prune(self, unwritten: int = 0) -> None:
        """Only after the whole input has been read. `unwritten` new photos are yet to be indexed."""
        if self._pruning and not self.intake.error:
            self.counts.pruned = self._pruning.run(self.intake.seen, self.source.watch.rejected, unwritten)

    def finish(self, publish: Callable[[], object]) -> Ingested:
        """The photos that were indexed become searchable even if the input failed, whose error is raised."""
        if isinstance(error := self.intake.error, UnavailableError):
            raise UnavailableError(f"{error}; the ingest stopped early, and can be run again")
        publish()
        if error:
            raise error
        self.counts.repeated += self.intake.repeated
        return self.counts

    def _while_available(self, request: Callable[[], None]) -> None:
        try:
            if not self.given_up:
                request()
        except UnavailableError as error:
            self.intake.error = error


@dataclass
class _Flight:
    """A chunk under way, and the earlier ones that hold some of its ids and may not have landed."""

    chunk: Chunk
    digests: dict[str, int]
    after: list[Event]
    coming: dict[str, int]  # The digests that those are writing.
    landed: Event = field(default_factory=Event)
    changed: list[Pending] = field(default_factory=list)


def ingest(job: IngestJob) -> Ingested:
    """The calling thread reads and encodes, while a chunk is still in its cache. Others do the waiting."""
    sample, threads = LowestHashes(), job.options.pace.workers

    def look_up(flight: _Flight) -> _Flight:
        job.look_up(flight.chunk)
        return flight

    def encode(flight: _Flight) -> _Flight:
        pending = flight.chunk.pending
        changed = [p.digest != flight.coming.get(p.id, p.indexed and p.indexed.digest) for p in pending]
        job.counts.unchanged += changed.count(False)
        if any(changed):
            batch, _, flight.changed = flight.chunk.encode(changed, job.recipe, job.definition.dense)
            sample.add(Sample.of(batch, np.array([photo.digest for photo in flight.changed], np.int64)))
        return flight

    def write(flight: _Flight) -> tuple[list[Pending], list[Written]]:
        try:
            for landed in flight.after:  # The last record with an id wins.
                landed.wait()
            return flight.changed, job.write(flight.changed)
        finally:
            flight.landed.set()

    try:
        flights = _flights(job.intake.chunks(job.source.photos))
        flights = flights if job.started_empty else map_ahead(look_up, flights, threads)
        for photos, results in map_ahead(write, map(encode, flights), threads):
            job.count(photos, results)
        job.prune()
    except TagrankError as error:
        job.intake.error = error
    return job.finish(lambda: publish(job.state, sample.parts))


def _flights(chunks: Iterable[list[Photo]]) -> Iterator[_Flight]:
    flying: deque[_Flight] = deque()
    for chunk in map(Chunk, chunks):
        while flying and flying[0].landed.is_set():
            flying.popleft()
        digests = {photo.id: photo.digest for photo in chunk.pending}
        sharing = [flight for flight in flying if not flight.digests.keys().isdisjoint(digests)]
        coming = {photo_id: digest for flight in sharing for photo_id, digest in flight.digests.items()}
        flying.append(_Flight(chunk, digests, [flight.landed for flight in sharing], coming))
        yield flying[-1]

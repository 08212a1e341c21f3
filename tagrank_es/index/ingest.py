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
from tagrank_es.elastic.state.absent import AbsentPhotos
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
        self._absent, self._returned = AbsentPhotos(state, definition.token), set[str]()
        self._pruning = Pruning(state, self._absent, options) if options.prune else None
        file_ids = None if source.keep_ids else FileIds(state, options.moved_from)
        self.intake = Intake(state, definition, options, source.feedback, source.on_reject, file_ids)
        self._uploader = Uploader(state, options.pace, definition.muted, not source.keep_ids, source.mark)

    @property
    def given_up(self) -> bool:
        """Whether the cluster has stayed down for all of the job's patience."""
        return isinstance(self.intake.error, UnavailableError)

    def chunks(self) -> Iterator[Chunk]:
        absent = self._absent.read()
        return (Chunk(photos, absent) for photos in self.intake.chunks(self.source.photos))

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
                if photo.former:
                    self._returned.add(photo.id)

    def prune(self, unwritten: int = 0) -> None:
        """Only after the whole input has been read. `unwritten` new photos are yet to be indexed."""
        if self._pruning and not self.intake.error:
            self.counts.pruned = self._pruning.run(self.intake.seen, self.source.watch.rejected, unwritten)

    def finish(self, publish: Callable[[], object]) -> Ingested:
        """The photos that were indexed become searchable even if the input failed, whose error is raised."""
        if isinstance(error := self.intake.error, UnavailableError):
            raise UnavailableError(f"{error}; the ingest stopped early, and can be run again")
        if self._returned:
            self._absent.forget(self._returned)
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
class _Upload:
    """A chunk under way, and the earlier ones that hold some of its ids and may not be written yet."""

    chunk: Chunk
    digests: dict[str, int]
    after: list[Event]
    coming: dict[str, int]  # The digests that those are writing.
    written: Event = field(default_factory=Event)
    changed: list[Pending] = field(default_factory=list)


def ingest(job: IngestJob) -> Ingested:
    """The calling thread reads and encodes, while a chunk is still in its cache. Others do the waiting."""
    sample, threads = LowestHashes(), job.options.pace.workers

    def look_up(upload: _Upload) -> _Upload:
        job.look_up(upload.chunk)
        return upload

    def encode(upload: _Upload) -> _Upload:
        pending = upload.chunk.pending
        changed = [p.digest != upload.coming.get(p.id, p.indexed and p.indexed.digest) for p in pending]
        job.counts.unchanged += changed.count(False)
        if any(changed):
            batch, _, upload.changed = upload.chunk.encode(changed, job.recipe, job.definition.dense)
            sample.add(Sample.of(batch, np.array([photo.digest for photo in upload.changed], np.int64)))
        return upload

    def write(upload: _Upload) -> tuple[list[Pending], list[Written]]:
        try:
            for written in upload.after:  # The last record with an id wins.
                written.wait()
            return upload.changed, job.write(upload.changed)
        finally:
            upload.written.set()

    try:
        uploads = _uploads(job.chunks())
        uploads = uploads if job.started_empty else map_ahead(look_up, uploads, threads)
        for photos, results in map_ahead(write, map(encode, uploads), threads):
            job.count(photos, results)
        job.prune()
    except TagrankError as error:
        job.intake.error = error
    return job.finish(lambda: publish(job.state, sample.parts))


def _uploads(chunks: Iterable[Chunk]) -> Iterator[_Upload]:
    under_way: deque[_Upload] = deque()
    for chunk in chunks:
        while under_way and under_way[0].written.is_set():
            under_way.popleft()
        digests = {photo.id: photo.digest for photo in chunk.pending}
        sharing = [upload for upload in under_way if not upload.digests.keys().isdisjoint(digests)]
        coming = {photo_id: digest for upload in sharing for photo_id, digest in upload.digests.items()}
        under_way.append(_Upload(chunk, digests, [upload.written for upload in sharing], coming))
        yield under_way[-1]

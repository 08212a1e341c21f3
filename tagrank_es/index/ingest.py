"""Adds and updates photos, as a stream."""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from threading import Event
from typing import NamedTuple

from msgspec import Struct

from tagrank_es.batch import stable_hashes
from tagrank_es.chunks import chunks
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.corpus.elastic.definition import Definition
from tagrank_es.corpus.elastic.sample import LowestHashes
from tagrank_es.corpus.elastic.snapshot import publish
from tagrank_es.corpus.elastic.state import State
from tagrank_es.elastic.bulk import Written
from tagrank_es.elastic.errors import UnavailableError
from tagrank_es.errors import RecordError, TagrankError
from tagrank_es.index.options import IngestOptions
from tagrank_es.index.removal import prune
from tagrank_es.index.scan import threads_of, writer
from tagrank_es.index.upload import Uploaded, Uploader
from tagrank_es.index.vectors import VectorGate
from tagrank_es.photo import Photo
from tagrank_es.threads import map_ahead

_PHOTOS_AT_ONCE = 1_000

OnReject = Callable[[str, str], None]  # Takes a photo's id, and why it was not indexed.


class Ingested(Struct):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    repeated: int = 0  # Records that gave way to a nearby, later one with the same id.
    pruned: int = 0


class _Chunk(NamedTuple):
    photos: dict[str, Photo]
    after: list[Event]  # Earlier chunks with one of the same ids must land first.
    landed: Event


class Ingest:
    """One run. If the input fails, the photos read until then are indexed, searchable and counted."""

    def __init__(self, state: State, definition: Definition, recipe: Recipe, options: IngestOptions) -> None:
        cluster, name = state.cluster, state.photos
        cluster.refresh(name)
        empty = not cluster.count(name, {"match_all": {}})
        self._state, self._options, self._threads = state, options, threads_of(options.pace)
        self._uploader = Uploader(
            cluster, name, writer(cluster, name, options.pace), recipe, definition.dense, empty
        )
        self._gate = VectorGate(cluster, name, definition)
        self._counts, self._sample = Ingested(), LowestHashes()
        self._seen = array("q")  # For pruning alone: 8 bytes a photo.
        self._stop: TagrankError | None = None

    def run(self, photos: Iterable[Photo], on_reject: OnReject) -> Ingested:
        try:
            for uploaded in map_ahead(self._upload, self._chunks(photos, on_reject), self._threads):
                self._count(*uploaded, on_reject)
            if self._stop:
                raise self._stop
            if self._options.prune:
                self._counts.pruned = prune(self._state, self._seen, self._options)
        except UnavailableError as error:
            raise UnavailableError(f"{error}; the ingest stopped early, and can be run again") from None
        except TagrankError:
            publish(self._state, self._sample.parts)
            raise
        publish(self._state, self._sample.parts)
        return self._counts

    def _admitted(self, photos: Iterable[Photo], on_reject: OnReject) -> Iterator[Photo]:
        try:
            for photo in photos:
                try:
                    if photo.vectors or photo.vector_model:
                        self._gate.admit(photo)
                except RecordError as error:
                    self._note_seen([photo.id])
                    on_reject(photo.id, str(error))
                else:
                    yield photo
                if self._stop:
                    return
        except TagrankError as error:
            self._stop = error

    def _chunks(self, photos: Iterable[Photo], on_reject: OnReject) -> Iterator[_Chunk]:
        flying: deque[_Chunk] = deque()
        for some in chunks(self._admitted(photos, on_reject), _PHOTOS_AT_ONCE):
            by_id = {photo.id: photo for photo in some}
            self._counts.repeated += len(some) - len(by_id)
            self._note_seen(by_id)
            while flying and flying[0].landed.is_set():
                flying.popleft()
            earlier = [chunk.landed for chunk in flying if not chunk.photos.keys().isdisjoint(by_id)]
            flying.append(_Chunk(by_id, earlier, Event()))
            yield flying[-1]

    def _note_seen(self, ids: Iterable[str]) -> None:
        if self._options.prune:
            self._seen.frombytes(stable_hashes(ids).tobytes())

    def _upload(self, chunk: _Chunk) -> tuple[int, Uploaded]:
        try:
            for landed in chunk.after:
                landed.wait()
            if not isinstance(self._stop, UnavailableError):
                return len(chunk.photos), self._uploader.upload(list(chunk.photos.values()))
        except UnavailableError as error:
            self._stop = error
        finally:
            chunk.landed.set()
        return len(chunk.photos), Uploaded(dict.fromkeys(chunk.photos, Written(503, str(self._stop))), None)

    def _count(self, photos: int, uploaded: Uploaded, on_reject: OnReject) -> None:
        self._counts.unchanged += photos - len(uploaded.results)
        for photo_id, result in uploaded.results.items():
            if result.cause:
                on_reject(photo_id, result.cause)
            elif result.status == 201:
                self._counts.added += 1
            else:
                self._counts.updated += 1
        if uploaded.sample:
            self._sample.add(uploaded.sample)

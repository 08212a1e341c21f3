"""Adds and updates photos, as a stream."""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from tagrank_es.columns.batch import stable_hashes
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.bulk import Written
from tagrank_es.elastic.errors import UnavailableError
from tagrank_es.elastic.state.definition import Definition
from tagrank_es.elastic.state.sample import LowestHashes
from tagrank_es.elastic.state.snapshot import publish
from tagrank_es.elastic.state.store import State
from tagrank_es.errors import RecordError, TagrankError
from tagrank_es.index.options import IngestOptions
from tagrank_es.index.removal import prune
from tagrank_es.index.scan import threads_of, writer
from tagrank_es.index.upload import Chunk
from tagrank_es.index.vectors import VectorGate
from tagrank_es.photo import Photo
from tagrank_es.runtime.parallel import chunks, map_ahead

_PHOTOS_AT_ONCE = 256

OnReject = Callable[[str, str], None]  # Takes a photo's id, and why it was not indexed.


class Ingested(Struct):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    repeated: int = 0  # Records that gave way to a nearby, later one with the same id.
    pruned: int = 0


class Ingest:
    """One run. If the input fails, the photos read until then are indexed, searchable and counted.

    The calling thread reads and encodes, while a chunk is still in its cache. The others do the waiting.
    """

    def __init__(self, state: State, definition: Definition, recipe: Recipe, options: IngestOptions) -> None:
        cluster, name = state.cluster, state.photos
        cluster.refresh(name)
        self._started_empty = not cluster.count(name, {"match_all": {}})
        self._state, self._recipe, self._dense, self._options = state, recipe, definition.dense, options
        self._bulk, self._threads = writer(cluster, name, options.pace), threads_of(options.pace)
        self._gate = VectorGate(cluster, name, definition)
        self._counts, self._sample = Ingested(), LowestHashes()
        self._seen = array("q")  # For pruning alone: 8 bytes a photo.
        self._stop: TagrankError | None = None

    def run(self, photos: Iterable[Photo], on_reject: OnReject) -> Ingested:
        try:
            read = self._chunks(photos, on_reject)
            changed = read if self._started_empty else map_ahead(self._compare, read, self._threads)
            for chunk in map_ahead(self._write, map(self._encode, changed), self._threads):
                self._count(chunk, on_reject)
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

    def _chunks(self, photos: Iterable[Photo], on_reject: OnReject) -> Iterator[Chunk]:
        flying: deque[Chunk] = deque()
        for some in chunks(self._admitted(photos, on_reject), _PHOTOS_AT_ONCE):
            by_id = {photo.id: photo for photo in some}
            self._counts.repeated += len(some) - len(by_id)
            self._note_seen(by_id)
            while flying and flying[0].landed.is_set():
                flying.popleft()
            flying.append(Chunk(list(by_id.values()), flying))
            yield flying[-1]

    def _note_seen(self, ids: Iterable[str]) -> None:
        if self._options.prune:
            self._seen.frombytes(stable_hashes(ids).tobytes())

    def _compare(self, chunk: Chunk) -> Chunk:
        self._while_available(chunk.drop_unchanged, self._state.cluster, self._state.photos)
        return chunk

    def _encode(self, chunk: Chunk) -> Chunk:
        chunk.encode(self._recipe, self._dense)
        return chunk

    def _write(self, chunk: Chunk) -> Chunk:
        try:
            self._while_available(chunk.write, self._bulk)
        finally:
            chunk.landed.set()
        return chunk

    def _while_available(self, request: Callable[..., None], *arguments: object) -> None:
        try:
            if not isinstance(self._stop, UnavailableError):
                request(*arguments)
        except UnavailableError as error:
            self._stop = error

    def _count(self, chunk: Chunk, on_reject: OnReject) -> None:
        self._counts.unchanged += chunk.unchanged
        results = chunk.results or [Written(503, str(self._stop))] * len(chunk.photos)
        for photo, result in zip(chunk.photos, results, strict=True):
            if result.cause:
                on_reject(photo.id, result.cause)
            elif result.status == 201:
                self._counts.added += 1
            else:
                self._counts.updated += 1
        if chunk.sample:
            self._sample.add(chunk.sample)

"""Writes whole photos into an index, and keeps what people have said about the ones that they replace."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.bulk import Written, action
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.documents import INDEXED_FIELDS, Indexed, digests_of, documents_of
from tagrank_es.elastic.schema.rankings import correction_fields, rejected_field
from tagrank_es.elastic.state.absent import AbsentPhoto
from tagrank_es.elastic.state.store import State
from tagrank_es.index.file_ids import fields_for
from tagrank_es.index.options import Pace
from tagrank_es.index.reading import Pending
from tagrank_es.index.scan import writer
from tagrank_es.photo import Photo

_CONFLICT = 409
_MOST_ATTEMPTS = 20
_TAKEN = "another ingest has just given its id to another file; run this one again"


class Encoded(NamedTuple):
    """The changed photos of a chunk, row for row."""

    batch: Batch
    documents: list[Json]
    photos: list[Pending]


class Chunk:
    """Some photos with distinct ids, on their way into the index."""

    def __init__(self, photos: list[Photo], absent: Mapping[str, AbsentPhoto]) -> None:
        self._photos = photos
        digests = digests_of(photos).tolist()
        self.pending = [
            Pending(photo.id, digest, None, former=absent.get(photo.id))
            for photo, digest in zip(photos, digests, strict=True)
        ]

    def look_up(self, state: State) -> None:
        """Find what the index has under these ids."""
        for photo, indexed in zip(self.pending, _indexed(state, self.pending), strict=True):
            photo.indexed = indexed

    def encode(self, changed: Sequence[bool], recipe: Recipe, dense: bool) -> Encoded:
        photos = [photo for photo, wanted in zip(self._photos, changed, strict=True) if wanted]
        pending = [photo for photo, wanted in zip(self.pending, changed, strict=True) if wanted]
        batch = recipe.encode(photos)
        documents = documents_of(photos, batch, np.array([p.digest for p in pending], np.int64), dense)
        for photo, document, write, owner in zip(
            photos, documents, pending, batch.owners.tolist(), strict=True
        ):
            if photo.url and (file := fields_for(photo)):
                document |= file
                write.file = file["file"]["key"]
            write.document, write.owner = msgspec.json.encode(document), owner
        return Encoded(batch, documents, pending)


class Uploader:
    """Thread-safe. Each write applies only to the version that was read, so that no correction is lost."""

    def __init__(
        self, state: State, pace: Pace, muted: Collection[int], guard_files: bool, mark: bool
    ) -> None:
        self._state, self._bulk, self._muted = state, writer(state, pace), muted
        self._guard_files, self._marks = guard_files, {"synced": True} if mark else {}

    def write(self, photos: Sequence[Pending]) -> list[Written]:
        results, waiting = [Written(0)] * len(photos), list(range(len(photos)))
        for _ in range(_MOST_ATTEMPTS):
            now = msgspec.json.encode({"ingested": int(time.time() * 1_000)} | self._marks)
            written = self._bulk.write([self._action(photos[number], now) for number in waiting])
            for number, result in zip(waiting, written, strict=True):
                results[number] = result
            conflicts = [number for number in waiting if results[number].status == _CONFLICT]
            waiting = []
            for number, indexed in zip(
                conflicts, _indexed(self._state, [photos[n] for n in conflicts]), strict=True
            ):
                if self._is_another_file(photos[number], indexed):
                    results[number] = Written(_CONFLICT, _TAKEN)
                else:
                    _follow(photos[number], indexed)
                    waiting.append(number)
            if not waiting:
                break
        return results

    def _is_another_file(self, photo: Pending, indexed: Indexed | None) -> bool:
        ours = (None, photo.file, photo.indexed and photo.indexed.file)
        return bool(self._guard_files and photo.file and indexed and indexed.file not in ours)

    def _action(self, photo: Pending, ingested: bytes) -> bytes:
        indexed, objects = photo.indexed, [photo.document, ingested]
        (labels, labelled), muted = photo.corrections, photo.owner in self._muted
        if labelled:
            objects.append(msgspec.json.encode(correction_fields(labels, labelled)))
        if photo.ranking:
            objects.append(photo.ranking)
        elif labels or muted:
            document = msgspec.json.decode(photo.document)
            rejected = rejected_field(document.get("tags", ()), labels, muted, document["private"])
            objects.append(msgspec.json.encode(rejected))
        body = b"{%b}" % b",".join([json[1:-1] for json in objects])
        return (
            action("index", photo.id, body, indexed.version) if indexed else action("create", photo.id, body)
        )


def _indexed(state: State, photos: Sequence[Pending]) -> list[Indexed | None]:
    hits = state.cluster.get_hits(state.photos, [photo.id for photo in photos], INDEXED_FIELDS)
    return [Indexed.of(hit) if hit else None for hit in hits]


def _follow(photo: Pending, indexed: Indexed | None) -> None:
    """A ranking that was made without the newest corrections is dropped."""
    before, photo.indexed = photo.corrections[0], indexed
    if photo.corrections[0] != before:
        photo.ranking = b""

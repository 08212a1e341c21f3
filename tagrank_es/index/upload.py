"""One chunk of an ingest: what the index already has as it is stays out, and the rest is written."""

import time
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import repeat
from threading import Event

import msgspec
import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.bulk import Bulk, Written, action
from tagrank_es.elastic.client import Cluster
from tagrank_es.elastic.schema.documents import documents_of
from tagrank_es.elastic.state.counts import CHECKSUM_LIMIT
from tagrank_es.elastic.state.sample import Sample
from tagrank_es.photo import Photo

_CANONICAL = msgspec.msgpack.Encoder(order="deterministic", enc_hook=np.ndarray.tobytes)


class Chunk:
    """Some photos with distinct ids, on their way into the index."""

    def __init__(self, photos: list[Photo], flying: Iterable["Chunk"]) -> None:
        """`flying` are the earlier chunks that may not have landed yet, oldest first."""
        self.photos, self.landed = photos, Event()
        self._digests = dict(zip((photo.id for photo in photos), digests_of(photos).tolist(), strict=True))
        sharing = [chunk for chunk in flying if not chunk._digests.keys().isdisjoint(self._digests)]
        self._after = [chunk.landed for chunk in sharing]
        self._coming = {photo_id: digest for chunk in sharing for photo_id, digest in chunk._digests.items()}
        self._actions: list[bytes] = []
        self.sample: Sample | None = None  # The same photos, which spares the statistics reading them back.
        self.results: list[Written] = []  # For each of `photos`.

    @property
    def unchanged(self) -> int:
        return len(self._digests) - len(self.photos)

    def drop_unchanged(self, cluster: Cluster, name: str) -> None:
        found = zip(self._digests, cluster.get_many(name, list(self._digests), ["digest"]), strict=True)
        stored = {photo_id: document["digest"] for photo_id, document in found if document} | self._coming
        self.photos = [photo for photo in self.photos if stored.get(photo.id) != self._digests[photo.id]]

    def encode(self, recipe: Recipe, dense: bool) -> None:
        if self.photos:
            batch = recipe.encode(self.photos)
            digests = np.array([self._digests[photo_id] for photo_id in batch.ids], np.int64)
            self._actions = index_actions(self.photos, batch, digests, dense)
            self.sample = Sample.of(batch, digests)

    def write(self, bulk: Bulk) -> None:
        for landed in self._after:  # The last record with an id wins.
            landed.wait()
        self.results = bulk.write(self._actions)


def index_actions(photos: Sequence[Photo], batch: Batch, digests: Ints, dense: bool) -> list[bytes]:
    documents, now = documents_of(photos, batch, dense), int(time.time() * 1_000)
    for document, digest in zip(documents, digests.tolist(), strict=True):
        document["digest"], document["checksum"], document["ingested"] = digest, digest % CHECKSUM_LIMIT, now
    return list(map(action, repeat("index"), batch.ids, map(msgspec.json.encode, documents)))


def digests_of(photos: Sequence[Photo]) -> Ints:
    """63 bits that change when a record does. An index has one recipe, so its document then changes too."""
    records = (msgspec.structs.replace(photo, file=None) if photo.file else photo for photo in photos)
    digests = b"".join([sha256(_CANONICAL.encode(record)).digest()[:8] for record in records])
    return (np.frombuffer(digests, ">u8") >> np.uint64(1)).astype(np.int64)

"""Writes one chunk of photos, leaving out those that the index already has as they are."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import repeat
from typing import NamedTuple

import msgspec
import numpy as np

from tagrank_es.arrays import Ints
from tagrank_es.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.corpus.elastic.census import CHECKSUM_LIMIT
from tagrank_es.corpus.elastic.documents import documents_of
from tagrank_es.corpus.elastic.sample import Sample
from tagrank_es.elastic.bulk import Bulk, Written, action
from tagrank_es.elastic.client import Cluster
from tagrank_es.photo import Photo

_CANONICAL = msgspec.msgpack.Encoder(order="deterministic", enc_hook=np.ndarray.tobytes)


class Uploaded(NamedTuple):
    results: dict[str, Written]  # By id, for the photos that were sent.
    sample: Sample | None  # The same photos, which spares the statistics reading them back.


@dataclass(frozen=True)
class Uploader:
    cluster: Cluster
    name: str
    bulk: Bulk
    recipe: Recipe
    dense: bool
    started_empty: bool

    def upload(self, photos: Sequence[Photo]) -> Uploaded:
        digests = digests_of(photos)
        if not self.started_empty:
            stored = self.cluster.get_many(self.name, [photo.id for photo in photos], ["digest"])
            changed = np.flatnonzero(
                digests != [document["digest"] if document else -1 for document in stored]
            )
            photos, digests = [photos[row] for row in changed.tolist()], digests[changed]
        if not photos:
            return Uploaded({}, None)
        batch = self.recipe.encode(photos)
        results = self.bulk.write(index_actions(photos, batch, digests, self.dense))
        return Uploaded(dict(zip(batch.ids, results, strict=True)), Sample.of(batch, digests))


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

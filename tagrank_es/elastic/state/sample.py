"""The sample in the statistics: reading it from the photos, and packing it into bytes."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import HASH_LIMIT, Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.paging import live_pages
from tagrank_es.elastic.schema.documents import voter_fields, voters_of
from tagrank_es.elastic.schema.filters import PUBLIC, public_among
from tagrank_es.elastic.schema.numbers import as_steps, from_steps
from tagrank_es.engines.statistics import SAMPLE_SIZE, SAMPLED
from tagrank_es.runtime.parallel import map_ahead

SAMPLE_FIELDS = ["digest", "spellings", "location", "taken", *voter_fields(SAMPLED)]
_KEYS_AT_ONCE = 10_000
_DOCUMENTS_AT_ONCE = 1_000


class Sample(NamedTuple):
    batch: Batch  # With just what methods may use of a sample.
    digests: Ints  # Of the documents, so that the next snapshot need not read them again.

    @classmethod
    def of(cls, batch: Batch, digests: Ints) -> "Sample":
        bare = replace(
            Batch.bare(batch.hashes, batch.owners),
            private=batch.private,
            spellings=batch.spellings,
            concepts={modality: rows for modality, rows in batch.concepts.items() if modality in SAMPLED},
            vectors={modality: rows for modality, rows in batch.vectors.items() if modality in SAMPLED},
            coordinates=batch.coordinates,
            days=batch.days,
        )
        return cls(bare, digests)

    @classmethod
    def read(cls, documents: Sequence[Json]) -> "Sample":
        """From their `SAMPLE_FIELDS`."""
        digests = np.array([document["digest"] for document in documents], np.int64)
        return cls.of(voters_of(documents, SAMPLED), digests)

    @classmethod
    def stack(cls, parts: list["Sample"]) -> "Sample":
        digests = np.concatenate([np.zeros(0, np.int64), *(part.digests for part in parts)])
        return cls(Batch.stack(part.batch for part in parts), digests)

    def take(self, rows: Ints) -> "Sample":
        return Sample(self.batch.take(rows), self.digests[rows])

    def pack(self) -> bytes:
        batch, stream = self.batch, BytesIO()
        arrays: dict[str, Any] = {"hashes": batch.hashes, "owners": batch.owners, "digests": self.digests}
        for name, rows in [("tags", batch.spellings), *batch.concepts.items()]:
            names = np.frombuffer(msgspec.json.encode(rows.names), np.uint8)
            columns = {"starts": rows.starts, "ids": rows.ids, "weights": rows.weights, "names": names}
            arrays |= {f"{name}.{column}": array for column, array in columns.items()}
        arrays |= {f"{modality}.vectors": as_steps(rows) for modality, rows in batch.vectors.items()}
        arrays |= {"coordinates": batch.coordinates, "days": batch.days}
        np.savez(stream, **arrays)
        return stream.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> "Sample":
        arrays = np.load(BytesIO(packed), allow_pickle=False)

        def rows(name: str) -> SparseRows:
            starts, ids, weights, names = (
                arrays[f"{name}.{c}"] for c in ("starts", "ids", "weights", "names")
            )
            return SparseRows(starts, ids, weights, msgspec.json.decode(names.tobytes()))

        batch = replace(
            Batch.bare(arrays["hashes"], arrays["owners"]),
            spellings=rows("tags"),
            concepts={modality: rows(modality) for modality in SAMPLED if f"{modality}.ids" in arrays},
            vectors={m: from_steps(arrays[f"{m}.vectors"]) for m in SAMPLED if f"{m}.vectors" in arrays},
            coordinates=arrays["coordinates"],
            days=arrays["days"],
        )
        return cls(batch, arrays["digests"])


class LowestHashes:
    """Keeps, of a stream of photos, at least those that can be in the sample."""

    def __init__(self) -> None:
        self.parts: list[Sample] = []
        self._highest, self._size = HASH_LIMIT - 1, 0

    def add(self, photos: Sample) -> None:
        rows = np.flatnonzero((photos.batch.hashes <= self._highest) & ~photos.batch.private)
        if len(rows):
            self.parts.append(photos if len(rows) == len(photos.digests) else photos.take(rows))
            self._size += len(rows)
        if self._size > 2 * SAMPLE_SIZE:
            kept = Sample.stack(self.parts)
            self.parts = [kept.take(np.argsort(kept.batch.hashes)[:SAMPLE_SIZE])]
            self._highest, self._size = int(self.parts[0].batch.hashes[-1]), SAMPLE_SIZE


def gather_sample(cluster: Cluster, index: str, known: Sequence[Sample]) -> Sample:
    """The index's sample. Only the photos that are not among the `known` ones, unchanged, are read."""
    hashes, digests = _lowest_hashes(cluster, index)
    parts = [part.take(np.flatnonzero(np.isin(part.digests, digests))) for part in known]
    missing = hashes[~np.isin(digests, np.concatenate([digests[:0], *(part.digests for part in parts)]))]
    pieces = [missing[at : at + _DOCUMENTS_AT_ONCE] for at in range(0, len(missing), _DOCUMENTS_AT_ONCE)]
    parts += map_ahead(lambda piece: _read(cluster, index, piece), pieces, 2)
    sample = Sample.stack(parts)
    return sample.take(np.unique(sample.batch.hashes, return_index=True)[1])


def _lowest_hashes(cluster: Cluster, index: str) -> tuple[Ints, Ints]:
    body = {"query": PUBLIC, "sort": ["hash", "digest"], "stored_fields": "_none_", "size": _KEYS_AT_ONCE}
    keys: list[int] = []
    for hits in live_pages(cluster, index, body):
        keys += chain.from_iterable(hit["sort"] for hit in hits)
        if len(keys) >= 2 * SAMPLE_SIZE:
            break
    hashes, digests = np.array(keys[: 2 * SAMPLE_SIZE], np.int64).reshape(-1, 2).T
    return hashes, digests


def _read(cluster: Cluster, index: str, hashes: Ints) -> Sample:
    body = {"query": public_among(hashes.tolist()), "size": len(hashes), "_source": SAMPLE_FIELDS}
    return Sample.read([hit["_source"] for hit in hits_of(cluster.search(index, body))])

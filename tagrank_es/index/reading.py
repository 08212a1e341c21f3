"""Indexed photos as batches, with what it takes to write their rankings back safely."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.elastic.bulk import version_of
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.documents import batch_fields, batch_of
from tagrank_es.elastic.state.store import State
from tagrank_es.index.options import Slice
from tagrank_es.index.scan import scan, within
from tagrank_es.photo import Modality
from tagrank_es.runtime.parallel import map_ahead

_PHOTOS_A_RANGE = 10_000


class Stored(NamedTuple):
    batch: Batch
    versions: Ints  # A row a photo: its sequence number, primary term and digest.

    @classmethod
    def stack(cls, parts: Iterable["Stored"]) -> "Stored":
        """The parts may come as a stream, and are not kept."""
        versions: list[Ints] = [np.zeros((0, 3), np.int64)]

        def batches() -> Iterator[Batch]:
            for part in parts:
                versions.append(part.versions)
                yield part.batch

        return cls(Batch.stack(batches()), np.concatenate(versions))

    def pieces(self, rows: Ints, size: int) -> Iterator["Stored"]:
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            yield Stored(self.batch.take(some), self.versions[some])


def read_pages(state: State, query: Json, modalities: Collection[Modality], size: int) -> Iterator[Stored]:
    for hits in scan(
        state.cluster, state.photos, query, _source=["digest", *batch_fields(modalities)], size=size
    ):
        batch = batch_of([hit["_id"] for hit in hits], [hit["_source"] for hit in hits], modalities)
        yield Stored(
            batch, np.array([(*version_of(hit), hit["_source"]["digest"]) for hit in hits], np.int64)
        )


def read_all(state: State, photos: int, modalities: Collection[Modality], threads: int) -> Stored:
    """The whole index, of about so many photos, several ranges at a time."""

    def read(part: Slice) -> Stored:
        return Stored.stack(read_pages(state, within(part), modalities, 1_000))

    count = photos // _PHOTOS_A_RANGE + 1
    return Stored.stack(map_ahead(read, (Slice(number + 1, count) for number in range(count)), threads))


def read_hashes(state: State, query: Json) -> Ints:
    pages = scan(
        state.cluster, state.photos, query, stored_fields="_none_", seq_no_primary_term=False, size=10_000
    )
    return np.array([hit["sort"][0] for hits in pages for hit in hits], np.int64)

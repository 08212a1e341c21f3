"""Reads indexed photos as batches: whole, to rank them, or just what they need to vote."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Protocol

from msgspec import Struct

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import HASH_LIMIT, Batch
from tagrank_es.concepts.cells import REGION_PREFIX
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.documents import (
    INDEXED_FIELDS,
    Indexed,
    batch_fields,
    batch_of,
    voter_fields,
    voters_of,
)
from tagrank_es.elastic.schema.filters import PUBLIC, all_of, among, any_of, hashes_from, having, none_of
from tagrank_es.elastic.schema.rankings import Labels
from tagrank_es.elastic.state.absent import AbsentPhoto
from tagrank_es.elastic.state.store import State
from tagrank_es.index.parts import PHOTOS_A_PART
from tagrank_es.index.scan import scan
from tagrank_es.methods.context import LOCAL
from tagrank_es.photo import Modality
from tagrank_es.runtime.parallel import chunks

NO_REGION = ""  # That of photos whose records brought `place` concepts of their own.
_PAGE = 1_000

# By modality and whether it is a vector, the hash that ends its pool.
Pools = dict[tuple[Modality, bool], int]


class Pending(Struct, gc=False):
    """One photo that a job is about to write."""

    id: str
    digest: int
    indexed: Indexed | None  # What the index has under its id.
    document: bytes = b""  # Its JSON, where it is to be replaced whole.
    owner: int = 0
    file: str | None = None  # The key of the image file that it is named after.
    ranking: bytes = b""  # The JSON of further fields.
    former: AbsentPhoto | None = None  # The corrections that it had when it was last in the index.

    @property
    def corrections(self) -> tuple[Labels, int | None]:
        """Its labels, and when they last changed."""
        if self.indexed and self.indexed.labelled:
            return self.indexed.labels, self.indexed.labelled
        return (self.former.labels, self.former.time) if self.former else ({}, None)


class Block(NamedTuple):
    """Photos to rank, row for row as a batch and as writes."""

    batch: Batch
    photos: list[Pending]

    @classmethod
    def stack(cls, parts: Iterable["Block"]) -> "Block":
        parts = list(parts)
        return cls(Batch.stack(part.batch for part in parts), [p for part in parts for p in part.photos])

    def take(self, rows: Ints) -> "Block":
        return Block(self.batch.take(rows), [self.photos[row] for row in rows.tolist()])


class VoterSource(Protocol):
    """Where the public photos are loaded from. None in place of regions stands for all of them."""

    def count_near(self, regions: Collection[str] | None) -> int: ...

    def near(self, regions: Collection[str] | None) -> Iterator[Batch]:
        """The photos of these regions, with their `place` and `event` concepts."""

    def pooled(self, pools: Pools) -> Iterator[Batch]:
        """At least the photos of these pools, with those modalities."""


class IndexedVoters:
    """The public photos of an index."""

    def __init__(self, state: State) -> None:
        self._state = state

    def count_near(self, regions: Collection[str] | None) -> int:
        return self._state.cluster.count(self._state.photos, _in_regions(regions))

    def near(self, regions: Collection[str] | None) -> Iterator[Batch]:
        return self._read(_in_regions(regions), LOCAL)

    def pooled(self, pools: Pools) -> Iterator[Batch]:
        each = [all_of(having(*form), hashes_from(0, end)) for form, end in pools.items()]
        query = all_of(hashes_from(0, max(pools.values(), default=HASH_LIMIT)), any_of(*each))
        return self._read(query, {modality for modality, _ in pools})

    def _read(self, query: Json, modalities: Collection[Modality]) -> Iterator[Batch]:
        body = {"_source": voter_fields(modalities), "seq_no_primary_term": False}
        for hits in scan(self._state, all_of(PUBLIC, query), **body):
            yield voters_of([hit["_source"] for hit in hits], modalities)


def read_blocks(state: State, query: Json, modalities: Collection[Modality]) -> Iterator[Block]:
    """The photos that match, a bounded number at a time."""
    pages = scan(state, query, _source=block_fields(modalities), size=_PAGE)
    blocks = (block_of(hits, modalities) for hits in pages)
    return map(Block.stack, chunks(blocks, max(PHOTOS_A_PART // _PAGE, 1)))


def block_fields(modalities: Collection[Modality]) -> list[str]:
    return list(dict.fromkeys(chain(INDEXED_FIELDS, batch_fields(modalities))))


def block_of(hits: list[Json], modalities: Collection[Modality]) -> Block:
    """From hits with the `block_fields`."""
    photos = [Pending(hit["_id"], hit["_source"]["digest"], Indexed.of(hit)) for hit in hits]
    return Block(batch_of([p.id for p in photos], [hit["_source"] for hit in hits], modalities), photos)


def regions_of(batch: Batch) -> list[str]:
    """Each photo's region, or NO_REGION."""
    regions = [NO_REGION] * len(batch)
    if (cells := batch.concepts.get("place")) is not None:
        largest = cells.where(cells.each(lambda name: name.startswith(REGION_PREFIX), bool))
        for row, name in zip(largest.rows.tolist(), largest.entry_names(), strict=True):
            regions[row] = name
    return regions


def _in_regions(regions: Collection[str] | None) -> Json:
    if regions is None:
        return any_of(*(having(modality, as_vector) for modality in LOCAL for as_vector in (False, True)))
    query = among("terms.place", sorted(regions))
    if NO_REGION in regions:
        elsewhere = none_of({"prefix": {"terms.place": REGION_PREFIX}})
        return any_of(query, all_of(having("event", as_vector=False), elsewhere))
    return query

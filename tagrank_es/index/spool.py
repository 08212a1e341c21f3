"""A temporary file for the photos that `ingest --rank` cannot rank until it has read them all."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypedDict

import msgspec
import numpy as np

from tagrank_es.columns.arrays import Ints, places_in
from tagrank_es.columns.batch import HASH_LIMIT, Batch
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.documents import batch_fields, batch_of, voter_fields, voters_of
from tagrank_es.elastic.state.counts import Totals
from tagrank_es.elastic.state.sample import SAMPLE_FIELDS, Sample
from tagrank_es.engines.statistics import SAMPLE_SIZE
from tagrank_es.errors import InputError
from tagrank_es.index.parts import PHOTOS_A_PART
from tagrank_es.index.reading import Block, Pending, Pools, VoterSource, regions_of
from tagrank_es.index.upload import Encoded
from tagrank_es.methods.context import LOCAL
from tagrank_es.photo import Modality
from tagrank_es.runtime.parallel import chunks

_ROWS_AT_ONCE = 1_000
_REGIONS_AN_AREA = 6  # Along each axis.
_PENDING = msgspec.msgpack.Decoder(Pending)
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA page_size = 32768;
    CREATE TABLE photos (hash INTEGER UNIQUE, area TEXT, region TEXT, private INTEGER, photo BLOB);
"""


class Spool:
    """Holds each id once, in its last version, and keeps `totals` of what it holds."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self.totals = database, Totals()

    def add(self, encoded: Encoded) -> None:
        batch, documents, photos = encoded
        self.totals.add(documents)
        votes = ~batch.private & np.any([batch.has_concepts(m) | batch.has_vector(m) for m in LOCAL], axis=0)
        columns = (batch.hashes.tolist(), regions_of(batch), votes.tolist(), batch.private.tolist(), photos)
        rows = (
            (photo_hash, _area(region), region if local else None, private, msgspec.msgpack.encode(photo))
            for photo_hash, region, local, private, photo in zip(*columns, strict=True)
        )
        self._database.executemany("INSERT INTO photos VALUES (?, ?, ?, ?, ?)", rows)

    def remove(self, hashes: Ints) -> int:
        """How many of them it held."""
        among = f"hash IN ({','.join(map(str, hashes.tolist()))})"
        if held := [d for some in self._documents(Totals.FIELDS, among) for d in some]:
            self.totals.add(held, -1)
            self._database.execute(f"DELETE FROM photos WHERE {among}")
        return len(held)

    def close_input(self) -> None:
        self._database.execute("CREATE INDEX by_area ON photos (area, hash)")
        self._database.execute("CREATE INDEX by_region ON photos (region) WHERE region IS NOT NULL")

    def hashes(self) -> Ints:
        rows = self._database.execute("SELECT hash FROM photos ORDER BY hash")
        return np.fromiter((photo_hash for (photo_hash,) in rows), np.int64)

    def sample(self) -> Sample:
        lowest = f"NOT private ORDER BY hash LIMIT {SAMPLE_SIZE}"
        return Sample.stack(list(map(Sample.read, self._documents(SAMPLE_FIELDS, lowest))))

    def blocks(self, modalities: Collection[Modality]) -> Iterator[Block]:
        """All the photos, with those of one area together."""
        decode = _decoder(tuple(batch_fields(modalities))).decode
        parts = (
            Block(batch_of([p.id for p in some], [decode(p.document) for p in some], modalities), some)
            for some in self._photos("1 ORDER BY area, hash")
        )
        return map(Block.stack, chunks(parts, max(PHOTOS_A_PART // _ROWS_AT_ONCE, 1)))

    def count_near(self, regions: Collection[str] | None) -> int:
        condition, values = _in_regions(regions)
        return self._database.execute(f"SELECT count(*) FROM photos WHERE {condition}", values).fetchone()[0]

    def near(self, regions: Collection[str] | None) -> Iterator[Batch]:
        return (
            voters_of(some, LOCAL) for some in self._documents(voter_fields(LOCAL), *_in_regions(regions))
        )

    def pooled(self, pools: Pools) -> Iterator[Batch]:
        modalities = {modality for modality, _ in pools}
        lowest = f"NOT private AND hash <= {min(max(pools.values()), HASH_LIMIT) - 1}"
        for some in self._documents(voter_fields(modalities), lowest):
            batch = voters_of(some, modalities)
            pooled = [
                (batch.has_vector if as_vector else batch.has_concepts)(modality) & (batch.hashes <= end - 1)
                for (modality, as_vector), end in pools.items()
            ]
            yield batch.take(np.flatnonzero(np.any(pooled, axis=0)))

    def _photos(self, condition: str, values: tuple[str, ...] = ()) -> Iterator[list[Pending]]:
        rows = self._database.execute(f"SELECT photo FROM photos WHERE {condition}", values)
        while some := rows.fetchmany(_ROWS_AT_ONCE):
            yield [_PENDING.decode(photo) for (photo,) in some]

    def _documents(self, fields: Iterable[str], *condition: Any) -> Iterator[list[Json]]:
        decode = _decoder(tuple(sorted(fields))).decode
        return ([decode(photo.document) for photo in some] for some in self._photos(*condition))


class SpooledOver:
    """The voters of an index as they will be once a spool's photos, which have these `hashes`, are in it."""

    def __init__(self, spool: Spool, hashes: Ints, index: VoterSource) -> None:
        self._spool, self._hashes, self._index = spool, hashes, index

    def count_near(self, regions: Collection[str] | None) -> int:
        return self._spool.count_near(regions) + self._index.count_near(regions)

    def near(self, regions: Collection[str] | None) -> Iterator[Batch]:
        yield from self._spool.near(regions)
        yield from map(self._not_replaced, self._index.near(regions))

    def pooled(self, pools: Pools) -> Iterator[Batch]:
        yield from self._spool.pooled(pools)
        yield from map(self._not_replaced, self._index.pooled(pools))

    def _not_replaced(self, batch: Batch) -> Batch:
        return batch.take(np.flatnonzero(places_in(self._hashes, batch.hashes) < 0))


@contextmanager
def open_spool() -> Iterator[Spool]:
    """SQLite makes the file only once it outgrows memory, and no kill can leave it behind."""
    database = sqlite3.connect("", check_same_thread=False)
    try:
        database.executescript(_SCHEMA)
        yield Spool(database)
    except sqlite3.OperationalError as error:
        raise InputError(f"cannot keep the photos in a temporary file: {error}; set TMPDIR") from None
    finally:
        database.close()


def _in_regions(regions: Collection[str] | None) -> tuple[str, tuple[str, ...]]:
    if regions is None:
        return "region IS NOT NULL", ()
    return "region IN (SELECT value FROM json_each(?))", (msgspec.json.encode(list(regions)).decode(),)


@lru_cache(maxsize=1 << 16)
def _area(region: str) -> str:
    """A name that sorts the regions of a larger cube together."""
    cube = [int(n) // _REGIONS_AN_AREA for n in region.split(":")[1:] if n.removeprefix("-").isdecimal()]
    return f"{cube} {region}"


@lru_cache
def _decoder(fields: tuple[str, ...]) -> msgspec.json.Decoder[Json]:
    """Decodes just these fields, which may be nested, as Elasticsearch filters `_source`."""

    def shape(paths: Iterable[str]) -> Any:
        inner: dict[str, list[str]] = {}
        for outer, _, rest in (path.partition(".") for path in paths):
            inner.setdefault(outer, []).append(rest)
        types = {name: shape(rests) if all(rests) else Any for name, rests in inner.items()}
        return TypedDict("Fields", types, total=False)  # type: ignore[operator]

    return msgspec.json.Decoder(shape(fields))

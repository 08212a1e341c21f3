"""The hidden index in which `sync` notes each document that it has seen, and how far it has read.

Both are in one index so that they can only be lost together, after which everything is read again.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import sha256

import msgspec
from msgspec import Struct

from tagrank_es import mappings
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.errors import MissingIndexError, UnsuitableIndexError
from tagrank_es.elastic.paging import live_pages
from tagrank_es.elastic.schema.filters import all_of, among, none_of

RETIRED = "retired"  # In place of a shard's key, for a photo that its document no longer gives.
_PROGRESS = "progress"
_MAPPING = {
    "dynamic": False,
    "_meta": {"tagrank_sync": 1},
    "properties": {
        "key": {"type": "keyword"},
        "shard": {"type": "keyword"},
        "seq_no": {"type": "long"},
        "photo": {"type": "keyword"},
        "pending": {"type": "boolean"},
    },
}


class Entry(Struct, gc=False):
    """One document of the source."""

    shard: str
    id: str
    seq_no: int  # Of the last version that we read or wrote.
    photo: str | None  # The id of its photo. None if the document cannot be read.
    digest: int = 0  # Of the record that it gave.
    private: bool = False
    pending: bool = False  # Whether its photo or its fields may still have to be written.
    overtaken: bool = False  # Whether a write lost to a change that left the record as it was.
    key: str = ""

    def __post_init__(self) -> None:
        self.key = self.key or key_of(self.shard, self.id)


class Progress(Struct):
    cursors: dict[str, int] = {}  # For each shard's key, the sequence number up to which all is done.
    finished: bool = False  # Whether the last pass left nothing to do.
    swept: bool = False  # Whether all the photos have been held against the ledger once.
    withdrawals: int = 0  # How many photos have been changed or removed, each of which may take a tag away,
    reviewed: int = 0  # and how many had been when other photos were last cleared of such tags.
    deleted: int = 0
    # For each generation of the statistics, when its newest photo came, and `deleted` at that time.
    generations: dict[int, tuple[int, int]] = {}


def key_of(shard: str, document_id: str) -> str:
    return sha256(f"{shard} {document_id}".encode()).hexdigest()[:24]


class Ledger:
    """For one pass."""

    def __init__(self, cluster: Cluster, photos: str) -> None:
        self._cluster, self.index = cluster, f"{photos}-v1-sync"
        # If the ledger is deleted in mid-run, writes to its alias fail, and do not make a part of one.
        self._alias = f"{self.index}-ledger"
        self._bulk = Bulk(cluster, self._alias, require_alias="true")
        self._saved, self._unrefreshed = b"", True

    def open(self) -> Progress:
        """Makes the index if it is missing."""
        try:
            (document,) = self._cluster.get_many(self._alias, [_PROGRESS], Progress.__struct_fields__)
        except MissingIndexError:
            self._create()
            document = None
        progress = msgspec.convert(document or {}, Progress, str_keys=True)
        self._saved = msgspec.json.encode(progress)
        return progress

    def save(self, progress: Progress) -> None:
        if (encoded := msgspec.json.encode(progress)) != self._saved:
            self._bulk.write_all([action("index", _PROGRESS, encoded)])
            self._saved = encoded

    def get(self, shard: str, ids: Sequence[str]) -> list[Entry | None]:
        keys = [key_of(shard, document_id) for document_id in ids]
        return msgspec.convert(self._cluster.get_many(self._alias, keys, ["*"]), list[Entry | None])

    def put(self, entries: Iterable[Entry]) -> None:
        self._write([action("index", entry.key, msgspec.json.encode(entry)) for entry in entries])

    def remove(self, entries: Iterable[Entry]) -> None:
        self._write([action("delete", entry.key) for entry in entries])

    def of_photos(self, ids: Collection[str], shards: Collection[str]) -> list[Entry]:
        return [
            entry
            for page in self.pages(all_of(among("photo", ids), among("shard", shards)))
            for entry in page
        ]

    def outside(self, shards: Collection[str]) -> Iterator[list[Entry]]:
        return self.pages(all_of({"exists": {"field": "shard"}}, none_of(among("shard", shards))))

    def pages(self, query: Json) -> Iterator[list[Entry]]:
        """The entries that match. They may be changed while this goes on."""
        self._refresh()
        for hits in live_pages(self._cluster, self._alias, {"query": query, "sort": ["key"]}):
            yield msgspec.convert([hit["_source"] for hit in hits], list[Entry])

    def search(self, body: Json) -> Json:
        self._refresh()
        return self._cluster.search(self._alias, {"track_total_hits": False} | body)

    def _refresh(self) -> None:
        if self._unrefreshed:
            self._unrefreshed = False
            self._cluster.refresh(self._alias)

    def _write(self, actions: list[bytes]) -> None:
        self._bulk.write_all(actions)
        self._unrefreshed = self._unrefreshed or bool(actions)

    def _create(self) -> None:
        settings = mappings.load("state")["settings"]
        self._cluster.create(
            self.index, {"settings": settings, "mappings": _MAPPING, "aliases": {self._alias: {}}}
        )
        try:
            self._cluster.request("GET", [self._alias, "_mapping"])
        except MissingIndexError:
            raise UnsuitableIndexError(
                f"an index named {self.index!r} is in the way; choose another name"
            ) from None

"""The small hidden index beside the photos, which holds the statistics and the ranking settings."""

from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct, json

from tagrank_es import mappings
from tagrank_es.elastic.bulk import Bulk, Version, action, version_of
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.errors import ClusterError, MissingIndexError, UnavailableError, UnsuitableIndexError

_PART_BYTES = 48 << 10
_PARTS_AT_ONCE = 256
_MOST_HITS = 10_000


class Blob(Struct, frozen=True):
    """Bytes too many for one document."""

    name: str
    parts: int

    def ids(self) -> list[str]:
        return [f"{self.name}.{part}" for part in range(self.parts)]


class LostBlobError(UnavailableError):
    """A newer generation has taken its place."""


@dataclass(frozen=True)
class State:
    cluster: Cluster
    photos: str  # The name of the index that it belongs to.

    @property
    def index(self) -> str:
        return f"{self.photos}-v{mappings.FORMAT}-state"

    def ensure(self) -> None:
        """Call before writing, or Elasticsearch would make the index with a mapping of its own."""
        try:
            found = self.cluster.request("GET", [self.index, "_mapping"])
        except MissingIndexError:
            self.cluster.create(self.index, mappings.load("state"))
            return
        if "tagrank_state" not in found.get(self.index, {}).get("mappings", {}).get("_meta", {}):
            raise UnsuitableIndexError(f"an index named {self.index!r} is in the way; choose another name")

    def get(self, name: str) -> tuple[Json | None, Version | None]:
        try:
            found = self.cluster.request("GET", [self.index, "_doc", name])
        except ClusterError as error:
            if error.status == 404:
                return None, None
            raise
        return found["_source"], version_of(found)

    def swap(self, name: str, document: object, replaced: Version | None) -> bool:
        """False, with nothing written, if another process has written it since `replaced` was read."""
        write = action("index" if replaced else "create", name, json.encode(document), replaced)
        return bool(Bulk(self.cluster, self.index).write_all([write]))

    def put_blob(self, name: str, data: bytes, generation: int | None = None) -> Blob:
        starts = range(0, len(data), _PART_BYTES)
        blob = Blob(name, len(starts))
        writes = [
            action("index", part, json.encode({"part_of": generation, "data": data[at : at + _PART_BYTES]}))
            for part, at in zip(blob.ids(), starts, strict=True)
        ]
        Bulk(self.cluster, self.index).write_all(writes)
        return blob

    def get_blob(self, blob: Blob) -> bytes:
        return b"".join(self._parts(blob.ids()))

    def purge(self, generation: int, kept: list[Blob]) -> None:
        """Delete the other blobs up to this generation, also those that a killed run left."""
        wanted = {"ids": {"values": [part for blob in kept for part in blob.ids()]}}
        query = {"bool": {"filter": {"range": {"part_of": {"lte": generation}}}, "must_not": wanted}}
        while True:
            self.cluster.refresh(self.index)
            hits = hits_of(
                self.cluster.search(self.index, {"query": query, "size": _MOST_HITS, "_source": False})
            )
            if not hits:
                return
            Bulk(self.cluster, self.index).write_all([action("delete", hit["_id"]) for hit in hits])

    def _parts(self, ids: list[str]) -> Iterator[bytes]:
        for start in range(0, len(ids), _PARTS_AT_ONCE):
            for part in self.cluster.get_many(self.index, ids[start : start + _PARTS_AT_ONCE], ["data"]):
                if part is None:
                    raise LostBlobError(f"a part of {self.index!r} is missing; run 'tagrank ingest' again")
                yield b64decode(part["data"])

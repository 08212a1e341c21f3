"""The small hidden index beside the photos, for what is worked out from them and for jobs' leases."""

from base64 import b64decode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec import Struct, json

from tagrank_es import mappings
from tagrank_es.elastic.bulk import Bulk, Version, action, version_of
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.errors import ClusterError, MissingIndexError, UnavailableError, UnsuitableIndexError
from tagrank_es.elastic.paging import frozen_pages
from tagrank_es.runtime.parallel import chunks

_PART_BYTES = 48 << 10
_PARTS_AT_ONCE = 256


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
        return f"{self.photos}-v1-state"

    def ensure(self) -> None:
        """Make the index if it is missing, before a write does so with a mapping of the server's own."""
        try:
            found = self.cluster.request("GET", [self.index, "_mapping"])
        except MissingIndexError:
            self.cluster.create(self.index, mappings.load("state"))
            return
        if "tagrank_state" not in found.get(self.index, {}).get("mappings", {}).get("_meta", {}):
            raise UnsuitableIndexError(f"an index named {self.index!r} is in the way; choose another name")

    def get(self, name: str) -> tuple[Json | None, Version | None]:
        """The document of this name and its version, or None twice."""
        found = self._hit(name)
        return (found["_source"], version_of(found)) if found else (None, None)

    def version(self, name: str) -> Version | None:
        """That of a document, without reading it."""
        found = self._hit(name, _source="false")
        return version_of(found) if found else None

    def change(self, name: str, change: Callable[[Json | None], object | None]) -> bool:
        """Replace a document by what `change` makes of it, or return False if that is None."""
        while True:
            document, version = self.get(name)
            if (new := change(document)) is None or self.swap(name, new, version):
                return new is not None

    def swap(self, name: str, document: object, replaced: Version | None) -> bool:
        """False, with nothing written, if another process has written it since `replaced` was read."""
        if replaced is None:
            self.ensure()
        write = action("index" if replaced else "create", name, json.encode(document), replaced)
        return bool(Bulk(self.cluster, self.index).write_all([write]))

    def put_blob(self, name: str, data: bytes, generation: int | None = None) -> Blob:
        starts = range(0, len(data), _PART_BYTES)
        blob = Blob(name, len(starts))
        writes = [
            action("index", part, json.encode({"part_of": generation, "data": data[at : at + _PART_BYTES]}))
            for part, at in zip(blob.ids(), starts, strict=True)
        ]
        self.ensure()
        Bulk(self.cluster, self.index).write_all(writes)
        return blob

    def get_blob(self, blob: Blob) -> bytes:
        return b"".join(self._parts(blob.ids()))

    def has_blobs(self, blobs: list[Blob]) -> bool:
        """A copy of the index that was made in mid-run may lack some parts."""
        ids = chunks((part for blob in blobs for part in blob.ids()), _PARTS_AT_ONCE)
        self.ensure()
        return all(None not in self.cluster.get_many(self.index, some, ["part_of"]) for some in ids)

    def purge(self, generation: int, kept: list[Blob]) -> None:
        """Delete the other blobs up to this generation, also those that a killed run left."""
        wanted = {part for blob in kept for part in blob.ids()}
        self.cluster.refresh(self.index)
        body = {"query": {"range": {"part_of": {"lte": generation}}}, "_source": False}
        parts = [hit["_id"] for hits in frozen_pages(self.cluster, self.index, body) for hit in hits]
        Bulk(self.cluster, self.index).write_all([action("delete", p) for p in parts if p not in wanted])

    def _hit(self, name: str, **params: Any) -> Json | None:
        try:
            return self.cluster.request("GET", [self.index, "_doc", name], **params)
        except ClusterError as error:
            if error.status == 404:
                return None
            raise

    def _parts(self, ids: list[str]) -> Iterator[bytes]:
        for start in range(0, len(ids), _PARTS_AT_ONCE):
            for part in self.cluster.get_many(self.index, ids[start : start + _PARTS_AT_ONCE], ["data"]):
                if part is None:
                    raise LostBlobError(f"a part of {self.index!r} is missing; run 'tagrank rerank'")
                yield b64decode(part["data"])

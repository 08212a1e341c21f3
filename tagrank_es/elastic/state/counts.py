"""The aggregations that describe an index's public photos."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.schema.filters import EVERYTHING, PUBLIC, having
from tagrank_es.engines.statistics import FEW_OWNERS, votes_by_owner
from tagrank_es.photo import MODALITIES, Modality

_VALUES_AT_ONCE = 10_000


class IndexCounts(Struct, frozen=True):
    photos: int
    checksum: int  # With the counts, it tells whether any public photo has changed.
    by_owner: bool
    with_concepts: dict[Modality, int]
    with_vectors: dict[Modality, int]
    vector_model: str | None

    def fingerprint(self, muted: Collection[int]) -> str:
        """Names the collection by its content, so that no lost or restored state can mistake it."""
        return sha256(msgspec.json.encode([self, sorted(muted)], order="deterministic")).hexdigest()[:16]


class Totals:
    """The counts and tag frequencies of an index that is yet to be written, kept up document by document."""

    FIELDS = ("private", "checksum", "owner_hash", "tags", "terms", "vectors", "vector_model")

    def __init__(self) -> None:
        self.frequencies = Counter[str]()
        self._photos = self._checksum = 0
        self._having = {"terms": Counter[Modality](), "vectors": Counter[Modality]()}
        self._owners: set[int] = set()
        self._vector_model: str | None = None

    def add(self, documents: Sequence[Json], sign: int = 1) -> None:
        """Count these documents, or with a sign of -1 take them out again."""
        public = [document for document in documents if not document["private"]]
        self._photos += sign * len(public)
        self._checksum += sign * sum(document["checksum"] for document in public)
        counters: dict[str, Counter[Any]] = {"tags": self.frequencies, **self._having}
        for field, counter in counters.items():
            change = counter.update if sign > 0 else counter.subtract
            change(chain.from_iterable(document.get(field, ()) for document in public))
        if sign > 0 and len(self._owners) < FEW_OWNERS:
            self._owners.update(document["owner_hash"] for document in public)
        if sign > 0 and not self._vector_model:
            self._vector_model = next(filter(None, (d.get("vector_model") for d in public)), None)

    def added_to(self, counts: IndexCounts, owners: set[int]) -> IndexCounts:
        """The counts of an index with these `counts` and `some_owners`, once the documents are in it."""
        photos = counts.photos + self._photos
        return IndexCounts(
            photos,
            counts.checksum + self._checksum,
            votes_by_owner(photos, min(len(owners | self._owners), FEW_OWNERS)),
            dict(Counter(counts.with_concepts) + self._having["terms"]),
            dict(Counter(counts.with_vectors) + self._having["vectors"]),
            counts.vector_model or self._vector_model,
        )


def count_index(cluster: Cluster, index: str) -> IndexCounts:
    filters = {f"{m} {as_vector}": having(m, as_vector) for as_vector in (False, True) for m in MODALITIES}
    aggregations = {
        "checksum": {"sum": {"field": "checksum"}},
        "models": {"terms": {"field": "vector_model", "size": 1}},
        "having": {"filters": {"filters": filters}},
    }
    answer = cluster.search(
        index, {"query": PUBLIC, "size": 0, "track_total_hits": True, "aggs": aggregations}
    )
    photos, found = answer["hits"]["total"]["value"], answer["aggregations"]

    def counts(as_vector: bool) -> dict[Modality, int]:
        buckets = found["having"]["buckets"]
        return {m: n for m in MODALITIES if (n := buckets[f"{m} {as_vector}"]["doc_count"])}

    return IndexCounts(
        photos,
        int(found["checksum"]["value"]),
        votes_by_owner(photos, len(some_owners(cluster, index))),
        counts(as_vector=False),
        counts(as_vector=True),
        next((bucket["key"] for bucket in found["models"]["buckets"]), None),
    )


def some_owners(cluster: Cluster, index: str) -> set[int]:
    """The owners of the public photos, or as many of them as the owner rule needs to know of."""
    body = {"query": PUBLIC, "size": 0, "aggs": {"owners": _distinct("owner_hash", FEW_OWNERS)}}
    return {b["key"]["value"] for b in cluster.search(index, body)["aggregations"]["owners"]["buckets"]}


def value_counts(
    cluster: Cluster, index: str, field: str, query: Json = EVERYTHING
) -> Iterator[tuple[str, int]]:
    """Each value of a keyword field, with the number of documents that have it."""
    values = _distinct(field, _VALUES_AT_ONCE)
    while True:
        body = {"query": query, "size": 0, "track_total_hits": False, "aggs": {"values": values}}
        page = cluster.search(index, body)["aggregations"]["values"]
        yield from ((bucket["key"]["value"], bucket["doc_count"]) for bucket in page["buckets"])
        if len(page["buckets"]) < _VALUES_AT_ONCE:
            return
        values["composite"]["after"] = page["after_key"]


def highest(cluster: Cluster, index: str, field: str) -> int:
    """The greatest value of a field of whole numbers or dates, or 0 if no document has one."""
    body = {"size": 0, "track_total_hits": False, "aggs": {"highest": {"max": {"field": field}}}}
    return int(cluster.search(index, body)["aggregations"]["highest"]["value"] or 0)


def _distinct(field: str, size: int) -> Json:
    return {"composite": {"size": size, "sources": [{"value": {"terms": {"field": field}}}]}}

"""The aggregations that describe an index's public photos."""

from msgspec import Struct

from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.schema.documents import PUBLIC
from tagrank_es.engines.statistics import FEW_OWNERS, votes_by_owner
from tagrank_es.photo import MODALITIES, Modality

# Aggregations add in doubles. Sums of such numbers stay exact for 130 million photos.
CHECKSUM_LIMIT = 1 << 26
_TAGS_AT_ONCE = 10_000


class IndexCounts(Struct, frozen=True):
    photos: int
    checksum: int  # With the counts, it tells whether any public photo has changed.
    by_owner: bool
    with_concepts: dict[Modality, int]
    with_vectors: dict[Modality, int]
    vector_model: str | None


def count_index(cluster: Cluster, index: str) -> IndexCounts:
    having = {
        f"{kind}.{m}": {"exists": {"field": f"{kind}.{m}"}}
        for kind in ("terms", "vectors")
        for m in MODALITIES
    }
    aggregations = {
        "checksum": {"sum": {"field": "checksum"}},
        "owners": _distinct("owner_hash", FEW_OWNERS),
        "models": {"terms": {"field": "vector_model", "size": 1}},
        "having": {"filters": {"filters": having}},
    }
    answer = cluster.search(
        index, {"query": PUBLIC, "size": 0, "track_total_hits": True, "aggs": aggregations}
    )
    photos, found = answer["hits"]["total"]["value"], answer["aggregations"]

    def counts(kind: str) -> dict[Modality, int]:
        return {m: n for m in MODALITIES if (n := found["having"]["buckets"][f"{kind}.{m}"]["doc_count"])}

    return IndexCounts(
        photos,
        int(found["checksum"]["value"]),
        votes_by_owner(photos, len(found["owners"]["buckets"])),
        counts("terms"),
        counts("vectors"),
        next((bucket["key"] for bucket in found["models"]["buckets"]), None),
    )


def tag_frequencies(cluster: Cluster, index: str) -> dict[str, int]:
    frequencies: dict[str, int] = {}
    tags = _distinct("tags", _TAGS_AT_ONCE)
    while True:
        body = {"size": 0, "track_total_hits": False, "aggs": {"tags": tags}}
        page = cluster.search(index, body)["aggregations"]["tags"]
        frequencies |= {bucket["key"]["value"]: bucket["doc_count"] for bucket in page["buckets"]}
        if len(page["buckets"]) < _TAGS_AT_ONCE:
            return frequencies
        tags["composite"]["after"] = page["after_key"]


def _distinct(field: str, size: int) -> Json:
    return {"composite": {"size": size, "sources": [{"value": {"terms": {"field": field}}}]}}

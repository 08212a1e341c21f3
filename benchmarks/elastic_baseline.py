"""The baseline: neighbour voting as one would first write it, on a merged index of its own.

For each modality it searches for 50 whole documents and aggregates their tags. One more aggregation, over
the whole index, gives the priors. With three modalities that makes seven requests a photo.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from elasticsearch import Elasticsearch

from tagrank_es import Photo, Recipe, read_photos
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.runtime.parallel import chunks

K = 50
MODALITIES = ("geo", "place", "visual", "text")  # No collection here has both `geo` and `place`.
_MAPPING = {
    "dynamic": False,
    "properties": {
        "tags": {"type": "keyword", "eager_global_ordinals": True},
        "concepts": {"properties": {modality: {"type": "sparse_vector"} for modality in MODALITIES}},
        "vector": {"type": "dense_vector", "similarity": "cosine", "index_options": {"type": "hnsw"}},
    },
}


def documents(photos: Sequence[Photo]) -> list[Json]:
    """The photos with their concepts made, as the baseline stores them and asks about them."""
    batch = Recipe().encode(photos, MODALITIES)
    concepts = {m: rows.dicts() for m, rows in batch.concepts.items() if m in MODALITIES}
    made: list[Json] = []
    for row, (photo, tags) in enumerate(zip(photos, batch.tags.lists(), strict=True)):
        own = {modality: rows[row] for modality, rows in concepts.items() if rows[row]}
        made.append({"owner": photo.owner, "title": photo.title, "tags": tags, "concepts": own})
        if "visual" in photo.vectors:
            made[-1]["vector"] = photo.vectors["visual"].tolist()
            own.pop("visual", None)
    return made


class Baseline:
    """Fills its index from the file, unless a run with --keep has left it there."""

    def __init__(self, url: str, index: str, file: Path) -> None:
        self._cluster, self._index = Cluster.of(Elasticsearch(url, request_timeout=3_600)), index
        found = self._cluster.request("GET", [index, "_mapping"], ignore_unavailable="true")
        if found.get(index, {}).get("mappings", {}).get("_meta") != (mark := {"file": str(file)}):
            self._fill(read_photos(file))
            self._cluster.request("PUT", [index, "_mapping"], {"_meta": mark})
        self._cluster.request("POST", [index, "_cache", "clear"], request="true")  # An earlier run's answers.
        self._photos = self._cluster.count(index, {"match_all": {}})

    def drop(self) -> None:
        self._cluster.request("DELETE", [self._index], ignore_unavailable="true")

    def rank(self, document: Json) -> list[tuple[str, float]]:
        """For one of `documents`, so making the concepts costs the baseline nothing."""
        votes = [self._votes(search) for search in _searches(document)]
        tags = document["tags"]
        frequencies = self._count({"match_all": {}}, {"include": tags, "size": max(len(tags), 1)})
        scores = {
            tag: sum(some.get(tag, 0) - K * frequencies.get(tag, 0) / self._photos for some in votes)
            for tag in tags
        }
        return sorted(scores.items(), key=lambda pair: -pair[1])

    def _fill(self, photos: Iterable[Photo]) -> None:
        self.drop()
        settings = {"number_of_replicas": 0, "refresh_interval": -1}
        self._cluster.request("PUT", [self._index], {"settings": settings, "mappings": _MAPPING})
        bulk = Bulk(self._cluster.patient(60), self._index)
        for some in chunks(photos, 2_000):
            pairs = zip(some, map(msgspec.json.encode, documents(some)), strict=True)
            bulk.write_all([action("index", photo.id, body) for photo, body in pairs])
        self._cluster.refresh(self._index)
        self._cluster.request("POST", [self._index, "_forcemerge"], max_num_segments=1)
        self._cluster.refresh(self._index)

    def _votes(self, search: Json) -> dict[str, int]:
        hits = self._search(search | {"size": K})["hits"]["hits"]
        return self._count({"ids": {"values": [hit["_id"] for hit in hits]}}, {"size": 1_000})

    def _count(self, query: Json, terms: Json) -> dict[str, int]:
        answer = self._search(
            {"query": query, "size": 0, "aggs": {"tags": {"terms": {"field": "tags", **terms}}}}
        )
        return {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["tags"]["buckets"]}

    def _search(self, body: Json) -> dict[str, Any]:
        return self._cluster.request("POST", [self._index, "_search"], body)


def _searches(document: Json) -> Iterable[Json]:
    if "vector" in document:
        yield {"knn": {"field": "vector", "query_vector": document["vector"], "k": K}}
    for modality, concepts in document["concepts"].items():
        terms = [{"term": {f"concepts.{modality}": {"value": n, "boost": w}}} for n, w in concepts.items()]
        yield {"query": {"bool": {"should": terms}}}

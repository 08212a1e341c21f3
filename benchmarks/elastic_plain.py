"""The plain recipe: neighbour voting as one would first write it, in seven requests a photo."""

from typing import Any

from elasticsearch import Elasticsearch

from tagrank_es.elastic.client import Cluster

MODALITIES = ("geo", "visual", "text")


class PlainRecipe:
    def __init__(self, url: str, index: str, k: int = 50) -> None:
        self._cluster, self._index, self._k = Cluster.of(Elasticsearch(url)), index, k
        self._photos = self._cluster.count(index, {"match_all": {}})

    def rank(self, record: dict[str, Any]) -> list[tuple[str, float]]:
        """For a record that brings its concepts."""
        votes = [self._votes(m, record["concepts"][m]) for m in MODALITIES if record["concepts"].get(m)]
        tags = record["tags"]
        frequencies = self._count({"match_all": {}}, {"include": tags, "size": max(len(tags), 1)})
        scores = {
            tag: sum(some.get(tag, 0) - self._k * frequencies.get(tag, 0) / self._photos for some in votes)
            for tag in tags
        }
        return sorted(scores.items(), key=lambda pair: -pair[1])

    def _votes(self, modality: str, concepts: dict[str, float]) -> dict[str, int]:
        terms = [{"term": {f"concepts.{modality}": {"value": n, "boost": w}}} for n, w in concepts.items()]
        hits = self._search({"query": {"bool": {"should": terms}}, "size": self._k})["hits"]["hits"]
        return self._count({"ids": {"values": [hit["_id"] for hit in hits]}}, {"size": 1_000})

    def _count(self, query: dict[str, Any], terms: dict[str, Any]) -> dict[str, int]:
        answer = self._search(
            {"query": query, "size": 0, "aggs": {"tags": {"terms": {"field": "tags", **terms}}}}
        )
        return {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["tags"]["buckets"]}

    def _search(self, body: dict[str, Any]) -> dict[str, Any]:
        return self._cluster.request("POST", [self._index, "_search"], body)

"""The gallery of an Elasticsearch index."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from tagrank_es.index.index import Index
from tagrank_es.index.options import Order
from tagrank_es.index.search import CARD_FIELDS, Card, Found


class IndexGallery:
    engine: ClassVar[Literal["memory", "elasticsearch"]] = "elasticsearch"

    def __init__(self, index: Index) -> None:
        self._index = index

    def search(self, query: str, order: Order, window: range) -> Found:
        return self._index.search(query, size=len(window), offset=window.start, order=order)

    def cards(self, ids: Sequence[str]) -> list[Card]:
        documents = self._index.cluster.get_many(self._index.name, ids, CARD_FIELDS)
        return [
            Card.of(photo_id, document)
            for photo_id, document in zip(ids, documents, strict=True)
            if document and not document["private"]
        ]

    def subjects(self, limit: int) -> list[str]:
        fields = ("ranking.best_tag", "tags")  # The second serves until `rerank` has run.
        body = {"size": 0, "aggs": {field: {"terms": {"field": field, "size": limit}} for field in fields}}
        found = self._index.cluster.search(self._index.name, body)["aggregations"]
        best, commonest = (found[field]["buckets"] for field in fields)
        return [bucket["key"] for bucket in best or commonest]

    def check(self) -> None:
        """A search, since a role for one index may not ask for the cluster's health."""
        self._index.cluster.search(self._index.name, {"size": 0, "track_total_hits": False})

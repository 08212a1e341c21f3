"""The photo store over an index."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from msgspec.structs import replace

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.vectors import one_model
from tagrank_es.concepts.precision import DENSE_STEPS
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.paging import live_pages
from tagrank_es.elastic.schema.documents import CARD_FIELDS, card_of
from tagrank_es.elastic.schema.filters import PUBLIC
from tagrank_es.elastic.schema.numbers import as_steps
from tagrank_es.engines.store import Card, Clause, Hit, Hits, Query, StoredRanking

_RANKED = {"exists": {"field": "ranking.generation"}}
# Until a photo is ranked, all that shows of a mute is that its tags are rejected.
_MUTED = [
    {"term": {"ranking.muted": True}},
    {"bool": {"filter": {"exists": {"field": "rejected"}}, "must_not": _RANKED}},
]


class ElasticStore:
    """Each search is one request.

    Args:
        cluster: Where the index is.
        name: The name of an index that tagrank made.
    """

    def __init__(self, cluster: Cluster, name: str) -> None:
        self._cluster, self._name = cluster, name

    def fill(self, index_many: Callable[[Batch], Iterable[StoredRanking]]) -> None:
        """`rerank` has done it."""

    def find(self, query: Query, window: range) -> Hits:
        clauses = list(dict.fromkeys(clause for group in query.groups for clause in group))
        names = {clause: str(place) for place, clause in enumerate(clauses)}
        body = {
            "query": _query(query, names),
            "sort": ["_score", "hash"] if query.by_score else ["hash"],
            "from": window.start,
            "size": len(window),
            "aggs": {"scales": {"terms": {"field": "ranking.settings", "size": 2}}},
            "track_scores": True,
            "track_total_hits": True,
            "_source": CARD_FIELDS,
        }
        answer = self._cluster.search(self._name, body, include_named_queries_score="true")
        hits = [
            Hit(
                _as_float32(hit["_score"]),
                card_of(hit["_id"], hit["_source"]),
                {
                    clauses[int(name)]: _as_float32(score)
                    for name, score in hit.get("matched_queries", {}).items()
                },
            )
            for hit in hits_of(answer)
        ]
        scales = answer["aggregations"]["scales"]["buckets"]
        return Hits(answer["hits"]["total"]["value"], hits, mixed=len(scales) > 1)

    def nearest(self, vector: Floats, model: str, k: int) -> dict[str, float]:
        knn = {"field": "vectors.visual", "query_vector": as_steps(vector).tolist(), "k": k, "filter": PUBLIC}
        hits = hits_of(self._cluster.search(self._name, {"knn": knn, "size": k, "_source": ["vector_model"]}))
        one_model([model, *(hit["_source"].get("vector_model") for hit in hits)])
        return {hit["_id"]: _inner_product(hit["_score"]) / DENSE_STEPS**2 for hit in hits}

    def cards(self, ids: Sequence[str]) -> list[Card | None]:
        documents = zip(ids, self._cluster.get_many(self._name, ids, CARD_FIELDS), strict=True)
        return [None if document is None else card_of(name, document) for name, document in documents]

    def public_cards(self) -> Iterator[Card]:
        body = {"query": PUBLIC, "sort": ["hash"], "_source": [*CARD_FIELDS, "description"]}
        pages = live_pages(self._cluster, self._name, body)
        for hit in chain.from_iterable(pages):
            source = hit["_source"]
            yield replace(card_of(hit["_id"], source), description=source.get("description", ""))

    def subjects(self, limit: int) -> list[str]:
        fields = ("ranking.best_tag", "tags")  # The second serves until `rerank` has run.
        body = {"size": 0, "aggs": {field: {"terms": {"field": field, "size": limit}} for field in fields}}
        found = self._cluster.search(self._name, body)["aggregations"]
        best, commonest = (found[field]["buckets"] for field in fields)
        return [bucket["key"] for bucket in best or commonest]

    def check(self) -> None:
        """A search, since a role for one index may not ask for the cluster's health."""
        self._cluster.search(self._name, {"size": 0, "track_total_hits": False})


def _query(query: Query, names: dict[Clause, str]) -> Json:
    required = [{"bool": {"should": list(map(_test, clauses))}} for clauses in query.required]
    groups = [{"dis_max": {"queries": [_scored(c, names[c]) for c in group]}} for group in query.groups]
    return {
        "bool": {"filter": [PUBLIC, *required], "should": groups, "minimum_should_match": int(not required)}
    }


def _scored(clause: Clause, name: str) -> Json:
    options = {"boost": clause.weight, "_name": name}
    if clause.field in ("search_weights", "relevance"):
        return {"term": {clause.field: {"value": clause.value} | options}}
    return {"constant_score": {"filter": _test(clause)} | options}


def _test(clause: Clause) -> Json:
    match clause.field:
        case "id":
            return {"ids": {"values": [clause.value]}}
        case "title" | "description":
            phrases = [{"match_phrase": {clause.field: phrase}} for phrase in clause.spellings]
            rejected = {"terms": {"rejected": clause.spellings}}
            return {"bool": {"should": phrases, "must_not": [rejected, *_MUTED]}}
        case "tags" | "unranked_tags":
            unless = [{"term": {"rejected": clause.value}}, *([] if clause.field == "tags" else [_RANKED])]
            return {"bool": {"filter": {"term": {"tags": clause.value}}, "must_not": unless}}
        case _:
            return {"term": {clause.field: clause.value}}


def _as_float32(score: float) -> float:
    """The server prints a float32 in its shortest decimals."""
    return float(np.float32(score))


def _inner_product(score: float) -> float:
    """Undoes what `max_inner_product` does to keep scores above zero."""
    return score - 1 if score >= 1 else 1 - 1 / score

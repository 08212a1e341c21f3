"""The searches that find a photo's neighbours, one function a retriever."""

from collections.abc import Mapping

from tagrank_es.columns.batch import HASH_LIMIT
from tagrank_es.elastic.client import Json
from tagrank_es.photo import Modality
from tagrank_es.records import MAX_CONCEPTS

MOST_CANDIDATES = 10_000  # Elasticsearch's limit for kNN.


def to_pool(pool: int | None) -> Json:
    """Clauses of a `bool`. Under a filter each photo is slower to score, so only a small pool gains."""
    if pool is None:
        return {}
    if pool > HASH_LIMIT // 3:
        return {"must_not": {"range": {"hash": {"gte": pool}}}}
    return {"filter": {"range": {"hash": {"lt": pool}}}}


def sparse(modality: Modality, concepts: Mapping[str, float], limit: Json) -> Json:
    """The exact dot product. The `sparse_vector` query would prune, and is not in every build."""
    field = f"concepts.{modality}"
    terms = [{"term": {field: {"value": name, "boost": weight}}} for name, weight in concepts.items()]
    return {"bool": {"should": terms, "minimum_should_match": 1} | limit}


def more_like_this(modality: Modality, concepts: Mapping[str, float], limit: Json) -> Json:
    """BM25 over the concepts' names. Its defaults are for prose, and find nothing in short lists."""
    like = {
        "fields": [f"terms.{modality}"],
        "like": list(concepts),
        "min_term_freq": 1,
        "min_doc_freq": 1,
        "max_query_terms": MAX_CONCEPTS,
        "minimum_should_match": 1,
    }
    return {"bool": {"must": {"more_like_this": like}} | limit}


def knn(field: str, vector: list[int] | str, k: int, filters: list[Json]) -> Json:
    return {"field": field, "query_vector": vector, "k": k, "num_candidates": k, "filter": filters}


def nearest_first(size: int, by_owner: bool) -> Json:
    """The rest of the search. A hit's `sort` has its score, hash and owner, and its `fields` its tags."""
    return {
        "size": size,
        "sort": ["_score", "hash", "owner_hash"],
        "stored_fields": "_none_",
        "docvalue_fields": ["tags"],
        "track_total_hits": False,
    } | ({"collapse": {"field": "owner_hash"}} if by_owner else {})

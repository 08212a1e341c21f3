"""Queries that pick out an index's documents."""

from collections.abc import Collection, Iterable

from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.rankings import WEIGHT_FIELDS, Stamp
from tagrank_es.photo import Modality
from tagrank_es.runtime.parallel import chunks

_MOST_TERMS = 60_000  # In one `terms` query, under Elasticsearch's limit.

EVERYTHING: Json = {"match_all": {}}
PUBLIC: Json = {"term": {"private": False}}
RANKED: Json = {"exists": {"field": "ranking.settings"}}
CORRECTED: Json = {"exists": {"field": "corrections.time"}}


def all_of(*queries: Json) -> Json:
    return {"bool": {"filter": list(queries)}}


def any_of(*queries: Json) -> Json:
    return {"bool": {"should": list(queries), "minimum_should_match": 1}} if queries else {"match_none": {}}


def none_of(*queries: Json) -> Json:
    return {"bool": {"must_not": list(queries)}}


def among(field: str, values: Iterable[str | int]) -> Json:
    """The documents with any of these values, however many there are."""
    return any_of(*({"terms": {field: some}} for some in chunks(values, _MOST_TERMS)))


def with_hashes(hashes: Collection[int]) -> Json:
    """Keywords are looked up several times as fast as numbers."""
    return {"terms": {"hash.term": list(map(str, hashes))}}


def public_among(hashes: Collection[int]) -> Json:
    return all_of(with_hashes(hashes), PUBLIC)


def hashes_from(low: int, high: int) -> Json:
    """The photos whose hashes are at least `low` and under `high`."""
    return {"range": {"hash": {"gte": low, "lte": high - 1}}}


def having(modality: Modality, as_vector: bool) -> Json:
    """The public photos with a modality's concepts, or with its dense vector."""
    return {"exists": {"field": f"{'vectors' if as_vector else 'terms'}.{modality}"}}


def owned_by(owner_hashes: Iterable[int]) -> Json:
    return among("owner_hash", owner_hashes)


def ranked_with(settings: str) -> Json:
    """The photos whose scores are on the scale of these settings, given as a stamp has them."""
    return {"term": {"ranking.settings": settings}}


def ranked_from(stamp: Stamp) -> Json:
    return all_of(ranked_with(stamp.settings), {"term": {"ranking.collection": stamp.collection}})


def ranked_since(stamp: Stamp, time: int) -> Json:
    """The photos that another job has ranked since `time`, with newer statistics than this stamp's."""
    newer = {"range": {"ranking.generation": {"gt": stamp.generation}}}
    return all_of(ranked_with(stamp.settings), newer, {"range": {"ranking.time": {"gte": time}}})


def wiped() -> Json:
    """The photos from which something else has removed a part of the ranking."""
    lost = (all_of({"term": {"ranking.fields": f}}, none_of({"exists": {"field": f}})) for f in WEIGHT_FIELDS)
    return any_of(*lost)


def wrongly_muted(muted: Collection[int]) -> Json:
    """The photos whose ranking does not show whether their owner is among the `muted`."""
    is_muted, shows = owned_by(sorted(muted)), {"term": {"ranking.muted": True}}
    return any_of(all_of(is_muted, none_of(shows)), all_of(shows, none_of(is_muted)))

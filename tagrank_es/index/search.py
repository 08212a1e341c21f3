"""Photos by tag, best first, and by id."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.schema.documents import PUBLIC, spellings_of
from tagrank_es.errors import SettingsError
from tagrank_es.index.options import Order
from tagrank_es.index.relevance import stored_ranking
from tagrank_es.photo import Location, tag_key
from tagrank_es.results import RankedPhoto

MAX_DEPTH = 10_000  # Elasticsearch's limit for offset plus size.
MAX_QUERY_TAGS = 100
CARD_FIELDS = ["private", "hidden", "owner", "title", "url", "location", "tags", "spellings"]
CARD_FIELDS += ["ranking.tags", "ranking.removed"]


class Card(Struct):
    """What there is to show of an indexed photo."""

    id: str
    private: bool
    owner: str | None
    title: str
    url: str | None
    location: Location | None
    tags: list[str]  # As typed, in the owner's order.
    ranking: RankedPhoto | None  # None until `rerank` has run.

    @classmethod
    def of(cls, photo_id: str, document: Json) -> "Card":
        content = document.get("hidden", document)
        return cls(
            photo_id,
            document["private"],
            content.get("owner"),
            content.get("title", ""),
            content.get("url"),
            msgspec.convert(content.get("location"), Location | None),
            spellings_of(content),
            stored_ranking(photo_id, document),
        )


class Match(Struct):
    score: float  # The sum of the tags' relevance.
    photo: Card


class Found(Struct):
    tags: list[str]  # What was searched for, as keys.
    total: int
    matches: list[Match]
    mixed: bool  # Whether the photos were ranked with more than one set of settings.


def readings(query: str | Sequence[str]) -> Iterator[list[str]]:
    """The lists of tags that a query may mean. Text is one tag, or else tags between commas or spaces."""
    ways = [[query], query.split(","), query.replace(",", " ").split()] if isinstance(query, str) else [query]
    distinct = dict.fromkeys(tuple(filter(None, dict.fromkeys(map(tag_key, tags)))) for tags in ways)
    if not 1 <= len(next(iter(distinct))) <= MAX_QUERY_TAGS:
        raise SettingsError(f"search for 1 to {MAX_QUERY_TAGS} tags")
    return (list(tags) for tags in distinct if 1 <= len(tags) <= MAX_QUERY_TAGS)


def search(cluster: Cluster, name: str, query: str | Sequence[str], order: Order, window: range) -> Found:
    """The public photos that have all the tags, under the first reading that finds any."""
    if window.start < 0 or not window.start <= window.stop <= MAX_DEPTH:
        raise SettingsError(f"a search reaches the first {MAX_DEPTH:,} photos")
    empty = []
    for tags in readings(query):
        answer = cluster.search(name, _body(tags, order) | {"from": window.start, "size": len(window)})
        matches = [
            Match(round(hit["_score"], 6), Card.of(hit["_id"], hit["_source"])) for hit in hits_of(answer)
        ]
        scales = answer["aggregations"]["scales"]["buckets"]
        found = Found(tags, answer["hits"]["total"]["value"], matches, len(scales) > 1)
        if found.total:
            return found
        empty.append(found)
    return empty[0]


def _body(tags: list[str], order: Order) -> Json:
    fields = (
        ["tags", "relevance"] if order == "relevance" else ["tags"]
    )  # Added tags are in the second alone.
    having = [{"bool": {"should": [{"term": {field: tag}} for field in fields]}} for tag in tags]
    return {
        "query": {
            "bool": {"filter": [PUBLIC, *having], "should": [{"term": {"relevance": tag}} for tag in tags]}
        },
        "sort": ["_score", "hash"] if order == "relevance" else ["hash"],
        "aggs": {"scales": {"terms": {"field": "ranking.settings", "size": 2}}},
        "track_scores": True,
        "track_total_hits": True,
        "_source": CARD_FIELDS,
    }

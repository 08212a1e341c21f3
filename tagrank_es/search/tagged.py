"""Strict search: the photos that carry all of some tags."""

from collections.abc import Sequence

from tagrank_es.engines.store import Clause, Hit, PhotoStore, Query
from tagrank_es.errors import SettingsError
from tagrank_es.photo import tag_key
from tagrank_es.search.results import Found, Match, Order, Reason

MAX_QUERY_TAGS = 100


def readings(query: str | Sequence[str]) -> list[list[str]]:
    """The lists of tag keys that a query may mean.

    Args:
        query: A list of tags; or text, which is one tag, or else tags between commas or spaces.

    >>> readings("Border Collie")
    [['border collie'], ['border', 'collie']]
    """
    ways = [[query], query.split(","), query.replace(",", " ").split()] if isinstance(query, str) else [query]
    distinct = dict.fromkeys(tuple(filter(None, dict.fromkeys(map(tag_key, tags)))) for tags in ways)
    if not 1 <= len(next(iter(distinct))) <= MAX_QUERY_TAGS:
        raise SettingsError(f"search for 1 to {MAX_QUERY_TAGS} tags")
    return [list(tags) for tags in distinct if 1 <= len(tags) <= MAX_QUERY_TAGS]


def search_tagged(store: PhotoStore, query: str | Sequence[str], order: Order, window: range) -> Found:
    """The public photos that have all the tags, under the first reading that finds any."""
    ways = readings(query)
    for tags in ways:
        found = store.find(_query(tags, order), window)
        if found.total:
            return Found(tags, found.total, [_match(hit, tags) for hit in found.hits], found.mixed)
    missing = [tag for tag in ways[-1] if not store.find(_query([tag], order), range(0)).total]
    return Found(ways[0], 0, [], mixed=False, missing=missing)


def _query(tags: list[str], order: Order) -> Query:
    # Added tags are in `relevance` alone.
    having = [[Clause("tags", tag), Clause("relevance", tag)][: 1 + (order == "relevance")] for tag in tags]
    return Query([[Clause("relevance", tag)] for tag in tags], having, by_score=order == "relevance")


def _match(hit: Hit, tags: list[str]) -> Match:
    typed = {tag_key(tag): tag for tag in hit.card.tags}
    values = [round(hit.clauses.get(Clause("relevance", tag), 0), 3) for tag in tags]
    reasons = [
        Reason(tag, "tag" if tag in typed else "inferred", typed.get(tag), value)
        for tag, value in zip(tags, values, strict=True)
    ]
    return Match(round(hit.score, 6), hit.card, reasons)

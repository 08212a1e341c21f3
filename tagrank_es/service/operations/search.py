"""Searching, here or in a team's own query."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from tagrank_es.records import MAX_NAME_LENGTH
from tagrank_es.search.clause import query_clause
from tagrank_es.search.results import Order, Reason
from tagrank_es.search.search import MAX_DEPTH
from tagrank_es.search.terms import MAX_CHARACTERS
from tagrank_es.service.api import Api
from tagrank_es.service.operations.registry import MAX_LISTED, Group, Query
from tagrank_es.service.views import ShownPhoto

group = Group("search")

Text = Annotated[str, Meta(min_length=1, max_length=MAX_CHARACTERS, description="What a person typed.")]


class SearchQuery(Query, kw_only=True):
    q: Text
    tagged: Annotated[bool, Meta(description="Read `q` as tags that a photo must all carry.")] = False
    order: Annotated[Order, Meta(description="`match` is a plain tag match, without tagrank.")] = "relevance"
    size: Annotated[int, Meta(ge=1, le=MAX_LISTED, description="How many photos to give.")] = 10
    offset: Annotated[int, Meta(ge=0, le=MAX_DEPTH, description="How many to skip first.")] = 0


class ClauseQuery(Query, kw_only=True):
    q: Text
    field: Annotated[
        str, Meta(max_length=MAX_NAME_LENGTH, description="What `search_weights` is called in your index.")
    ] = "search_weights"
    boost: Annotated[float, Meta(description="The score of a photo that certainly shows everything.")] = 1.0


class Clause(Struct):
    query: Annotated[dict[str, Any], Meta(description="For the `should` list of a `bool`, or to use alone.")]


class Hit(Struct):
    score: Annotated[float, Meta(description="From 0 to 1. In a search by tags, their relevance summed.")]
    photo: ShownPhoto
    reasons: Annotated[list[Reason], Meta(description="Why it matches each word that it does.")]


class Hits(Struct):
    tags: Annotated[list[str], Meta(description="The words, phrases or tags that the query was read as.")]
    total: int
    matches: list[Hit]
    mixed: Annotated[bool, Meta(description="Whether the scores come from more than one set of settings.")]
    missing: Annotated[list[str], Meta(description="Those of `tags` that find no photo at all.")]


@group.at("GET", "/v1/search")
def search(api: Api, query: SearchQuery) -> Hits:
    """Find photos by free text, best first. Each hit says why it matched."""
    found = api.ranker.search(
        query.q, size=query.size, offset=query.offset, order=query.order, tagged=query.tagged
    )
    hits = [Hit(match.score, api.views.photo(match.photo), match.reasons) for match in found.matches]
    return Hits(found.tags, found.total, hits, found.mixed, found.missing)


@group.at("GET", "/v1/clause")
def clause(api: Api, query: ClauseQuery) -> Clause:
    """Turn typed text into a clause for your own Elasticsearch query. Nothing is searched."""
    return Clause(query_clause(query.q, api.ranker.settings, field=query.field, boost=query.boost))

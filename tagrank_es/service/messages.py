"""The queries that the API takes and the replies that are its own. OpenAPI is made from these."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tagrank_es.index.options import Order
from tagrank_es.index.search import MAX_DEPTH
from tagrank_es.photo import Location
from tagrank_es.records import MAX_ID_BYTES, MAX_NAME_LENGTH
from tagrank_es.results import RankedTag
from tagrank_es.settings import MAX_SUGGESTIONS

MAX_LISTED = 100

Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID_BYTES, description="A public photo's id.")]
Suggest = Annotated[int, Meta(ge=0, le=MAX_SUGGESTIONS, description="Add up to so many tags that it lacks.")]
MinScore = Annotated[float, Meta(ge=-1e6, le=1e6, description="Move tags that score less to `removed`.")]


class Query(Struct, forbid_unknown_fields=True, kw_only=True):
    """A misspelt parameter is an error, not a default."""


class ExplainQuery(Query, kw_only=True):
    suggest: Suggest | None = None


class RankQuery(ExplainQuery, kw_only=True):
    min_score: MinScore | None = None


class IdQuery(Query, kw_only=True):
    id: Id


class ExplainIdQuery(ExplainQuery, kw_only=True):
    id: Id


class RankIdQuery(RankQuery, kw_only=True):
    id: Id


class IdsQuery(Query, kw_only=True):
    id: Annotated[list[Id], Meta(min_length=1, max_length=MAX_LISTED, description="May be repeated.")]


class SuggestQuery(Query, kw_only=True):
    size: Annotated[int, Meta(ge=1, le=MAX_SUGGESTIONS, description="The most tags to suggest.")] = 10


class SearchQuery(Query, kw_only=True):
    q: Annotated[
        str, Meta(min_length=1, max_length=MAX_NAME_LENGTH, description="A tag, or tags between commas.")
    ]
    order: Annotated[Order, Meta(description="`match` is the order without tagrank.")] = "relevance"
    size: Annotated[int, Meta(ge=1, le=MAX_LISTED)] = 10
    offset: Annotated[int, Meta(ge=0, le=MAX_DEPTH - MAX_LISTED)] = 0


class ShownPhoto(Struct, omit_defaults=True):
    """A public photo. `owner` and `location` are there only if the operator allows them."""

    id: str
    title: str
    tags: Annotated[list[str], Meta(description="As typed, in the owner's order.")]
    ranked: Annotated[list[RankedTag] | None, Meta(description="Best first. Null until `rerank` has run.")]
    removed: list[RankedTag] = []
    picture: Annotated[str | None, Meta(description="An address on this service, or a `data:` URL.")] = None
    url: str | None = None
    owner: str | None = None
    location: Location | None = None


class Hit(Struct):
    score: Annotated[float, Meta(description="The sum of the searched tags' relevance.")]
    photo: ShownPhoto


class Hits(Struct):
    tags: Annotated[list[str], Meta(description="The tags that the query was read as.")]
    total: int
    matches: list[Hit]
    mixed: Annotated[bool, Meta(description="Whether the scores come from more than one set of settings.")]


class About(Struct):
    version: str
    engine: Literal["memory", "elasticsearch"]
    method: str
    photos: Annotated[int, Meta(description="How many vote.")]
    generation: Annotated[int, Meta(description="Of the tag statistics. An ingest raises it.")]
    takes_images: bool
    subjects: Annotated[list[str], Meta(description="The tags that most often rank first.")]


class Health(Struct):
    status: Literal["ok"] = "ok"


class Problem(Struct):
    error: str

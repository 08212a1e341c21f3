"""Ranking, suggesting and explaining."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from tagrank_es.columns.batch import Batch
from tagrank_es.errors import RecordError
from tagrank_es.photo import KINDS, Photo
from tagrank_es.ranker import Ranker
from tagrank_es.results import Explanation, RankedPhoto
from tagrank_es.service.api import Api
from tagrank_es.service.bodies import Upload
from tagrank_es.service.operations.registry import Group, Id, Query
from tagrank_es.service.views import DECODERS, unknown_photo
from tagrank_es.settings import MAX_SUGGESTIONS

group = Group("ranking")

_KINDS = f"Repeat it, or put commas between the kinds: {', '.join(KINDS)}."
Suggest = Annotated[
    int, Meta(description=f"Add up to so many tags that it lacks, {MAX_SUGGESTIONS} at most.")
]
MinScore = Annotated[float, Meta(description="Move tags that score less to `removed`. 0 to 1 for `learned`.")]
DropKinds = Annotated[list[str], Meta(description=f"Move tags of these kinds to `removed`. {_KINDS}")]
KeepKinds = Annotated[list[str], Meta(description=f"Spare these kinds from `min_score`. {_KINDS}")]


class RankQuery(Query, kw_only=True):
    suggest: Suggest | None = None
    min_score: MinScore | None = None
    drop_kinds: DropKinds | None = None
    keep_kinds: KeepKinds | None = None


class RankIdQuery(RankQuery, kw_only=True):
    id: Id


class SuggestQuery(Query, kw_only=True):
    size: Annotated[int, Meta(ge=1, le=MAX_SUGGESTIONS, description="The most tags to suggest.")] = 10


@group.at("POST", "/v1/rank")
def rank(api: Api, query: RankQuery, body: Photo | Upload) -> RankedPhoto:
    """Rank one photo's tags. It need not be in the collection, and is not added to it."""
    return _ranker(api, query).rank(photo_of(api, body))


@group.at("GET", "/v1/rank")
def rank_by_id(api: Api, query: RankIdQuery) -> RankedPhoto:
    """Rank the tags of a photo in the collection. The votes are counted now."""
    return _ranker(api, query).rank_batch(_public(api, query.id))[0]


@group.at("POST", "/v1/rank/batch")
def rank_batch(api: Api, query: RankQuery, body: list[Photo]) -> list[RankedPhoto]:
    """Rank many photos. They come back in the same order, and do not vote for each other."""
    return list(_ranker(api, query).rank_many(body))


@group.at("POST", "/v1/rank/image")
def rank_image(api: Api, query: RankQuery, body: Upload) -> RankedPhoto:
    """Rank the tags of an uploaded image. Its tags are those of `record`. The image is not kept."""
    return rank(api, query, body)


@group.at("POST", "/v1/suggest")
def suggest(api: Api, query: SuggestQuery, body: Photo | Upload) -> RankedPhoto:
    """Suggest tags that a photo lacks. Its own are left out, and it need not have any."""
    return api.ranker.suggest(photo_of(api, body), query.size)


@group.at("POST", "/v1/explain")
def explain(api: Api, query: RankQuery, body: Photo | Upload) -> Explanation:
    """Explain one photo's scores. Voters by location are named only if the operator shows locations."""
    return api.views.explanation(_ranker(api, query).explain(photo_of(api, body)))


@group.at("GET", "/v1/explain")
def explain_by_id(api: Api, query: RankIdQuery) -> Explanation:
    """Explain the scores of a photo in the collection. It gives voters, votes, priors and reasons."""
    return _ranker(api, query).explain(_public(api, query.id))


def photo_of(api: Api, body: Photo | Upload) -> Photo:
    """The photo that was sent, with what its image shows if one came too."""
    if isinstance(body, Photo):
        return body
    try:
        with DECODERS:
            return api.ranker.with_image(*body)
    except RecordError as error:
        raise RecordError(f"in `image`: {error}") from None


def _ranker(api: Api, query: RankQuery) -> Ranker:
    """With the request's own settings."""
    asked = {
        name: ",".join(value) if isinstance(value, list) else value
        for name, value in asdict(query).items()
        if name != "id" and value is not None
    }
    return api.ranker.changed(**asked) if asked else api.ranker


def _public(api: Api, photo_id: str) -> Batch:
    batch = api.ranker.corpus.photos([photo_id])
    if batch.private[0]:
        raise unknown_photo(photo_id)
    return batch

"""The operations of the API. Each one's types and docstring are also its entry in OpenAPI."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NamedTuple, get_type_hints

from msgspec.structs import asdict

from tagrank_es.columns.batch import Batch
from tagrank_es.errors import RecordError, SettingsError, UnknownPhotoError
from tagrank_es.photo import Photo
from tagrank_es.ranker import Ranker
from tagrank_es.results import Explanation, RankedPhoto
from tagrank_es.service import messages
from tagrank_es.service.bodies import BODIES, Body, Upload
from tagrank_es.service.options import ServiceOptions
from tagrank_es.service.views import DECODERS, Views
from tagrank_es.vision import DESCRIPTOR
from tagrank_es.vision.extract import Visuals

VERSION = version("tagrank-es")
_SUBJECTS = 30
_BY_MAP_CELL = ("place", "event")


class Operation(NamedTuple):
    method: str
    path: str
    answer: Callable[..., Any]
    query: type[messages.Query]
    bodies: list[Body]
    reply: Any  # `bytes` is a JPEG.


OPERATIONS: list[Operation] = []


def _at(method: str, path: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(answer: Callable[..., Any]) -> Callable[..., Any]:
        types = get_type_hints(answer)
        bodies = BODIES[types["body"]] if "body" in types else []
        OPERATIONS.append(Operation(method, path, answer, types["query"], bodies, types["return"]))
        return answer

    return register


class Api:
    """Thread-safe, and free of HTTP."""

    def __init__(self, ranker: Ranker, views: Views, options: ServiceOptions) -> None:
        self.ranker, self.views, self.options = ranker, views, options
        model, made_by = ranker.settings.vision, ranker.corpus.statistics().vector_model
        self._visuals = Visuals(model) if model or made_by == DESCRIPTOR else None

    @_at("POST", "/v1/rank")
    def rank(self, query: messages.RankQuery, body: Photo | Upload) -> RankedPhoto:
        """Rank one photo's tags. It need not be in the collection, and is not added to it."""
        return self._ranker(query).rank(self._photo(body))

    @_at("GET", "/v1/rank")
    def rank_by_id(self, query: messages.RankIdQuery) -> RankedPhoto:
        """Rank the tags of a photo in the collection. The votes are counted now."""
        return self._ranker(query).rank_batch(self._public(query.id))[0]

    @_at("POST", "/v1/rank/batch")
    def rank_batch(self, query: messages.RankQuery, body: list[Photo]) -> list[RankedPhoto]:
        """Rank many photos. They come back in the same order, and do not vote for each other."""
        return list(self._ranker(query).rank_many(body))

    @_at("POST", "/v1/rank/image")
    def rank_image(self, query: messages.RankQuery, body: Upload) -> RankedPhoto:
        """Rank the tags of an uploaded image. Its tags are those of `record`. The image is not kept."""
        return self.rank(query, body)

    @_at("POST", "/v1/suggest")
    def suggest(self, query: messages.SuggestQuery, body: Photo | Upload) -> RankedPhoto:
        """Suggest tags that a photo lacks. Its own are left out."""
        ranked = self.rank(messages.RankQuery(suggest=query.size), body)
        return RankedPhoto(ranked.id, [tag for tag in ranked.tags if tag.source == "suggested"])

    @_at("POST", "/v1/explain")
    def explain(self, query: messages.ExplainQuery, body: Photo | Upload) -> Explanation:
        """Explain one photo's scores. Voters by location are named only if the operator shows locations."""
        explanation = self._ranker(query).explain(self._photo(body))
        if not self.options.show_locations:  # A caller could try locations until a photo came up.
            explanation.modalities = [e for e in explanation.modalities if e.modality not in _BY_MAP_CELL]
        return explanation

    @_at("GET", "/v1/explain")
    def explain_by_id(self, query: messages.ExplainIdQuery) -> Explanation:
        """Explain the scores of a photo in the collection. It gives voters, votes, priors and reasons."""
        return self._ranker(query).explain(self._public(query.id))

    @_at("GET", "/v1/search")
    def search(self, query: messages.SearchQuery) -> messages.Hits:
        """Find photos by their tags. A photo must have them all."""
        return self.views.search(query)

    @_at("GET", "/v1/photos")
    def photos(self, query: messages.IdsQuery) -> list[messages.ShownPhoto]:
        """Look up photos and their stored rankings. Unknown and private ones are left out."""
        return self.views.photos(query.id)

    @_at("GET", "/v1/thumbnail")
    def thumbnail(self, query: messages.IdQuery) -> bytes:
        """Get a small picture. Only a photo that was read from an image file has one."""
        return self.views.thumbnail(query.id)

    @_at("GET", "/v1/about")
    def about(self, query: messages.Query) -> messages.About:
        """Describe the service and its collection."""
        statistics = self.ranker.corpus.statistics()
        return messages.About(
            version=VERSION,
            engine=self.views.gallery.engine,
            method=self.ranker.settings.method,
            photos=statistics.photos,
            generation=statistics.generation,
            takes_images=self._visuals is not None,
            subjects=self.views.gallery.subjects(_SUBJECTS),
        )

    def _ranker(self, query: messages.ExplainQuery) -> Ranker:
        """With the request's own settings."""
        asked = {name: value for name, value in asdict(query).items() if name != "id" and value is not None}
        usual = self.ranker
        return Ranker(usual.corpus, usual.method.changed(**asked), threads=usual.threads) if asked else usual

    def _photo(self, body: Photo | Upload) -> Photo:
        if isinstance(body, Photo):
            return body
        if self._visuals is None:
            raise SettingsError("this service cannot look at an `image`: it was started without --vision")
        try:
            with DECODERS:
                return self._visuals.add_to(*body)
        except RecordError as error:
            raise RecordError(f"in `image`: {error}") from None

    def _public(self, photo_id: str) -> Batch:
        """A private photo gets the very answer of one that does not exist."""
        batch = self.ranker.corpus.photos([photo_id])
        if batch.private[0]:
            raise UnknownPhotoError(f"no photo has the id {photo_id!r}")
        return batch

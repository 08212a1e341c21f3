"""People's verdicts on tags and owners, and the review that asks for them."""

from threading import Lock
from typing import Annotated

from msgspec import Meta, Struct, convert

from tagrank_es.corrections import Correction, Corrections, Verdict
from tagrank_es.evaluation.review import MAX_SIZE, review_queue
from tagrank_es.service.api import Api
from tagrank_es.service.operations.registry import Csv, Group, Id, Query, Tag
from tagrank_es.service.views import ShownCorrection, ShownPhoto

group = Group("corrections")

_ONE_ESTIMATE = Lock()  # Several at once would take the processor from every other request.


class CorrectionQuery(Query, kw_only=True):
    verdict: Annotated[Verdict, Meta(description="`confirm` and `reject` need `id` and `tag`.")]
    id: Id | None = None
    tag: Tag | None = None
    owner: Annotated[str, Meta(description="Whom to `mute`. Give this, or the `id` of a photo.")] | None = (
        None
    )


class PhotoQuery(Query, kw_only=True):
    id: Id | None = None


class ReviewQuery(Query, kw_only=True):
    size: Annotated[int, Meta(ge=1, le=MAX_SIZE, description="The most tags to give.")] = 50


class Doubt(Struct):
    """A tag that is worth a person's verdict, as it was typed, with its photo and its stored score."""

    photo: ShownPhoto
    tag: str
    score: float


class Figure(Struct):
    name: str
    before: float
    after: float
    higher_is_better: bool


class Gain(Struct):
    """Measures of the scores of so many judged `tags` on so many `photos`, cross-validated by photo."""

    photos: int
    tags: int
    figures: list[Figure]
    summary: Annotated[str, Meta(description="The first figure in one sentence.")]


@group.at("POST", "/v1/corrections", writes=True)
def correct(api: Api, query: CorrectionQuery) -> ShownCorrection:
    """Confirm or reject a tag on a photo, or mute an owner. It takes effect in search at once."""
    return _apply(api, query, undo=False)


@group.at("DELETE", "/v1/corrections", writes=True)
def undo_correction(api: Api, query: CorrectionQuery) -> ShownCorrection:
    """Undo a correction. Give the parameters that made it."""
    return _apply(api, query, undo=True)


@group.at("GET", "/v1/corrections")
def list_corrections(api: Api, query: PhotoQuery) -> list[ShownCorrection]:
    """List the corrections, or those that bear on one photo. Hidden owners stay out of it."""
    corrections = api.ranker.corrections()
    if query.id:
        return api.views.corrections_of(query.id, corrections)
    return [ShownCorrection(**vars(correction)) for correction in api.views.corrections(corrections)]


@group.at("GET", "/v1/corrections/export")
def export_corrections(api: Api, query: Query) -> Csv:
    """Export the corrections as a label file. It has the muted owners only if owners are shown."""
    return Csv(Corrections(api.views.corrections(api.ranker.corrections())).text().encode())


@group.at("GET", "/v1/review")
def review(api: Api, query: ReviewQuery) -> list[Doubt]:
    """List doubtful tags that have no verdict yet. Those from which training would learn most come first."""
    doubts = review_queue(api.ranker, query.size)
    return [Doubt(api.views.photo(doubt.photo), doubt.tag, doubt.score) for doubt in doubts]


@group.at("GET", "/v1/review/gain")
def review_gain(api: Api, query: Query) -> Gain:
    """Estimate what training on the corrections would gain. It takes some seconds, and changes nothing."""
    from tagrank_es.training.train import training_gain  # LightGBM is slow to import.

    with _ONE_ESTIMATE:
        return convert(training_gain(api.ranker), Gain, from_attributes=True)


def _apply(api: Api, query: CorrectionQuery, undo: bool) -> ShownCorrection:
    correction = Correction(query.verdict, query.id, query.tag, query.owner)
    if correction.id and not undo:
        api.views.card(correction.id)  # Refuses a private photo as unknown.
    api.collection.correct(correction, undo=undo)
    return ShownCorrection(**vars(correction))

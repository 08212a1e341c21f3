"""The collection: what it is, what it holds, and changes to it."""

from importlib.metadata import version
from typing import Annotated

from msgspec import Meta, Struct

from tagrank_es.errors import SettingsError
from tagrank_es.photo import Kind, Photo
from tagrank_es.results import Deleted, RankedPhoto
from tagrank_es.service.api import Api, Engine
from tagrank_es.service.bodies import Upload
from tagrank_es.service.operations.ranking import photo_of
from tagrank_es.service.operations.registry import MAX_LISTED, Group, Id, IdQuery, Jpeg, Query, Tag
from tagrank_es.service.views import ShownPhoto
from tagrank_es.vision import DEFAULT_MODEL

group = Group("photos")

VERSION = version("tagrank-es")
_SUBJECTS = 30


class IdsQuery(Query, kw_only=True):
    id: Annotated[list[Id], Meta(min_length=1, max_length=MAX_LISTED, description="May be repeated.")]


class RegionQuery(IdQuery, kw_only=True):
    tag: Tag | None = None


class Region(Struct):
    """A part of the upright picture."""

    box: Annotated[list[float], Meta(description="Left, top, right and bottom, as shares of the picture.")]
    weights: Annotated[list[list[float]], Meta(description="Rows of a grid over the picture, from 0 to 1.")]


class About(Struct):
    version: str
    engine: Engine
    method: str
    photos: Annotated[int, Meta(description="How many vote.")]
    generation: Annotated[int, Meta(description="Of the tag statistics. An ingest raises it.")]
    probabilities: Annotated[bool, Meta(description="Whether the method's scores run from 0 to 1.")]
    suggests: Annotated[bool, Meta(description="Whether the method can suggest tags.")]
    takes_images: Annotated[bool, Meta(description="Whether a request may upload an image.")]
    regions: Annotated[bool, Meta(description="Whether `/v1/region` can be used.")]
    writable: Annotated[bool, Meta(description="Whether the service was started with `--allow-writes`.")]
    min_score: Annotated[float | None, Meta(description="For a request that names none.")]
    drop_kinds: Annotated[list[Kind], Meta(description="For a request that names none.")]
    keep_kinds: Annotated[list[Kind], Meta(description="For a request that names none.")]
    subjects: Annotated[list[str], Meta(description="The tags that most often rank first.")]


@group.at("GET", "/v1/about")
def about(api: Api, query: Query) -> About:
    """Describe the service and its collection."""
    ranker = api.ranker
    statistics, settings = ranker.corpus.statistics(), ranker.settings
    return About(
        version=VERSION,
        engine=api.engine,
        method=settings.method,
        photos=statistics.photos,
        generation=statistics.generation,
        probabilities=ranker.method.gives_probabilities,
        suggests=ranker.method.suggests,
        takes_images=ranker.encoder.image_model is not None,
        regions=_has_regions(api),
        writable=api.options.allow_writes,
        min_score=settings.min_score,
        drop_kinds=sorted(settings.drop_kinds),
        keep_kinds=sorted(settings.keep_kinds),
        subjects=api.subjects(_SUBJECTS),
    )


@group.at("GET", "/v1/photos")
def photos(api: Api, query: IdsQuery) -> list[ShownPhoto]:
    """Look up photos and their stored rankings. Unknown and private ones are left out."""
    return list(map(api.views.photo, api.views.public(query.id)))


@group.at("POST", "/v1/photos", writes=True)
def add_photo(api: Api, query: Query, body: Photo | Upload) -> RankedPhoto:
    """Add a photo, or replace the one with its id. The reply is its ranking, and search finds it at once."""
    return api.add(photo_of(api, body))


@group.at("DELETE", "/v1/photos", writes=True)
def delete_photos(api: Api, query: IdsQuery) -> Deleted:
    """Delete photos. No reply shows them from then on."""
    return api.delete(query.id)


@group.at("GET", "/v1/thumbnail")
def thumbnail(api: Api, query: IdQuery) -> Jpeg:
    """Get a small picture. Only a photo that was read from an image file has one."""
    return Jpeg(api.views.thumbnail(query.id))


@group.at("GET", "/v1/region")
def region(api: Api, query: RegionQuery) -> Region | None:
    """Find the part of a picture that a tag names, or null. With no tag, it gives the salient region."""
    if not _has_regions(api):
        raise SettingsError("regions need the default image-text model: start with --vision")
    from tagrank_es.vision.regions import salient_region, tag_region  # They need the vision extra.

    picture = api.views.thumbnail(query.id)
    found = tag_region(picture, query.tag) if query.tag else salient_region(picture)
    return found and Region(list(found.box), found.weights)


def _has_regions(api: Api) -> bool:
    return api.ranker.encoder.image_model == DEFAULT_MODEL

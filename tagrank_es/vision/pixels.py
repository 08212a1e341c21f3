"""Whether image files are looked at, and by which model. Every interface decides that here."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from tagrank_es.photo import Photo
from tagrank_es.readers.rejections import OnReject, refuse
from tagrank_es.vision import DEFAULT_MODEL, DESCRIPTOR, installed

NOT_LOOKED_AT = (
    "the images' pixels were not used, so a wrong tag may rank high; "
    'to use them, run  pip install ".[vision]"  in your clone of tagrank'
)


def model_for_files(vision: str | bool | None, made_by: str | None = None) -> str | None:
    """What makes image files' vectors: a model, DESCRIPTOR or nothing.

    `vision` is as in `Settings`. `made_by` made the vectors that these must be compared with, if any.
    """
    if isinstance(vision, str):
        return vision
    if vision is False:
        return DESCRIPTOR if made_by == DESCRIPTOR else None
    if made_by not in (None, DEFAULT_MODEL):  # It may be any name, so only the user can ask for its download.
        return DESCRIPTOR if made_by == DESCRIPTOR else None
    return DEFAULT_MODEL if installed() else None


def with_pixels(
    photos: Iterable[Photo],
    vision: str | bool | None,
    made_by: str | None = None,
    *,
    on_reject: OnReject = refuse,
    on_notice: Callable[[str], None],
) -> Iterator[Photo]:
    """The photos, with vectors and visual concepts for those image files that have none yet."""
    remaining = iter(photos)
    for photo in remaining:
        if not photo.file or ("visual" in photo.vectors and vision in (None, False, photo.vector_model)):
            yield photo
            continue
        rest = chain([photo], remaining)
        if model := model_for_files(vision, made_by):
            from tagrank_es.vision.extract import with_visuals

            yield from with_visuals(rest, None if model == DESCRIPTOR else model, on_reject=on_reject)
        else:
            if vision is None and not installed():
                on_notice(NOT_LOOKED_AT)
            yield from rest

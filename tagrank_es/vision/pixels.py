"""Whether image files are looked at, and by which model. Every interface decides that here."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from tagrank_es.photo import Photo
from tagrank_es.readers.images.pixels import image_path
from tagrank_es.readers.rejections import OnReject, refuse
from tagrank_es.vision import DEFAULT_MODEL, DESCRIPTOR, installed

NOT_LOOKED_AT = (
    "the images' pixels were not used, so a wrong tag may rank high; "
    'to use them, run  pip install ".[vision]"  in your clone of tagrank'
)


def model_for_files(vision: str | bool | None, made_by: str | None = None) -> str | None:
    """What makes image files' vectors: a model, DESCRIPTOR or nothing.

    `vision` is as in `Settings`. `made_by` made the vectors that these must be compared with, if any.

    >>> model_for_files("my/model"), model_for_files(False)
    ('my/model', None)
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
    """The `photos`, with vectors and visual concepts for those image files that have none yet.

    `vision` and `made_by` are as for `model_for_files`. An unreadable image goes to `on_reject`, unless
    it was only looked at by default: then its photo goes on without pixels. `on_notice` hears, once, that
    the extra is missing.

    >>> [photo.id for photo in with_pixels([Photo(id="no file")], None, on_notice=print)]
    ['no file']
    """

    def wanted(photo: Photo) -> bool:
        if not photo.file or ("visual" in photo.vectors and vision in (None, False, photo.vector_model)):
            return False
        return image_path(photo) is not None

    remaining = iter(photos)
    for photo in remaining:
        if not wanted(photo):
            yield photo
            continue
        rest = chain([photo], remaining)
        if model := model_for_files(vision, made_by):
            from tagrank_es.vision.extract import Visuals

            visuals = Visuals(None if model == DESCRIPTOR else model)
            by_default = vision is None and model == DEFAULT_MODEL
            yield from visuals.add_to_files(rest, on_reject, keep_unreadable=by_default, wanted=wanted)
        else:
            if vision is None and not installed():
                on_notice(NOT_LOOKED_AT)
            yield from rest

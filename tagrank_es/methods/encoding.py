"""From the photos that a program holds to the batches that a method can rank."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.errors import SettingsError
from tagrank_es.methods.method import Method
from tagrank_es.photo import Photo
from tagrank_es.readers import PhotoLike, PhotoSource, as_photos
from tagrank_es.readers.rejections import OnReject, refuse
from tagrank_es.runtime.parallel import chunks
from tagrank_es.vision import DESCRIPTOR
from tagrank_es.vision.pixels import with_pixels

if TYPE_CHECKING:
    from tagrank_es.vision.extract import Visuals

_AT_ONCE = 8_192
REPEATED = "replaced by a later record with the same id"


@dataclass(frozen=True)
class Feedback:
    """Where a job tells its caller what became of the input.

    Args:
        on_reject: Takes each bad record, so that the others go on. By default one raises `RecordError`.
        on_notice: Takes remarks and warnings. By default they are logged.
        counts: Counts the records that were passed over, by cause.

    >>> from tagrank_es import Ranker
    >>> ranker = Ranker([{"id": "1"}, {"id": ""}], feedback=Feedback(on_reject=print))
    photos:2: `id` is empty
    """

    on_reject: OnReject = refuse
    on_notice: Callable[[str], None] = logging.getLogger("tagrank_es").warning
    counts: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Encoder:
    method: Method
    recipe: Recipe
    feedback: Feedback
    vector_model: str | None = None  # That of the voters.

    def photos(self, source: PhotoSource) -> Iterator[Photo]:
        """Checked, and with what the pixels of image files show."""
        settings, on_reject, on_notice = (
            self.method.settings,
            self.feedback.on_reject,
            self.feedback.on_notice,
        )
        made_by = self.vector_model or (DESCRIPTOR if settings.method == "nvlv" else None)
        photos = as_photos(source, on_reject=on_reject, on_notice=on_notice)
        return with_pixels(photos, settings.vision, made_by, on_reject=on_reject, on_notice=on_notice)

    def one(self, photo: PhotoLike) -> Batch:
        """A bad one raises `RecordError`, since there are no others to go on with."""
        strict = replace(self, feedback=replace(self.feedback, on_reject=refuse))
        return self.recipe.encode(list(strict.photos([photo])), self.method.modalities)

    def batches(self, source: PhotoSource) -> Iterator[Batch]:
        """A stream of any length."""
        return (
            self.recipe.encode(some, self.method.modalities) for some in chunks(self.photos(source), _AT_ONCE)
        )

    def collect(self, source: PhotoSource) -> Batch:
        """A whole collection, in which the last record with an id wins."""
        batch, repeated = self.recipe.collect(self.photos(source), self.method.modalities)
        self.feedback.counts[REPEATED] += repeated
        if self.method.settings.vision and len(batch) and not batch.has_vector("visual").any():
            self.feedback.on_notice(
                "warning: no photo is an image file or has a visual vector, so --vision changes nothing"
            )
        return batch

    @property
    def image_model(self) -> str | None:
        """What `with_image` looks with. A model is loaded only where the settings name it."""
        vision = self.method.settings.vision
        return vision if isinstance(vision, str) else DESCRIPTOR if self.vector_model == DESCRIPTOR else None

    def with_image(self, photo: PhotoLike, image: bytes) -> Photo:
        if self.image_model is None:
            raise SettingsError("there is no model to look at an `image` with: start with --vision")
        return _visuals(self.image_model).add_to(next(as_photos([photo])), image)


@cache
def _visuals(model: str) -> "Visuals":
    from tagrank_es.vision.extract import Visuals

    return Visuals(None if model == DESCRIPTOR else model)

"""Visual concepts and vectors for photos that have image files."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from io import BytesIO
from itertools import chain, pairwise
from typing import Any, NamedTuple

from msgspec.structs import replace

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.vectors import VectorCheck
from tagrank_es.errors import RecordError, SettingsError
from tagrank_es.photo import Modality, Photo
from tagrank_es.readers.images.pixels import image_path
from tagrank_es.readers.rejections import OnReject, Rejection, refuse, report
from tagrank_es.runtime.parallel import chunks, usable_cores
from tagrank_es.vision.cache import IMAGE_VECTORS, ImageCache, Vectors, as_stored
from tagrank_es.vision.concepts import ConceptScorer
from tagrank_es.vision.encoders import DescriptorEncoder, Encoder, ModelEncoder
from tagrank_es.vision.progress import Progress
from tagrank_es.vision.source import file_version

_PHOTOS_PER_SAVE = 32
_MOST_DECODERS = 4  # Each can hold a whole image.

_LOG = logging.getLogger(__name__)


def with_visuals(
    photos: Iterable[Photo],
    model: str | None,
    concepts: Iterable[str] | None = None,
    on_reject: OnReject = refuse,
    *,
    keep_unreadable: bool = False,
) -> Iterator[Photo]:
    """The `photos` in order, those that have image files with what `Visuals(model, concepts)` finds in them.

    An unreadable image raises `RecordError`, unless `on_reject` takes it; then the others go on. With
    `keep_unreadable` it is only logged, and its photo goes on as it came.

    >>> [photo.vectors for photo in with_visuals([Photo(id="no file")], None)]
    [{}]
    """
    return Visuals(model, concepts).add_to_files(photos, on_reject, keep_unreadable=keep_unreadable)


class _Job(NamedTuple):
    photo: Photo
    version: str = ""  # Of its file.
    found: "Vectors | Future[Any] | RecordError | None" = None  # None for a photo that has no image file.


class Visuals:
    """Finds vectors and visual concepts in images. Threads may share one.

    `model` is an image-text model's name or folder, or None for the colour and texture descriptor. It is
    loaded at the first image that needs it, and stays. `concepts` replaces the default visual concepts.

    >>> from PIL import Image
    >>> Image.new("RGB", (64, 64), "red").save(file := BytesIO(), "PNG")
    >>> Visuals(None).add_to(Photo(id="1"), file.getvalue()).vectors["visual"].shape
    (226,)
    """

    def __init__(self, model: str | None, concepts: Iterable[str] | None = None) -> None:
        if model is None and concepts is not None:
            raise SettingsError("visual concepts need an image-text model: add --vision")
        self._encoder: Encoder = DescriptorEncoder() if model is None else ModelEncoder(model)
        self._scorer = None if model is None else ConceptScorer(model, concepts)
        self._cache = ImageCache(self._encoder.version)

    def add_to(self, photo: Photo, image: bytes) -> Photo:
        """For an uploaded `image`, of which nothing is kept. An unusable one raises `RecordError`."""
        (rows,) = self._encoder.encode([self._encoder.prepare(BytesIO(image))])
        return self._described(photo, _named(map(as_stored, rows)))

    def add_to_files(
        self,
        photos: Iterable[Photo],
        on_reject: OnReject = refuse,
        *,
        keep_unreadable: bool = False,
        wanted: Callable[[Photo], bool] = lambda _: True,
    ) -> Iterator[Photo]:
        """As `with_visuals`, with this object's model and concepts. It looks only at `wanted` photos."""
        check = VectorCheck("earlier photos")
        for photo, _, found in self._finish(
            _job_for(photo) if wanted(photo) else _Job(photo) for photo in photos
        ):
            if isinstance(found, RecordError):
                rejection = Rejection(str(image_path(photo)), None, str(found))
                if not keep_unreadable:
                    report(rejection, on_reject, photo.origin)
                    continue
                _LOG.warning("%s; its pixels are not used", rejection)
            described = self._described(photo, found) if isinstance(found, dict) else photo
            try:
                check.admit(described)
            except RecordError as misfit:
                raise SettingsError(
                    f"these inputs cannot be mixed (try --no-vision): {photo.id}: {misfit}"
                ) from None
            yield described

    def _finish(self, waiting: Iterable[_Job]) -> Iterator[_Job]:
        decoders = ThreadPoolExecutor(min(usable_cores(), _MOST_DECODERS))
        started = (self._start(some, decoders) for some in chunks(waiting, _PHOTOS_PER_SAVE))
        try:
            with Progress(desc="embedding", unit=" images") as progress:
                # The next chunk decodes while this one is encoded.
                for jobs, _ in pairwise(chain(started, [[]])):
                    fresh = self._encode(jobs)
                    progress.update(len(fresh))
                    yield from (_Job(photo, key, fresh.get(key, found)) for photo, key, found in jobs)
        finally:
            decoders.shutdown(cancel_futures=True)

    def _start(self, jobs: list[_Job], decoders: ThreadPoolExecutor) -> list[_Job]:
        cached = self._cache.get([job.version for job in jobs if job.version])
        for place, (photo, version, _) in enumerate(jobs):
            if version in cached:
                jobs[place] = _Job(photo, version, cached[version])
            elif version and (path := image_path(photo)):
                self._encoder.load()  # In this thread, where a signal can stop a download.
                jobs[place] = _Job(photo, version, decoders.submit(self._encoder.prepare, path))
        return jobs

    def _encode(self, jobs: list[_Job]) -> dict[str, Vectors | RecordError]:
        decoding = {version: found for _, version, found in jobs if isinstance(found, Future)}
        errors = {version: job.exception() for version, job in decoding.items()}
        failed = {version: error for version, error in errors.items() if isinstance(error, RecordError)}
        prepared = {version: job.result() for version, job in decoding.items() if version not in failed}
        if not prepared:
            return {**failed}
        encoded = self._encoder.encode(list(prepared.values()))
        return {**failed, **self._cache.add(dict(zip(prepared, map(_named, encoded), strict=True)))}

    def _described(self, photo: Photo, found: Vectors) -> Photo:
        concepts: dict[Modality, dict[str, float]] = (
            {"visual": self._scorer.confidences(found["visual"])} if self._scorer else {}
        )
        others = {name: vector for name, vector in photo.vectors.items() if name not in IMAGE_VECTORS}
        return replace(
            photo, concepts=photo.concepts | concepts, vectors=others | found, vector_model=self._encoder.name
        )


def _named(rows: Iterable[Floats]) -> Vectors:
    return dict(zip(IMAGE_VECTORS, rows, strict=False))


def _job_for(photo: Photo) -> _Job:
    try:
        path = image_path(photo)
        return _Job(photo, file_version(path) if path else "")
    except OSError as error:
        return _Job(photo, found=RecordError(error.strerror))

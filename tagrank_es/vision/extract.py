"""Visual concepts and vectors for photos that are image files."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from io import BytesIO
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.vectors import VectorCheck
from tagrank_es.errors import RecordError, SettingsError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Rejection, refuse
from tagrank_es.readers.images.pixels import image_path
from tagrank_es.runtime.parallel import chunks
from tagrank_es.vision.cache import VectorCache, as_stored
from tagrank_es.vision.concepts import ConceptScorer
from tagrank_es.vision.encoders import DescriptorEncoder, Encoder, ModelEncoder
from tagrank_es.vision.source import file_version

OnReject = Callable[[Rejection], None]

_PHOTOS_PER_SAVE = 32
_MOST_DECODERS = 4  # Each can hold a whole image.


def with_visuals(
    photos: Iterable[Photo],
    model: str | None,
    concepts: Iterable[str] | None = None,
    on_reject: OnReject = refuse,
) -> Iterator[Photo]:
    """The photos in order, those that are image files with what `Visuals` finds in them.

    An unreadable image raises `RecordError`, unless `on_reject` takes it; then the others go on.
    """
    return Visuals(model, concepts).add_to_files(photos, on_reject)


class _Job(NamedTuple):
    photo: Photo
    key: str = ""  # In the cache.
    found: "Floats | Future[Any] | RecordError | None" = None  # None for a photo that is no image file.


class Visuals:
    """A model's vector and visual concepts or, with no model, the colour and texture descriptor.

    The model is loaded at the first image that needs it, and stays. Threads may share one `Visuals`.
    """

    def __init__(self, model: str | None, concepts: Iterable[str] | None = None) -> None:
        if model is None and concepts is not None:
            raise SettingsError("visual concepts need an image-text model: add --vision")
        self._encoder: Encoder = DescriptorEncoder() if model is None else ModelEncoder(model)
        self._scorer = None if model is None else ConceptScorer(model, concepts)
        self._cache = VectorCache("images", self._encoder.version)

    def add_to(self, photo: Photo, image: bytes) -> Photo:
        """For an uploaded image, of which nothing is kept. An unusable one raises `RecordError`."""
        (vector,) = self._encoder.encode([self._encoder.prepare(BytesIO(image))])
        return self._described(photo, as_stored(vector))

    def add_to_files(self, photos: Iterable[Photo], on_reject: OnReject = refuse) -> Iterator[Photo]:
        check = VectorCheck("earlier photos")
        decoders = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_DECODERS))
        try:
            started = (
                [self._start(photo, decoders) for photo in some] for some in chunks(photos, _PHOTOS_PER_SAVE)
            )
            # The next chunk decodes while this one is encoded.
            for jobs, _ in pairwise(chain(started, [[]])):
                for photo in self._finish(jobs, on_reject):
                    try:
                        check.admit(photo)
                    except RecordError as misfit:
                        raise SettingsError(f"these inputs cannot be mixed: {photo.id}: {misfit}") from None
                    yield photo
        finally:
            decoders.shutdown(cancel_futures=True)

    def _start(self, photo: Photo, decoders: ThreadPoolExecutor) -> _Job:
        path: Path | None = image_path(photo)
        if path is None:
            return _Job(photo)
        try:
            key = file_version(path)
        except OSError as error:
            return _Job(photo, found=RecordError(error.strerror))
        cached = self._cache.get([key])
        return _Job(photo, key, cached[key] if cached else decoders.submit(self._encoder.prepare, path))

    def _finish(self, jobs: list[_Job], on_reject: OnReject) -> Iterator[Photo]:
        fresh = self._encode({key: found for _, key, found in jobs if isinstance(found, Future)})
        for photo, key, found in jobs:
            result = fresh[key] if isinstance(found, Future) else found
            if isinstance(result, RecordError):
                on_reject(Rejection(str(image_path(photo)), None, str(result)))
            else:
                yield photo if result is None else self._described(photo, result)

    def _encode(self, decoding: "dict[str, Future[Any]]") -> "dict[str, Floats | RecordError]":
        failed = {
            key: error for key, job in decoding.items() if isinstance(error := job.exception(), RecordError)
        }
        prepared = {key: job.result() for key, job in decoding.items() if key not in failed}
        if not prepared:
            return {**failed}
        vectors = self._encoder.encode(list(prepared.values()))
        return {**failed, **self._cache.add(dict(zip(prepared, vectors, strict=True)))}

    def _described(self, photo: Photo, vector: Floats) -> Photo:
        concepts = (
            {**photo.concepts, "visual": self._scorer.confidences(vector)} if self._scorer else photo.concepts
        )
        vectors = {**photo.vectors, "visual": vector}
        return replace(photo, concepts=concepts, vectors=vectors, vector_model=self._encoder.name)

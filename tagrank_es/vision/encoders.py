"""The two ways from pixels to a vector: an image-text model, and the colour and texture descriptor."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.readers.images.pixels import open_image
from tagrank_es.vision import DESCRIPTOR, descriptor
from tagrank_es.vision.source import ModelSource


class Encoder(Protocol):
    name: str  # A record's `vector_model`.
    version: str  # What the cache goes by.

    def load(self) -> object:
        """Make ready, which may take long the first time."""

    def prepare(self, file: Path | IO[bytes]) -> Any:
        """The work on one image, which runs in a thread. An unusable image raises `RecordError`."""

    def encode(self, prepared: Sequence[Any]) -> Floats:
        """Unit vectors as [image, vector, channel]: the whole image's, then any of its salient region."""


class DescriptorEncoder:
    name = version = DESCRIPTOR

    def load(self) -> None:
        pass

    def prepare(self, file: Path | IO[bytes]) -> Floats:
        return descriptor.describe(open_image(file, descriptor.SIDE))

    def encode(self, prepared: Sequence[Floats]) -> Floats:
        return np.stack(prepared)[:, None]


class ModelEncoder(ModelSource):
    def prepare(self, file: Path | IO[bytes]) -> Any:
        model = self.load()
        # JPEG's own shrinking is coarse, so leave the last halving to the model's filter.
        return model.prepare(open_image(file, 2 * model.side))

    def encode(self, prepared: Sequence[Any]) -> Floats:
        return self.load().embed_images(prepared)

"""Where in an image its salient region lies, and where a tag's subject does. For the default model."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.photo import tag_key
from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.concepts import arbitrary_vectors
from tagrank_es.vision.encoders import ModelEncoder
from tagrank_es.vision.saliency import matching_region, saliency, smooth
from tagrank_es.vision.tags import TagEmbedder

if TYPE_CHECKING:
    from tagrank_es.vision.siglip.image import ImageTower, Patches
    from tagrank_es.vision.siglip.model import Siglip

# How far a patch's cosine with a tag must exceed its cosine with arbitrary words, for the tag to be seen.
_LEAST_MATCH = 0.045
_IN_BOX = 0.5


class Region(NamedTuple):
    """A part of the upright image.

    `weights` holds 14 rows of 14 numbers from 0 to 1, for a grid stretched over the whole image. `box` is
    (left, top, right, bottom), as shares of the width and height, around the weights of 0.5 or more.

    >>> Region.of(np.array([[0, 1.0], [0, 0.2]])).box
    (0.5, 0.0, 1.0, 0.5)
    """

    box: tuple[float, float, float, float]
    weights: list[list[float]]

    @classmethod
    def of(cls, weights: Floats) -> "Region":
        """The region of a square grid's `weights`, which may come as one row in reading order."""
        side = round(weights.size**0.5)
        grid = weights.reshape(side, side).astype(np.float64).round(3)
        inside = np.argwhere(grid >= _IN_BOX)
        top, left, bottom, right = (np.r_[inside.min(0), inside.max(0) + 1] / side).round(4).tolist()
        return cls((left, top, right, bottom), grid.tolist())


def salient_region(image: Path | str | bytes) -> Region:
    """The important part of `image`, a file's path or its contents. An unusable one raises `RecordError`.

    >>> from PIL import Image
    >>> picture, file = Image.new("RGB", (400, 400), "white"), BytesIO()
    >>> picture.paste("red", (60, 60, 180, 180))
    >>> picture.save(file, "PNG")
    >>> left, top, right, bottom = salient_region(file.getvalue()).box
    >>> left < 0.3 < right and top < 0.3 < bottom
    True
    """
    return Region.of(saliency(_look_at(image)[1].similarity))


def tag_region(image: Path | str | bytes, tag: str) -> Region | None:
    """The part of `image` that `tag` names, or None if no part matches it.

    `image` is a file's path or its contents, and an unusable one raises `RecordError`. Neither it nor
    the tag is written to the cache.

    >>> from PIL import Image
    >>> Image.new("RGB", (400, 400), "white").save(file := BytesIO(), "PNG")
    >>> print(tag_region(file.getvalue(), "giraffe"))
    None
    """
    tower, patches = _look_at(image)
    embedder = TagEmbedder()
    direction = embedder.embed_query(tag_key(tag)) - arbitrary_vectors(embedder).mean(0)
    matches = smooth(tower.patch_vectors(patches) @ direction, patches.similarity)
    if matches.max() < _LEAST_MATCH:
        return None
    return Region.of(matching_region(matches, patches.similarity))


def _look_at(image: Path | str | bytes) -> "tuple[ImageTower, Patches]":
    encoder = ModelEncoder(DEFAULT_MODEL)
    pixels = encoder.prepare(BytesIO(image) if isinstance(image, bytes) else Path(image))
    tower = cast("Siglip", encoder.load()).image_tower()
    return tower, tower.encode(pixels)

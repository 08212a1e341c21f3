"""The image-text model's cosine, set against what is usual for the tag and for the photo.

Raw cosines differ from tag to tag and from model to model. These differences carry over.
"""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText

# Their mean stands for "any tag at all".
_ANY_TAGS = (
    "art blue city dog family food holiday light nature old people sky street travel water 2008 john nikon"
)
_USUAL_SPREAD = 0.02
_PRIOR_PHOTOS = 10


class ImageTextFeatures(NamedTuple):
    """One number an entry each."""

    for_photo: Floats  # The cosine, less that of any tag with this photo.
    for_tag: Floats  # The cosine, less this tag's mean over the collection.
    for_both: Floats
    deviations: Floats  # `for_tag`, in standard deviations.
    tag_mean: Floats
    tag_spread: Floats


def see(model: ImageText, context: QueryContext, tags: SparseRows) -> ImageTextFeatures:
    """For tags of photos that have vectors."""
    cosines, asked, embeddings = model.compare(context, tags)
    any_tag = model.embedder.embed(_ANY_TAGS.split()).mean(axis=0, dtype=np.float64)
    photos, mean, covariance = context.statistics.derive(_moments) or (0, 0 * any_tag, np.diag(0 * any_tag))
    trust = photos / (photos + _PRIOR_PHOTOS)
    tag_mean = (trust * (embeddings - any_tag) @ mean)[asked.ids]
    variance = trust * ((embeddings @ covariance) * embeddings).sum(axis=1) + (1 - trust) * _USUAL_SPREAD**2
    spread, photo_mean = np.sqrt(variance)[asked.ids], (context.batch.vectors["visual"] @ any_tag)[asked.rows]
    for_photo = cosines - photo_mean
    for_tag = cosines - tag_mean - trust * (mean @ any_tag) - (1 - trust) * photo_mean
    return ImageTextFeatures(for_photo, for_tag, for_photo - tag_mean, for_tag / spread, tag_mean, spread)


def _moments(statistics: Statistics) -> tuple[int, Floats, Floats] | None:
    if not (known := statistics.sample.has_vector("visual")).any():
        return None
    vectors = statistics.sample.vectors["visual"][known].astype(np.float64)
    mean = vectors.mean(axis=0)
    return len(vectors), mean, vectors.T @ vectors / len(vectors) - np.outer(mean, mean)

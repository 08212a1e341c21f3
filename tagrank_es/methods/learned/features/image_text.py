"""The image-text model's cosine, set against what is usual for the tag and for the photo.

Raw cosines differ from tag to tag and from model to model. These differences carry over.
"""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.learned.features.declaration import FeatureGroup, Free, Linear, Rising, View, either
from tagrank_es.methods.learned.features.inputs import Inputs

# Their mean stands for "any tag at all".
_ANY_TAGS = (
    "art blue city dog family food holiday light nature old people sky street travel water 2008 john nikon"
)
_USUAL_SPREAD = 0.02
_PRIOR_PHOTOS = 10


class ImageTextFeatures(NamedTuple):
    for_photo: Linear  # The cosine, less that of any tag with this photo.
    for_tag: Rising  # The cosine, less this tag's mean over the collection.
    for_both: Linear
    deviations: Rising  # `for_tag`, in standard deviations.
    tag_mean: Free
    tag_spread: Free
    specificity: Free  # How far the tag's embedding is from that of any tag.


def _image_text(inputs: Inputs) -> ImageTextFeatures:
    """A translated tag is also tried as typed, since the model knows names that a translation would spoil."""
    tags, texts = inputs.tags, inputs.texts
    found = np.zeros((2, len(ImageTextFeatures._fields), len(tags.ids)))
    seen = inputs.has_vector[tags.rows] & (True if inputs.wanted is None else inputs.wanted)
    translated = seen & (tags.each(_opening, object) != texts.each(_opening, object))
    for values, reading, chosen in zip(found, (tags, texts), (seen, translated), strict=True):
        if chosen.any():
            values[:, chosen] = _compared(inputs, reading.where(chosen))
    typed, english = (ImageTextFeatures(*values) for values in found)
    return ImageTextFeatures(*np.where(translated & (english.for_both > typed.for_both), english, typed))


def _opening(text: str) -> str:
    """The same for a tag and its English words, where those differ only in spacing or by a plural."""
    return text.replace(" ", "").removesuffix("s")[:5]


def _compared(inputs: Inputs, texts: SparseRows) -> ImageTextFeatures:
    model, context = inputs.image_text, inputs.context
    assert model
    cosines, asked, embeddings = model.compare(context, texts)
    any_tag = model.embedder.embed(_ANY_TAGS.split()).mean(axis=0, dtype=np.float64)
    photos, mean, covariance = context.statistics.derive(_moments) or (0, 0 * any_tag, np.diag(0 * any_tag))
    trust = photos / (photos + _PRIOR_PHOTOS)
    tag_mean = (trust * (embeddings - any_tag) @ mean)[asked.ids]
    variance = trust * ((embeddings @ covariance) * embeddings).sum(axis=1) + (1 - trust) * _USUAL_SPREAD**2
    spread, photo_mean = np.sqrt(variance)[asked.ids], (context.batch.vectors["visual"] @ any_tag)[asked.rows]
    for_photo = cosines - photo_mean
    for_tag = cosines - tag_mean - trust * (mean @ any_tag) - (1 - trust) * photo_mean
    specificity = np.linalg.norm(embeddings - any_tag, axis=1)[asked.ids]
    return ImageTextFeatures(
        for_photo, for_tag, for_photo - tag_mean, for_tag / spread, tag_mean, spread, specificity
    )


def _moments(statistics: Statistics) -> tuple[int, Floats, Floats] | None:
    if not (known := statistics.sample.has_vector("visual")).any():
        return None
    vectors = statistics.sample.vectors["visual"][known].astype(np.float64)
    mean = vectors.mean(axis=0)
    return len(vectors), mean, vectors.T @ vectors / len(vectors) - np.outer(mean, mean)


def _is_seen(inputs: Inputs) -> Flags:
    return inputs.views == View.VISION.value


_REASON = either(
    "The image-text model sees it in the picture.", "The image-text model does not see it in the picture."
)
GROUPS = (FeatureGroup("image_text", ImageTextFeatures, _image_text, _REASON, _is_seen, View.VISION),)

"""Centroid similarity: how much a photo looks like other people's photos with the tag.

In a whitened space, closeness to a tag's centroid is a linear discriminant for that tag.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled
from tagrank_es.columns.dots import dot
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.learned.features.declaration import FeatureGroup, Free, Linear, Rising, View
from tagrank_es.methods.learned.features.inputs import Inputs
from tagrank_es.methods.learned.sample_senses import SampleSenses
from tagrank_es.methods.learned.whitening import Whitening
from tagrank_es.methods.learned.words import describe, in_english
from tagrank_es.methods.usage import Usage

_FEWEST_VOICES = 3  # That a tag needs, to stand for related tags.
_VOICES_FOR_HALF = 50


class CentroidFeatures(NamedTuple):
    mean: Rising  # The mean similarity to the tag's photos.
    cosine: Rising  # With their centroid.
    sure_cosine: Linear  # The same, held down where they are few.
    surprise: Rising  # Their summed similarity, in units of what chance gives.
    cohesion: Free  # Their mean similarity to each other.
    related: Linear  # The cosine of the tag's embedding and the one that similar photos' tags predict.
    usual_cohesion: Free  # That of the collection's tags, which is low where vectors say little.


class _Sums(NamedTuple):
    """Over the photos that stand for each tag's uses. Each array by tag has a last row for unknown tags."""

    photos: Floats  # The sample's, each times its mass.
    masses: Floats
    use_rows: Ints
    centroids: Floats
    mass: Floats
    mass_of_squares: Floats
    pairs: Floats  # The similarities of all pairs of different photos.
    embeddings: Floats  # Of the common tags, scaled; zeros for the others.
    to_embedding: Floats  # At [embedding's axis, photo's axis], a linear map.


class _Centroids:
    def __init__(self, _: Statistics, sample: SampleSenses, dense: bool) -> None:
        from scipy.sparse import csr_array

        usage, self.whitening = sample.by_voice, Whitening(sample.photos, dense)
        rows, weights = usage.use_rows[:-1], np.zeros(len(sample.photos))
        weights[rows] = usage.use_weights[:-1]
        # A tag says more about a photo when it is one of few.
        masses = self.whitening.is_known * np.sqrt(6 * weights / np.maximum(usage.tags.sizes, 1))
        photos = (self.whitening.project(sample.photos) * masses[:, None]).astype(np.float32)
        uses = csr_array(
            (np.ones(len(rows), np.float32), (usage.use_tags[:-1], rows)), (usage.size, len(photos))
        )
        centroids, mass, mass_of_squares = uses @ photos, uses @ masses, uses @ masses**2
        pairs = _squares(centroids) - uses @ _squares(photos)
        common = usage.tag_users >= _FEWEST_VOICES
        embeddings = _embeddings(sample, common) / np.sqrt(mass + 10, dtype=np.float32)[:, None]
        to_embedding = (embeddings[common].T.astype(np.float64) @ centroids[common]).astype(np.float32)
        self.sums = _Sums(
            photos, masses, usage.use_rows, centroids, mass, mass_of_squares, pairs, embeddings, to_embedding
        )
        self.usual_cohesion = pairs[common].sum() / ((mass**2 - mass_of_squares)[common].sum() + 100)


def _squares(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows, dtype=np.float64)


def _embeddings(sample: SampleSenses, chosen: Flags) -> Floats:
    """For each chosen sense, the mean of its tags' embeddings, less the mean of them all."""
    tags, senses = sample.photos.tags, sample.entry_senses
    kept, known = chosen[senses.ids], sample.lexicon.known(tags)
    texts = in_english(sample.lexicon, tags.where(kept), senses.where(kept), known[kept])
    pairs = np.unique(senses.ids[kept] * np.int64(len(texts.names)) + texts.ids)
    ids, text_ids = np.divmod(pairs, max(len(texts.names), 1))
    rows = describe(texts.names).embeddings[text_ids].astype(np.float64)
    means = np.zeros((len(chosen), rows.shape[1]))
    np.add.at(means, ids, (rows - rows.sum(axis=0) / max(len(rows), 1)) / np.bincount(ids)[ids, None])
    return means.astype(np.float32)


def _similarity(dense: bool, inputs: Inputs) -> CentroidFeatures:
    centroids, texts = inputs.context.statistics.derive(_Centroids, inputs.sample, dense), inputs.texts
    found = np.zeros((len(CentroidFeatures._fields), len(texts.ids)))
    photos = centroids.whitening.project(inputs.batch)
    _compare(photos, (texts.starts, texts.ids, inputs.words.embeddings), inputs.usage, centroids.sums, found)
    found[-1] = centroids.usual_cohesion
    return CentroidFeatures(*found)


@compiled
def _compare(
    photos: Floats, texts: tuple[Ints, Ints, Floats], usage: Usage, sums: _Sums, found: Floats
) -> None:
    """Each sum is taken without the photo that stands for the asking photo's own voice."""
    starts, text_ids, embeddings = texts
    predicted = np.empty(len(sums.to_embedding), np.float32)
    for row, photo in enumerate(photos):
        if dot(photo, photo) == 0:
            continue
        for axis in range(len(predicted)):
            predicted[axis] = dot(sums.to_embedding[axis], photo)
        own_part = np.zeros(len(predicted))
        for entry in range(starts[row], starts[row + 1]):
            tag, own = usage.ids[entry], sums.use_rows[usage.own_uses[entry]]
            total, pairs = dot(photo, sums.centroids[tag]), sums.pairs[tag]
            mass, spread = sums.mass[tag], sums.mass_of_squares[tag]
            if own >= 0:
                own_photo, own_total = sums.photos[own], dot(photo, sums.photos[own])
                total, mass, spread = (
                    total - own_total,
                    mass - sums.masses[own],
                    spread - sums.masses[own] ** 2,
                )
                pairs -= 2 * (dot(own_photo, sums.centroids[tag]) - dot(own_photo, own_photo))
                if not (usage.ids[starts[row] : entry] == tag).any():
                    own_part += own_total * sums.embeddings[tag].astype(np.float64)
            total, pairs = total * (usage.users[entry] > 0), pairs * (usage.users[entry] > 1)
            found[0, entry] = total / (mass + 1)
            found[1, entry] = total / np.sqrt(max(spread + pairs, 0.25))
            found[2, entry] = found[1, entry] * usage.weight[entry] / (usage.weight[entry] + _VOICES_FOR_HALF)
            found[3, entry] = total / np.sqrt(max(spread, 0.5))
            found[4, entry] = pairs / (mass**2 - spread + 6)
        predicted -= own_part.astype(np.float32)
        length = np.sqrt(dot(predicted, predicted)) + 0.5
        for entry in range(starts[row], starts[row + 1]):
            found[5, entry] = dot(predicted, embeddings[text_ids[entry]]) / length


def _reason(values: CentroidFeatures, raises: bool) -> str | None:
    if not raises:
        return "Little in the photo's look points to this tag."
    if values.cosine > 0:
        return "The photo looks like other people's photos with this tag."
    return "The photo looks like other people's photos with related tags." if values.related > 0 else None


def _by_concepts(inputs: Inputs) -> Flags:
    return inputs.has_concepts & inputs.context.statistics.derive(_in_sample)[0]


def _by_vector(inputs: Inputs) -> Flags:
    return inputs.has_vector & inputs.context.statistics.derive(_in_sample)[1]


def _in_sample(statistics: Statistics) -> tuple[bool, bool]:
    return bool(statistics.sample.has_concepts("visual").any()), bool(
        statistics.sample.has_vector("visual").any()
    )


GROUPS = (
    FeatureGroup(
        "concept_centroid",
        CentroidFeatures,
        partial(_similarity, False),
        _reason,
        _by_concepts,
        View.CONCEPTS,
    ),
    FeatureGroup(
        "vector_centroid", CentroidFeatures, partial(_similarity, True), _reason, _by_vector, View.VECTORS
    ),
)

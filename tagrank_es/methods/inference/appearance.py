"""What each tag looks like: a linear discriminant for it, learned from the photos that carry it.

A tag's direction is the mean of its photos in a whitened space, where what all photos share counts for
little.
"""

from typing import Any

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.precision import unit_rows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.embedding import meanings
from tagrank_es.methods.inference.calibration import Calibration
from tagrank_es.methods.inference.vocabulary import Vocabulary, commonest_names

_MOST_SENSES = _MOST_CONCEPTS = 2_048
_AT_ONCE = 4_096
PLAINLY_VISUAL = 2.0  # The separation at which a tag is judged by the look alone.

# These were chosen by hiding tags, and on graded ones. A pair is for concepts and for vectors.
_RIDGE = (3.0, 1.0)  # Added to the covariance, in units of its mean variance.
_OTHER_TAGS = (0.7, 0.3)  # The weight of how photos with this photo's other tags look.
_CONCEPT_PHOTOS = 30  # The photos with a visual concept of the tag's name count as so many with the tag,
_MEANING_PHOTOS = 10  # and what tags of a like meaning look like counts as so many.


class Appearance:
    """Discriminants for the first `size` senses of a vocabulary, over visual vectors or concepts.

    Attributes:
        separation: For each sense, the mean standardised score of its photos, each left out in turn.
        visibility: For each sense, how far the look can tell whether it applies, from 0 to 1.
        shares: For each sense, the share of the sample's photos that carry it.
        concept_shares: The same for a visual concept of its name.
        examples: For each sense, the number of voices that it was learned from.
    """

    def __init__(self, statistics: Statistics, vocabulary: Vocabulary, dense: bool) -> None:
        sample, self.dense = statistics.sample, dense
        concepts = sample.concepts.get("visual", SparseRows.empty(len(sample)))
        self._concepts = {} if dense else commonest_names(concepts, 1, _MOST_CONCEPTS)
        self.size = size = min(len(vocabulary), _MOST_SENSES)
        rows = np.flatnonzero(sample.has_vector("visual") if dense else sample.has_concepts("visual"))
        features, typed = self.features(sample)[rows], vocabulary.examples[rows][:, :size]
        named = vocabulary.seen[rows][:, :size]
        self.examples, concept_counts = typed.sum(axis=0), named.sum(axis=0)
        self.shares = np.minimum(vocabulary.uses[rows][:, :size].sum(axis=0), 2 * self.examples) / len(rows)
        self.concept_shares = concept_counts / len(rows)
        teachers = (typed + named * (_CONCEPT_PHOTOS / (concept_counts + _CONCEPT_PHOTOS))).T.tocsr()
        self._fit(features, teachers.astype(np.float32), vocabulary.names[:size])
        mass = teachers.sum(axis=1)
        self.visibility = 1 - (1 - (self.separation / PLAINLY_VISUAL).clip(0, 1) * mass / (mass + 10)) ** 2
        centres = _centred_sums(features, typed.T.tocsr(), self._mean) / (self.examples[:, None] + 10)
        self._by_tags = (centres.astype(np.float32) @ self._directions) * self._scales * _OTHER_TAGS[dense]
        np.fill_diagonal(self._by_tags, 0)

    def features(self, batch: Batch) -> Any:
        """What the photos are compared by: a matrix, which is sparse for concepts."""
        if self.dense:
            return batch.vectors["visual"]
        matrix = batch.concepts["visual"].matrix(self._concepts).astype(np.float32)
        matrix.sort_indices()
        return matrix

    def scores(self, features: Any, typed: Any) -> Floats:
        """At [photo, sense], a score with mean 0 and variance about 1 over the sample.

        `typed` is the photos' own senses, as `Vocabulary.matrix` gives them. A sense does not see itself.
        """
        scores = features @ self._directions
        scores *= self._scales
        scores -= self._offsets
        typed = typed[:, : self.size]
        scores += (typed * (1 / (typed.sum(axis=1)[:, None] + 2))).tocsr().astype(np.float32) @ self._by_tags
        return scores

    def curve_terms(self) -> Floats:
        """At [sense, term], what the slope and the intercept of its calibration curve are made of."""
        separation, log_share = self.separation, np.log(self.shares + 1e-6)
        return np.column_stack(
            [np.ones(self.size), np.minimum(separation, 2), np.log1p(separation), log_share]
        )

    def curve(self, calibration: Calibration) -> tuple[Floats, Floats]:
        """For each sense, the slope and intercept from a damped score to the log-odds that it is typed."""
        slopes, intercepts = (
            calibration.curves["vectors" if self.dense else "concepts"] @ self.curve_terms().T
        )
        return slopes.clip(0.1), intercepts

    @staticmethod
    def damped(scores: Floats) -> Floats:
        """Scores have a long tail, in which each step says less."""
        return np.arcsinh(scores / 2)

    @staticmethod
    def score_at(damped: Floats) -> Floats:
        """The inverse of `damped`."""
        return 2 * np.sinh(damped.clip(-20, 20))

    def _fit(self, features: Any, teachers: Any, names: list[str]) -> None:
        self._mean = np.asarray(features.mean(axis=0), np.float32)
        covariance = features.T @ features / features.shape[0] - np.outer(self._mean, self._mean)
        ridge = _RIDGE[self.dense] * np.trace(covariance) / len(covariance) + 1e-6
        inverse = _inverse(covariance + ridge * np.eye(len(covariance), dtype=np.float32))
        sums, mass = _centred_sums(features, teachers, self._mean), teachers.sum(axis=1)
        directions = (sums + _MEANING_PHOTOS * _from_meanings(names, sums, mass)) @ inverse
        # In steps, products add up exactly, so a photo scores the same in any batch.
        self._directions = np.ascontiguousarray(unit_rows(directions).T)
        deviations = np.sqrt(((covariance @ self._directions) * self._directions).sum(axis=0).clip(0) + 1e-9)
        self._scales = (1 / deviations).astype(np.float32)
        self._offsets = self._mean @ self._directions * self._scales
        own = teachers.power(2) @ _whitened_squares(features, self._mean, inverse)
        others = ((sums * directions).sum(axis=1) - own) / (np.linalg.norm(directions, axis=1) + 1e-9)
        self.separation = (others * self._scales / (mass + 2)).clip(0)


def _inverse(matrix: Floats) -> Floats:
    """Of a positive definite one. NumPy's own works in double precision, and takes several times as long."""
    from scipy.linalg import cho_factor, cho_solve  # SciPy is slow to import.

    return cho_solve(cho_factor(matrix.astype(np.float32)), np.eye(len(matrix), dtype=np.float32))


def _centred_sums(features: Any, weights: Any, mean: Floats) -> Floats:
    return np.asarray(weights @ features - np.outer(weights.sum(axis=1), mean), np.float32)


def _whitened_squares(features: Any, mean: Floats, inverse: Floats) -> Floats:
    """What each photo adds to its own score for a tag that it carries."""
    pieces = (features[start : start + _AT_ONCE] for start in range(0, features.shape[0], _AT_ONCE))
    squares = np.concatenate([(piece * (piece @ inverse)).sum(axis=1) for piece in pieces])
    return squares - 2 * (features @ (inverse @ mean)) + mean @ inverse @ mean


def _from_meanings(names: list[str], sums: Floats, mass: Floats) -> Floats:
    """Each tag's mean photo as predicted from the other tags', by a Gaussian process over word embeddings."""
    embeddings, known = meanings(names)
    kernel = np.exp(3 * (embeddings @ embeddings.T - 1)) * np.outer(known > 0, known > 0)
    precision = _inverse(kernel + np.diag(0.3 + 5 / (mass + 0.01)))
    means = (sums / (mass[:, None] + 0.01)).astype(np.float32)
    return means - precision @ means / np.diag(precision)[:, None]

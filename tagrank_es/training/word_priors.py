"""Fits the word prior: ridge regressions on a tag's letter n-grams and on its embedding."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import lsqr

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.methods.learned.word_prior import WordPrior, gram_matrix
from tagrank_es.methods.learned.words import describe
from tagrank_es.training.examples import Examples

_FOLDS = 5
_LETTERS_DAMPING, _EMBEDDING_DAMPING = 1.0, 1.7
_MOST_WEIGHT = 5  # Of one text, so that common tags leave room for the others.


class FittedPrior(NamedTuple):
    """Trees must see priors as they will be on new photos, so each fold has one fitted without it."""

    whole: WordPrior
    by_fold: list[WordPrior]

    @classmethod
    def of(cls, examples: Examples, targets: Floats) -> "FittedPrior":
        texts, folds = examples.features.texts, _folds(examples)
        designs = gram_matrix(texts.names), describe(texts.names).embeddings.astype(np.float64)
        centred = targets - np.average(targets, weights=examples.weights)

        def fit(weights: Floats) -> WordPrior:
            totals, sums = (
                np.bincount(texts.ids, some, len(texts.names)) for some in (weights, weights * centred)
            )
            means, roots = sums / np.maximum(totals, 1e-9), np.sqrt(totals / (1 + totals / _MOST_WEIGHT))
            letters, embedding = (
                lsqr(design * roots[:, None], means * roots, damping, atol=1e-3, btol=1e-3)[0]
                for design, damping in zip(designs, (_LETTERS_DAMPING, _EMBEDDING_DAMPING), strict=True)
            )
            return WordPrior(letters.round(3), embedding.round(4))

        return cls(fit(examples.weights), [fit(examples.weights * (folds != fold)) for fold in range(_FOLDS)])

    def held_out(self, examples: Examples) -> Floats:
        """At [model, example], from the prior that never saw the example's photo."""
        texts = examples.features.texts
        return np.array([prior.of(texts.names) for prior in self.by_fold])[_folds(examples), :, texts.ids].T


def _folds(examples: Examples) -> Ints:
    return examples.photos // 1_000 % _FOLDS  # Apart from the outer folds, which go by the last digits.

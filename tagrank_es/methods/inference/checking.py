"""A second look at the few senses that might be suggested, by the photo's own concepts and by its pixels.

A discriminant for `dog` fires on a goat, if few photos show goats. A tagger or an image-text model
knows better.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.inference.appearance import PLAINLY_VISUAL
from tagrank_es.methods.inference.calibration import Calibration
from tagrank_es.methods.inference.categories import with_categories
from tagrank_es.methods.inference.inference import Least, inference_for, log_odds, values_at
from tagrank_es.methods.inference.words import concept_senses, words_of

_LEAST = Least(seen=0.15, unseen=0.15)
_MOST_SEPARATION = 4  # Few of the labelled words have more, so little is known past it.
_VERY_SURE = 0.95
_NEAR_BEST = 0.9  # A concept is a candidate if the tagger is this sure of it, against its surest.


class Checks(NamedTuple):
    """The candidates that can be checked in one way, and at [candidate, term] what that way weighs."""

    which: Flags
    terms: Floats


def candidates(context: QueryContext, own: SparseRows, calibration: Calibration) -> SparseRows:
    """Senses of the vocabulary, weighted by their inferred probabilities. The photo's own may be there."""
    inference, concepts = inference_for(context), _own_concepts(context)
    sure = concepts.where(concepts.weights >= _NEAR_BEST * _row_maxima(concepts, concepts.weights))
    found = inference.infer(context, own, _LEAST, sure, calibration).matrix()
    # A sense that is too rare to have been learned has no entry yet.
    return SparseRows.from_matrix(
        found.maximum(1e-3 * inference.vocabulary.matrix(sure)), inference.vocabulary.names
    )


def checked(
    context: QueryContext, found: SparseRows, image_text: ImageText | None, calibration: Calibration
) -> SparseRows:
    """The candidates, each weighted by the probability that people would say the photo shows it."""
    probabilities = found.weights.astype(np.float64)
    for way, (which, terms) in checks(context, found, image_text).items():
        probabilities[which] = logistic((terms * calibration.checks[way]).sum(axis=1))
    # The terms are weighed by what owners type, which is too hard on a word that few have had cause to.
    least = calibration.surest_concept * is_surest_concept(context, found)
    return replace(found, weights=np.maximum(probabilities, least))


def is_surest_concept(context: QueryContext, found: SparseRows) -> Flags:
    """Whether each candidate is the thing that its photo's tagger is surest of, and very sure of."""
    concepts = _own_concepts(context)
    surest = concepts.where(concepts.weights >= _row_maxima(concepts, concepts.weights).clip(_VERY_SURE))
    return found.found_in(surest) & inference_for(context).vocabulary.of_kinds("subject")[found.ids]


def checks(context: QueryContext, found: SparseRows, image_text: ImageText | None) -> dict[str, Checks]:
    """Things are checked by "pixels" where the model can see the photo, and else by its "look"."""
    inference, batch = inference_for(context), context.batch
    is_thing, has_vector = inference.vocabulary.is_thing[found.ids], batch.has_vector("visual")[found.rows]
    by_pixels = is_thing & has_vector & (image_text is not None)
    by_look = is_thing & (has_vector | batch.has_concepts("visual")[found.rows]) & ~by_pixels
    terms = _look_terms(context, found)
    ways = {"look": Checks(by_look, terms[by_look])}
    if image_text and by_pixels.any():
        seen = _pixel_terms(context, found.where(by_pixels), image_text)
        ways["pixels"] = Checks(by_pixels, np.hstack([terms[by_pixels], seen]))
    return ways


def _look_terms(context: QueryContext, found: SparseRows) -> Floats:
    """The first three are about the sense, and the others about this photo."""
    inference, concepts = inference_for(context), _own_concepts(context)
    vocabulary, rows, ids = inference.vocabulary, found.rows, found.ids
    tagger_shares = vocabulary.seen_shares[ids]
    surest = with_categories(concepts, context.lexicon)
    surest = surest.heaviest(len(surest.ids))
    confidences = values_at(surest.where(surest.is_first()).matrix(vocabulary.numbering), rows, ids).clip(
        0, 1
    )
    return np.column_stack(
        [
            np.ones(len(ids)),
            np.log1p(inference.separation(context, rows, ids).clip(PLAINLY_VISUAL, _MOST_SEPARATION)),
            1 - vocabulary.typed_outright[ids],
            log_odds(found.weights.clip(0.02)),
            confidences**2,
            (confidences / _row_maxima(found, confidences).clip(0.01)) ** 8
            * confidences,  # Is it the surest?
            # How far owners bear the tagger out, and whether it knows the word but left it out.
            confidences * np.log((vocabulary.shares[ids] / (tagger_shares + 1e-9)).clip(0.01, 1)),
            (confidences == 0) & (tagger_shares > 0) & (concepts.sizes[rows] > 0),
        ]
    )


def _pixel_terms(context: QueryContext, found: SparseRows, image_text: ImageText) -> Floats:
    """The cosine against that of the photo's best candidate, and against the word's usual one."""
    words = found.compact().renamed(lambda sense: " ".join(words_of(sense, context.lexicon)))
    cosines, asked, embeddings = image_text.compare(context, words)
    mean = context.statistics.derive(_mean_vector)
    usual = (embeddings.astype(np.float64) @ mean)[asked.ids] if len(mean) else 0
    return np.column_stack([cosines - _row_maxima(asked, cosines), cosines - usual])


def _own_concepts(context: QueryContext) -> SparseRows:
    return concept_senses(context.batch.autotags, context.lexicon)


def _row_maxima(rows: SparseRows, values: Floats) -> Floats:
    """For each entry, the highest of its row's values."""
    highest = np.full(len(rows), -np.inf)
    np.maximum.at(highest, rows.rows, values)
    return highest[rows.rows]


def _mean_vector(statistics: Statistics) -> Floats:
    """Shrunk, since in a small collection the usual photo may well show the tag."""
    having = statistics.sample.has_vector("visual")
    if not having.any():
        return np.zeros(0)
    return statistics.sample.vectors["visual"].sum(axis=0, dtype=np.float64) / (having.sum() + 10)

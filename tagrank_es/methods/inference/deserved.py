"""Every sense that a photo should be found by, with its probability: typed, inferred or hinted at."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.inference.appearance import concept_senses
from tagrank_es.methods.inference.inference import Inference, inference_for, values_at
from tagrank_es.photo import KINDS

LEAST_PRIORITY = 0.02
MOST_INFERRED = 64  # For one photo. Each takes about 15 bytes in an index.
_LEAST_TYPED = 0.01
_LOOK_WEIGHT = 0.5  # For a typed tag that the look can judge, against its relevance.
_CONCEPT_TRUST = 0.4  # In a visual concept of confidence 1, where the collection teaches nothing of it,
_WORD_TRUST = 0.3  # and in one word of a longer tag.
_JUDGED_KINDS = [KINDS.index("subject"), KINDS.index("style")]


class Deserved(NamedTuple):
    """Senses for each photo, weighted by their probabilities. Of two for one sense, the higher holds."""

    typed: SparseRows  # Entry for entry with the photo's tags.
    inferred: SparseRows  # From other photos, best first.
    hinted: SparseRows  # By the photo's own visual concepts, and by the words within its tags.


def deserved_senses(context: QueryContext, tags: SparseRows) -> Deserved:
    """What the photos of a batch deserve.

    Args:
        context: The photos.
        tags: The keys of each photo's own tags, weighted by their relevance, without the rejected ones.
    """
    inference, own = inference_for(context), context.senses(tags)
    found, priorities = inference.infer(context, own, LEAST_PRIORITY)
    typed = replace(own, weights=_typed_probabilities(context, inference, tags, own, found))
    order = np.lexsort((-priorities.round(6), found.rows))
    best = replace(found, ids=found.ids[order], weights=found.weights[order])
    best = best.where(best.positions < MOST_INFERRED).compact()
    hinted = concept_hints(context).beside(_words_within(typed, context.lexicon))
    unseen = 1 - inference.visibility(context, hinted.rows, hinted.ids_in(inference.vocabulary.numbering))
    hinted = replace(hinted, weights=hinted.weights * unseen)
    hinted = hinted.where(hinted.weights >= 2 * LEAST_PRIORITY)
    return Deserved(typed, without_rejected(context, best), without_rejected(context, hinted))


def concept_hints(context: QueryContext) -> SparseRows:
    """The senses of the photos' own visual concepts, weighted by what they are worth alone."""
    senses = concept_senses(context.batch.autotags, context.lexicon)
    return replace(senses, weights=_CONCEPT_TRUST * senses.weights.clip(0, 1))


def without_rejected(context: QueryContext, senses: SparseRows) -> SparseRows:
    """Without those that a correction has rejected on their photo in any spelling, or a muted owner's."""
    if not context.corrections:
        return senses
    tags, heard = context.batch.tags, senses.where(~context.muted[senses.rows])
    typed = context.senses(tags).where(tags.found_in(context.rejected))
    return heard.without(typed).without(context.senses(context.rejected))


def log_odds(probabilities: Floats) -> Floats:
    """The inverse of `logistic`, kept finite."""
    clipped = probabilities.clip(1e-3, 1 - 1e-3)
    return np.log(clipped / (1 - clipped))


def _typed_probabilities(
    context: QueryContext, inference: Inference, tags: SparseRows, own: SparseRows, found: SparseRows
) -> Floats:
    ids = own.ids_in(inference.vocabulary.numbering)
    inferred, visibility = (
        values_at(found.matrix(), own.rows, ids),
        inference.visibility(context, own.rows, ids),
    )
    look = _LOOK_WEIGHT * visibility
    judged = logistic((1 - look) * log_odds(tags.weights) + look * log_odds(inferred))
    judged = np.maximum(judged, inferred)
    # Whoever searches for a camera, a year or a name wants the photos that carry it, relevant or not.
    on_trust = 0.5 * (1 - visibility) * ~np.isin(context.kinds(tags), _JUDGED_KINDS)
    return np.where(tags.weights < 1, judged + (1 - judged) * on_trust, 1).clip(_LEAST_TYPED)


def words_of(sense: str, lexicon: Lexicon) -> tuple[str, ...]:
    """The words that spell a sense, or the sense itself if it is not made of English words."""
    words = lexicon.words(sense)
    return words if "".join(words) == sense else (sense,)


def _words_within(typed: SparseRows, lexicon: Lexicon) -> SparseRows:
    """So that "bridge" finds `goldengatebridge`."""
    split = (words_of(sense, lexicon) for sense in typed.names)
    words = SparseRows.of([[word for word in some if len(word) > 2] if some[1:] else [] for some in split])
    within = concept_senses(words, lexicon).take(typed.ids)
    weights = _WORD_TRUST * typed.weights[within.rows]
    return SparseRows(within.starts[typed.starts], within.ids, weights, within.names)

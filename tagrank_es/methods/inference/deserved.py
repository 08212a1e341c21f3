"""Every sense that a photo should be found by, with its probability: typed, inferred or hinted at."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.inference.categories import categories_of, with_categories
from tagrank_es.methods.inference.inference import (
    CONCEPT_TRUST,
    Inference,
    Least,
    inference_for,
    log_odds,
    values_at,
)
from tagrank_es.methods.inference.vocabulary import SUBJECT
from tagrank_es.methods.inference.words import concept_senses, words_within
from tagrank_es.photo import KINDS, Kind

MOST_INFERRED = 32  # For one photo. Each takes about 12 bytes in an index.
# A faint likeness still orders a long list of hits. A faint guess at a name or from context only misleads.
_LEAST = Least(seen=0.025, unseen=0.15)
_LEAST_HINT = 0.05
_LEAST_TYPED = 0.01
_LOOK_WEIGHT = 0.5  # For a typed tag that the look can judge, against its relevance.
_CATEGORY_TRUST, _WORD_TRUST = 0.9, 0.4  # In a tag's category, and in one word of a longer tag.
_NAME_TRUST = 0.5  # Whoever searches for a camera, a year or a name wants the photos that carry it.
_JUDGED: tuple[Kind, ...] = ("subject", "style")


class Deserved(NamedTuple):
    """Senses for each photo, weighted by their probabilities. Of two for one sense, the higher holds."""

    typed: SparseRows  # Entry for entry with the photo's tags.
    inferred: SparseRows  # From other photos.
    hinted: SparseRows  # By the categories of its tags, the words within them, and its own visual concepts.


def deserved_senses(context: QueryContext, tags: SparseRows, relevance: Floats) -> Deserved:
    """What the photos of a batch deserve.

    Args:
        context: The photos.
        tags: The keys of each photo's own tags, without the rejected ones.
        relevance: Theirs, entry for entry.
    """
    inference, lexicon, kinds = inference_for(context), context.lexicon, context.kinds(tags)
    is_judged = np.isin(kinds, [KINDS.index(kind) for kind in _JUDGED])
    trusted = np.where(is_judged, relevance, _NAME_TRUST + (1 - _NAME_TRUST) * relevance)
    own = replace(context.senses(tags), weights=trusted)
    implied = implied_senses(own, kinds == SUBJECT, lexicon)
    found = inference.infer(context, own, _LEAST, asked=own.beside(implied))
    typed, implied = (_judged(context, inference, senses, found) for senses in (own, implied))
    concepts = with_categories(_concept_hints(context), lexicon)
    concepts = _scaled(concepts, 1 - _visibility(context, inference, concepts))
    hinted = implied.beside(concepts)
    return Deserved(
        replace(typed, weights=typed.weights.clip(_LEAST_TYPED)),
        without_rejected(context, _likeliest(found.where(found.weights >= _LEAST.seen), inference).compact()),
        without_rejected(context, hinted.where(hinted.weights >= _LEAST_HINT)),
    )


def implied_senses(own: SparseRows, is_subject: Flags, lexicon: Lexicon) -> SparseRows:
    """The categories of a photo's subjects and the words within its tags, at a share of each tag's weight."""
    broader = categories_of(lexicon).broader(own.where(is_subject))
    return _scaled(broader, _CATEGORY_TRUST).beside(_scaled(words_within(own, lexicon), _WORD_TRUST))


def _concept_hints(context: QueryContext) -> SparseRows:
    """The senses of the photos' own visual concepts, weighted by what they are worth alone."""
    senses = concept_senses(context.batch.autotags, context.lexicon)
    return replace(senses, weights=CONCEPT_TRUST * senses.weights.clip(0, 1))


def without_rejected(context: QueryContext, senses: SparseRows) -> SparseRows:
    """Without those that a correction has rejected on their photo in any spelling, or a muted owner's."""
    if not context.corrections:
        return senses
    tags, heard = context.batch.tags, senses.where(~context.muted[senses.rows])
    typed = context.senses(tags).where(tags.found_in(context.rejected))
    rejected, same = typed.beside(context.senses(context.rejected)), categories_of(context.lexicon).main_names
    return heard.without(rejected).without(rejected.renamed(lambda sense: same.get(sense, sense)))


def _likeliest(found: SparseRows, inference: Inference) -> SparseRows:
    """Where a photo has too many, common senses come first, since they are searched for most."""
    priorities = found.weights * np.sqrt(inference.vocabulary.shares[found.ids])
    crowded = np.flatnonzero(found.sizes[found.rows] > MOST_INFERRED)
    order = crowded[np.lexsort((-priorities[crowded].round(7), found.rows[crowded]))]
    kept = np.ones(len(found.ids), np.bool_)
    kept[order] = found.positions[crowded] < MOST_INFERRED
    return found.where(kept)


def _judged(context: QueryContext, inference: Inference, senses: SparseRows, found: SparseRows) -> SparseRows:
    """What the photo's own tags say, set against how it looks. A confirmed tag is past judging."""
    ids = senses.ids_in(inference.vocabulary.numbering)
    inferred = values_at(found.matrix(), senses.rows, ids)
    is_judged = np.append(inference.vocabulary.of_kinds(*_JUDGED), False)[ids] & (senses.weights < 1)
    look = _LOOK_WEIGHT * inference.visibility(context, senses.rows, ids)
    judged = logistic((1 - look) * log_odds(senses.weights) + look * log_odds(inferred))
    return replace(senses, weights=np.maximum(np.where(is_judged, judged, senses.weights), inferred))


def _visibility(context: QueryContext, inference: Inference, senses: SparseRows) -> Floats:
    return inference.visibility(context, senses.rows, senses.ids_in(inference.vocabulary.numbering))


def _scaled(senses: SparseRows, factor: Floats | float) -> SparseRows:
    return replace(senses, weights=senses.weights * factor)

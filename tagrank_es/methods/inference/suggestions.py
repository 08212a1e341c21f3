"""Tags that a photo lacks: the likeliest of those inferred, as its owner would write them."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from tagrank_es.columns.arrays import Flags
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.inference.calibration import shipped_calibration
from tagrank_es.methods.inference.categories import categories_of
from tagrank_es.methods.inference.checking import candidates, checked
from tagrank_es.methods.inference.deserved import without_rejected
from tagrank_es.methods.inference.inference import Inference, inference_for, values_at
from tagrank_es.methods.inference.spellings import Spellings
from tagrank_es.methods.inference.vocabulary import Vocabulary
from tagrank_es.methods.inference.words import words_of, words_within
from tagrank_es.photo import KINDS, Kind, tag_key

LEAST_SCORE = 0.4
_OFFERED: tuple[Kind, ...] = ("subject", "place", "event", "style")
_SELDOM_TYPED = 0.06  # Hardly anyone who tags a bridge adds "structure".
_LONG_NAME = 7  # So many letters do not stand within another tag by chance, as "rain" does in "train".
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ish|ese|ian|ic|al|y|e)$")


def suggest(context: QueryContext, listed: SparseRows, image_text: ImageText | None = None) -> SparseRows:
    """For each photo, up to `settings.suggest` spellings, best first, weighted by their probabilities.

    Args:
        context: The photos.
        listed: The tag keys that they already have.
        image_text: A model to check the candidates against the photos' vectors.
    """
    inference, own, calibration = inference_for(context), context.senses(listed), shipped_calibration()
    vocabulary = inference.vocabulary
    found = candidates(context, without_rejected(context, own), calibration)
    found = checked(context, found, image_text, calibration)
    is_offered = vocabulary.of_kinds(*_OFFERED) & (vocabulary.typed_outright >= _SELDOM_TYPED)
    found = found.where((found.weights >= LEAST_SCORE) & is_offered[found.ids]).compact()
    found = _new_to(without_rejected(context, found), own, context.lexicon)
    spelled = _spelled(context, inference, found.where(_is_distinct(context, inference, found, own)))
    kinds = context.kinds(spelled.renamed(tag_key))
    spelled = spelled.where(np.isin(kinds, [KINDS.index(kind) for kind in _OFFERED]))
    return replace(spelled, weights=spelled.weights.round(4)).heaviest(context.settings.suggest)


def _new_to(found: SparseRows, own: SparseRows, lexicon: Lexicon) -> SparseRows:
    """Without what has the stem of a sense of the photo's, of a word in one, or of a likelier candidate."""
    found = replace(found, weights=found.weights.round(6)).heaviest(len(found.ids))
    same = categories_of(lexicon).main_names
    stems, had = (
        senses.renamed(lambda sense: _stem(same.get(sense, sense)))
        for senses in (found, own.beside(words_within(own, lexicon)))
    )
    texts = [" ".join(senses) for senses in own.lists()]
    pairs = zip(found.entry_names(), found.rows.tolist(), strict=True)
    is_part = np.array([len(sense) >= _LONG_NAME and sense in texts[row] for sense, row in pairs], np.bool_)
    return found.where(stems.is_first() & ~stems.found_in(had) & ~is_part)


@lru_cache(maxsize=1 << 16)
def _stem(sense: str) -> str:
    """The same for `rain` and `rainy`, and for `sun` and `sunny`."""
    return re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", sense))


def _is_distinct(context: QueryContext, inference: Inference, found: SparseRows, own: SparseRows) -> Flags:
    """Whether each sense rephrases neither one that the photo has, nor a commoner candidate."""
    vocabulary = inference.vocabulary
    forms, commoner = inference.statistics.derive(_longer_and_shorter, context.lexicon)
    covered = vocabulary.matrix(own) @ forms + vocabulary.matrix(found) @ commoner
    return values_at(covered, found.rows, found.ids_in(vocabulary.numbering)) == 0


def _longer_and_shorter(statistics: Statistics, lexicon: Lexicon) -> tuple[Any, Any]:
    """At [u, t], whether t only rephrases u; and the same for just the u that are commoner than t.

    `yosemitevalley` and `blue sky` add little to `yosemite` and `sky`, and `national park` nothing to
    `zion national park`.
    """
    vocabulary = statistics.derive(Vocabulary, lexicon)
    words = SparseRows.of([sorted(set(words_of(sense, lexicon))) for sense in vocabulary.names])
    shared = (words.matrix() @ words.matrix().T).tocoo()
    is_shorter = shared.data == words.sizes[shared.col]
    shared.data = ((shared.data == words.sizes[shared.row]) | is_shorter) * 1.0
    commoner = shared.copy()
    commoner.data *= shared.row < shared.col
    return shared.tocsr(), commoner.tocsr()


def _spelled(context: QueryContext, inference: Inference, found: SparseRows) -> SparseRows:
    """Without the senses that nobody has typed in their photo's language."""
    spellings = inference.statistics.derive(Spellings, context.lexicon)
    languages = map(_languages(context, spellings).__getitem__, found.rows.tolist())
    typed = SparseRows.of(
        [[spellings.in_language(*pair) or "" for pair in zip(found.entry_names(), languages, strict=True)]]
    )
    return replace(found, ids=typed.ids, names=typed.names).where(typed.each(bool, np.bool_))


def _languages(context: QueryContext, spellings: Spellings) -> list[str]:
    """By the tags, or else the caption. Without proof of another, it is that of most of the collection."""
    batch, lexicon = context.batch, context.lexicon
    caption = batch.concepts.get("caption", SparseRows.empty(len(batch)))
    words = batch.tags.beside(caption.where(batch.tags.sizes[caption.rows] == 0).compact())
    languages = lexicon.languages(words)
    pairs = zip(languages, words.lists(), strict=True)
    return [code if spellings.is_shown(code, some) else spellings.main_language for code, some in pairs]

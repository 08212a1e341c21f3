"""Tags that a photo lacks: the likeliest of those inferred, as its owner would write them."""

from dataclasses import replace
from typing import Any

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.inference.calibration import Calibration, shipped_calibration
from tagrank_es.methods.inference.deserved import concept_hints, log_odds, without_rejected
from tagrank_es.methods.inference.inference import Inference, Least, inference_for, values_at
from tagrank_es.methods.inference.spellings import Spellings
from tagrank_es.methods.inference.vocabulary import Vocabulary
from tagrank_es.methods.inference.words import words_of
from tagrank_es.photo import KINDS, tag_key

LEAST_SCORE = 0.3
_LEAST_FOR_PIXELS = 0.1  # They can raise a candidate too.
_OFFERED = [KINDS.index(kind) for kind in ("subject", "place", "event", "style", "other")]
_SEEN = [KINDS.index("subject")]


def suggest(context: QueryContext, listed: SparseRows, image_text: ImageText | None = None) -> SparseRows:
    """For each photo, up to `settings.suggest` spellings, best first, weighted by their probabilities.

    Args:
        context: The photos.
        listed: The tag keys that they already have.
        image_text: A model to check the candidates against the photos' vectors.
    """
    inference, own = inference_for(context), context.senses(listed)
    evidence = without_rejected(context, own)
    if image_text is None:
        found = inference.infer(context, evidence, Least(LEAST_SCORE, LEAST_SCORE))
    else:
        found = _checked(context, image_text, pixel_candidates(context, evidence), shipped_calibration())
    found = found.where(found.weights >= LEAST_SCORE).compact()
    found = without_rejected(context, found.without(own))
    spelled = _spelled(context, inference, found.where(_is_distinct(context, inference, found, own)))
    spelled = spelled.where(np.isin(context.kinds(spelled.renamed(tag_key)), _OFFERED))
    return replace(spelled, weights=spelled.weights.round(4)).heaviest(context.settings.suggest)


def pixel_candidates(
    context: QueryContext, own: SparseRows, calibration: Calibration | None = None
) -> SparseRows:
    """The inferred senses, and then those of the photo's visual concepts, which may be too rare to learn."""
    inferred = inference_for(context).infer(
        context, own, Least(_LEAST_FOR_PIXELS, _LEAST_FOR_PIXELS), own, calibration
    )
    inferred = inferred.where(inferred.weights >= _LEAST_FOR_PIXELS)
    hints = concept_hints(context)
    hints = replace(hints, weights=np.full(len(hints.ids), _LEAST_FOR_PIXELS))
    both = inferred.compact().beside(hints.where(context.batch.has_vector("visual")[hints.rows]))
    return both.where(both.is_first())


def image_text_terms(
    context: QueryContext, image_text: ImageText, found: SparseRows, rate: float
) -> tuple[Flags, Floats]:
    """The entries that the pixels can judge, and at [entry, term] what `Calibration.image_text` weighs.

    A cosine is set against the photo's best candidate's, and against the tag's usual one in the collection.
    """
    words = found.renamed(lambda sense: " ".join(words_of(sense, context.lexicon)))
    is_visible = np.isin(context.kinds(words), _SEEN) & context.batch.has_vector("visual")[found.rows]
    cosines, asked, embeddings = image_text.compare(context, words.where(is_visible))
    if not is_visible.any():
        return is_visible, np.zeros((0, 4))
    best = np.full(len(asked), -1.0)
    np.maximum.at(best, asked.rows, cosines)
    mean = context.statistics.derive(_mean_vector)
    usual = (embeddings.astype(np.float64) @ mean)[asked.ids] if len(mean) else 0
    typing = log_odds(1 - (1 - found.weights[is_visible]) ** rate)
    return is_visible, np.column_stack(
        [np.ones(len(typing)), typing, cosines - best[asked.rows], cosines - usual]
    )


def _checked(
    context: QueryContext, image_text: ImageText, found: SparseRows, calibration: Calibration
) -> SparseRows:
    rate, probabilities = calibration.typing_rates["subject"], found.weights.astype(np.float64)
    is_visible, terms = image_text_terms(context, image_text, found, rate)
    probabilities[is_visible] = 1 - (1 - logistic(terms @ calibration.image_text)) ** (1 / rate)
    return replace(found, weights=probabilities)


def _mean_vector(statistics: Statistics) -> Floats:
    """Shrunk, since in a small collection the usual photo may well show the tag."""
    having = statistics.sample.has_vector("visual")
    if not having.any():
        return np.zeros(0)
    return statistics.sample.vectors["visual"].sum(axis=0, dtype=np.float64) / (having.sum() + 10)


def _is_distinct(context: QueryContext, inference: Inference, found: SparseRows, own: SparseRows) -> Flags:
    """Whether each sense is neither a form of one that the photo has, nor of a commoner candidate."""
    vocabulary = inference.vocabulary
    forms, commoner = inference.statistics.derive(_longer_and_shorter, context.lexicon)
    covered = vocabulary.matrix(own) @ forms + vocabulary.matrix(found) @ commoner
    return values_at(covered, found.rows, found.ids_in(vocabulary.numbering)) == 0


def _longer_and_shorter(statistics: Statistics, lexicon: Lexicon) -> tuple[Any, Any]:
    """At [u, t], whether t only rephrases u; and the same for just the u that are commoner than t.

    `yosemitevalley` and `blue sky` add little to `yosemite` and `sky`, and `national park` nothing to
    `zion national park`. But `bridge` is worth adding to `golden gate bridge`.
    """
    vocabulary = statistics.derive(Vocabulary, lexicon)
    words = SparseRows.of([sorted(set(words_of(sense, lexicon))) for sense in vocabulary.names])
    shared = (words.matrix() @ words.matrix().T).tocoo()
    is_shorter = (shared.data == words.sizes[shared.col]) & ~vocabulary.of_kinds("subject")[shared.col]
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
    """By the tags, or else the caption. A photo with no English word is not English for want of proof."""
    batch, lexicon = context.batch, context.lexicon
    caption = batch.concepts.get("caption", SparseRows.empty(len(batch)))
    words = batch.tags.beside(caption.where(batch.tags.sizes[caption.rows] == 0).compact())
    languages = lexicon.languages(words)
    if spellings.main_language == "en":
        return languages
    english = words.row_sums(words.each(lambda word: "en" in lexicon.language_of(word), np.bool_))
    pairs = zip(languages, english.tolist(), strict=True)
    return [spellings.main_language if code == "en" and not count else code for code, count in pairs]

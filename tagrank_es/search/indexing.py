"""From ranked photos to all that is stored of them."""

from dataclasses import replace

import numpy as np

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.store import StoredRanking
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.inference.deserved import Deserved, deserved_senses
from tagrank_es.methods.inference.inference import inference_for
from tagrank_es.methods.inference.spellings import Spellings
from tagrank_es.results import RankedPhoto
from tagrank_es.search.relevance import relevances
from tagrank_es.search.weights import weight_of
from tagrank_es.settings import Settings

VERSION = 2  # Raise it when the same photos would be stored differently, so that `rerank` does them again.

LEAST_INFERRED = 0.3  # For the `inferred` field.


def stored_rankings(
    context: QueryContext, ranked: list[RankedPhoto], added_tags: bool = False
) -> list[StoredRanking]:
    """What to store for each photo of a batch.

    Args:
        context: The one in which the batch was ranked.
        ranked: Its rankings, with corrections applied.
        added_tags: Whether visual and suggested tags go into `relevance` too.
    """
    settings, rejected, tags = context.settings, _rejected(context), context.batch.tags
    if context.corrections:
        tags = tags.beside(context.confirmed.without(tags)).without(rejected)
    values = [relevances(photo.tags + photo.removed, settings) for photo in ranked]
    relevance = [own[key] for own, keys in zip(values, tags.lists(), strict=True) for key in keys]
    deserved = deserved_senses(context, tags, np.array(relevance))
    senses, forms = (
        _likeliest(deserved),
        inference_for(context).statistics.derive(Spellings, context.lexicon).forms,
    )
    fields = zip(
        (
            relevances(photo.tags, settings, added_tags) if photo.removed or added_tags else own
            for photo, own in zip(ranked, values, strict=True)
        ),
        _inferred(deserved, forms),
        replace(senses, weights=weight_of(senses.weights)).dicts(),
        rejected.lists(),
        context.muted.tolist(),
        strict=True,
    )
    return [
        StoredRanking(photo) if private else StoredRanking(photo, *more)
        for photo, private, more in zip(ranked, context.batch.private.tolist(), fields, strict=True)
    ]


def lendable(statistics: Statistics, settings: Settings) -> dict[str, list[str]]:
    """The senses that can be inferred from other photos, each with the spellings it can be stored in."""
    return statistics.derive(Spellings, Lexicon.load(settings.synonyms)).forms


def _rejected(context: QueryContext) -> SparseRows:
    tags = context.batch.tags
    if not context.corrections:
        return SparseRows.empty(len(tags))
    muted = tags.where(context.muted[tags.rows]).without(context.confirmed)
    return context.rejected.beside(muted.without(context.rejected))


def _likeliest(deserved: Deserved) -> SparseRows:
    """Each photo's senses once, each at its highest probability."""
    senses = SparseRows.stack(deserved)
    size, width = len(deserved.typed), max(len(senses.names), 1)
    pairs, pair_of = np.unique(senses.rows % max(size, 1) * np.int64(width) + senses.ids, return_inverse=True)
    highest = np.zeros(len(pairs))
    np.maximum.at(highest, pair_of, senses.weights.round(5))
    return SparseRows.from_entries(size, *np.divmod(pairs, width), highest, senses.names)


def _inferred(deserved: Deserved, forms: dict[str, list[str]]) -> list[dict[str, float]]:
    likely = deserved.inferred.where(deserved.inferred.weights >= LEAST_INFERRED).compact()
    likely = likely.without(deserved.typed).renamed(lambda sense: forms[sense][0])
    return replace(likely, weights=likely.weights.round(3)).heaviest(len(likely.ids)).dicts()

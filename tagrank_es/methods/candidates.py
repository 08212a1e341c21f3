"""A batch's tag lists: which tags are on them, and in what order once they are scored."""

from typing import NamedTuple, get_args

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method
from tagrank_es.photo import tag_key
from tagrank_es.results import RankedPhoto, RankedTag, Source
from tagrank_es.settings import Settings

_SOURCES: tuple[Source, ...] = get_args(Source)
_DECIMALS = 6  # So that the last bits of a sum never decide a tie.


class Candidates(NamedTuple):
    """Entry for entry: the owner's tags in their order, then the added, then the suggested."""

    spellings: SparseRows
    keys: SparseRows
    sources: Ints

    @classmethod
    def of(cls, context: QueryContext, method: Method) -> "Candidates":
        batch = context.batch
        candidates = cls(batch.spellings, batch.tags, np.zeros(len(batch.tags.ids), np.int64))
        if added := method.added(context):
            candidates = candidates._with(added, "visual")
        if context.settings.suggest:
            candidates = candidates._with(method.suggest(context, candidates.keys), "suggested")
        return candidates

    def _with(self, more: SparseRows, source: Source) -> "Candidates":
        if not len(more.ids):
            return self
        spellings = self.spellings.beside(more.where(more.each(tag_key, bool)))
        keys = spellings.renamed(tag_key)
        sources = np.full(len(keys.ids), _SOURCES.index(source))
        sources[keys.positions < self.keys.sizes[keys.rows]] = self.sources
        is_first = keys.is_first()
        return Candidates(spellings.where(is_first), keys.where(is_first), sources[is_first])

    def order(self, scores: Floats) -> Ints:
        """The entries with each photo's best first, its unscored last, and ties as they were listed."""
        return np.lexsort((-scores.round(_DECIMALS), self.keys.rows))

    def ranked_tags(self, scores: Floats) -> list[list[RankedTag]]:
        order = self.order(scores)
        shown = (scores[order].round(_DECIMALS) + 0.0).astype(object)  # Adding zero turns -0.0 into 0.0.
        shown[np.isnan(scores[order])] = None
        names = map(self.spellings.names.__getitem__, self.spellings.ids[order].tolist())
        sources = map(_SOURCES.__getitem__, self.sources[order].tolist())
        return self.keys.split(list(map(RankedTag, names, shown.tolist(), sources)))


def separate_noise(photos: list[RankedPhoto], settings: Settings) -> None:
    """Move the owner's tags that score under `min_score` to `removed`. Unscored and kept tags stay."""
    if (bar := settings.min_score) is None:
        return
    spared = frozenset(map(tag_key, settings.keep))
    for photo in photos:
        tags, photo.tags = photo.tags, []
        for tag in tags:
            if tag.score is None or tag.score >= bar or tag_key(tag.tag) in spared:
                photo.tags.append(tag)
            elif tag.source == "user":
                photo.removed.append(tag)

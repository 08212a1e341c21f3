"""A batch's tag lists: which tags are on them, with what scores, in what order, and which are set apart."""

from typing import NamedTuple, get_args

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method
from tagrank_es.photo import KINDS, tag_key
from tagrank_es.results import RankedPhoto, RankedTag, Source
from tagrank_es.settings import Settings

_SOURCES: tuple[Source, ...] = get_args(Source)
_OWN = _SOURCES.index("user")
_DECIMALS = 6  # So that the last bits of a sum never decide a tie.


class _Listed(NamedTuple):
    """Entry for entry: the owner's tags in their order, and then the others as they were appended."""

    spellings: SparseRows
    keys: SparseRows
    sources: Ints
    scores: Floats

    def extended(self, more: SparseRows | None, source: Source) -> "_Listed":
        """With those of `more` that are new to their photo. Their weights are their scores."""
        if more is None or not len(more.ids):
            return self
        spellings = self.spellings.beside(more.where(more.each(tag_key, bool)))
        keys = spellings.renamed(tag_key)
        is_old = keys.positions < self.keys.sizes[keys.rows]
        sources, scores = np.full(len(is_old), _SOURCES.index(source)), spellings.weights.astype(np.float64)
        sources[is_old], scores[is_old] = self.sources, self.scores
        first = keys.is_first()
        return _Listed(spellings.where(first), keys.where(first), sources[first], scores[first])


class Candidates:
    """Every tag that a ranking lists. All arrays go entry for entry with `keys`."""

    def __init__(self, context: QueryContext, method: Method) -> None:
        self._ids, own, corrected = context.batch.ids, context.batch.tags, bool(context.corrections)
        listed = _Listed(context.batch.spellings, own, np.full(len(own.ids), _OWN), np.zeros(len(own.ids)))
        if corrected:
            listed = listed.extended(context.confirmed, "confirmed")
        listed = listed.extended(method.added(context), "visual")
        listed = listed._replace(scores=method.score(context, listed.keys))
        if context.settings.suggest:
            listed = listed.extended(method.suggest(context, listed.keys), "suggested")
        self._spellings, self.keys, self._sources, scores = listed
        self._kinds, self._ties_by_name = context.kinds(self.keys), method.ties_by_name
        if self.keys is not own:  # What was added must not change how the owner's tags are read.
            self._kinds[self._sources == _OWN] = context.kinds(own)

        self.confirmed = self.rejected = np.zeros(len(scores), np.bool_)
        if corrected:
            self.confirmed = self.keys.found_in(context.confirmed)
            self.rejected = self.keys.found_in(context.rejected) | context.muted[self.keys.rows]
            self.rejected &= ~self.confirmed
            scores = np.where(self.confirmed, method.top_score, np.where(self.rejected, 0, scores))
        self._scores = scores.round(_DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.
        self.removed = self.rejected | (self._unwanted(context.settings) & ~self.confirmed)

    def order(self) -> Ints:
        """The entries with each photo's best first and its unscored last.

        Ties go by name or as they were listed, as the method chooses. A tag that the method added and that
        is then removed is left out.
        """
        names = [self.keys.alphabetical_ranks()[self.keys.ids]] if self._ties_by_name else []
        order = np.lexsort((*names, -self._scores, self.keys.rows))
        return order[(~self.removed | (self._sources == _OWN))[order]]

    def tags(self, entries: Ints) -> list[RankedTag]:
        scores = self._scores[entries].astype(object)
        scores[np.isnan(self._scores[entries])] = None
        names = map(self._spellings.names.__getitem__, self._spellings.ids[entries].tolist())
        sources = map(_SOURCES.__getitem__, self._sources[entries].tolist())
        kinds = map(KINDS.__getitem__, self._kinds[entries].tolist())
        return list(map(RankedTag, names, scores.tolist(), sources, kinds))

    def photos(self) -> list[RankedPhoto]:
        order = self.order()
        if not self.removed.any():
            return list(map(RankedPhoto, self._ids, self.keys.split(self.tags(order))))
        kept = self.keys.where(~self.removed).split(self.tags(order[~self.removed[order]]))
        shown = self.keys.where(self.removed & (self._sources == _OWN))
        return list(map(RankedPhoto, self._ids, kept, shown.split(self.tags(order[self.removed[order]]))))

    def _unwanted(self, settings: Settings) -> Flags:
        """By kind or by score. An unscored tag is under no `min_score`."""
        unwanted = np.array([kind in settings.drop_kinds for kind in KINDS])[self._kinds]
        if settings.min_score is not None:
            spared = np.array([kind in settings.keep_kinds for kind in KINDS])[self._kinds]
            unwanted |= (self._scores < settings.min_score) & ~spared
        if settings.keep and unwanted.any():
            unwanted &= ~self.keys.each(frozenset(map(tag_key, settings.keep)).__contains__, np.bool_)
        return unwanted

"""The gallery of a collection in memory. It finds and orders photos as an index of them would."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import islice
from threading import Lock
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.precision import nine_bits
from tagrank_es.index.options import Order
from tagrank_es.index.relevance import relevances
from tagrank_es.index.search import Card, Found, Match, readings
from tagrank_es.photo import Location, Photo
from tagrank_es.ranker import Ranker

RANKED_AT_START = 25_000  # A larger collection's photos are ranked when a search first finds them.
_RANKED_FOR_SUBJECTS = 2_000
_RANKED_AT_ONCE = 8_192


class Details(NamedTuple):
    """What a card shows and a batch does not hold."""

    owner: str | None
    title: str
    url: str | None
    location: Location | None

    @classmethod
    def of(cls, photo: Photo) -> "Details":
        return cls(photo.owner, photo.title, photo.url, photo.location)


class MemoryGallery:
    engine: ClassVar[Literal["memory", "elasticsearch"]] = "memory"

    def __init__(self, ranker: Ranker, batch: Batch, details: Mapping[str, Details]) -> None:
        self._ranker, self._batch, self._details = ranker, batch, details
        tags, public = batch.tags, np.flatnonzero(~batch.private)
        self._public = dict(zip(map(batch.ids.__getitem__, public.tolist()), public.tolist(), strict=True))
        # The inverted index: the entries of the public photos' tags, tag after tag.
        self._rows = tags.rows
        entries = np.flatnonzero(~batch.private[self._rows])
        self._entries = entries[np.argsort(tags.ids[entries], kind="stable")]
        self._starts = np.searchsorted(tags.ids[self._entries], np.arange(len(tags.names) + 1))
        self._relevance = np.zeros(len(tags.ids), np.float32)  # Of each entry, once its photo is ranked.
        self._is_ranked, self._lock = np.zeros(len(batch), np.bool_), Lock()
        self._firsts: Counter[str] = Counter()
        some = public[np.argsort(batch.hashes[public])[:_RANKED_FOR_SUBJECTS]]
        self._rank(public if len(public) <= RANKED_AT_START else some)
        self._subjects = [tag for tag, _ in self._firsts.most_common()]

    def search(self, query: str, order: Order, window: range) -> Found:
        for tags in (ways := list(readings(query))):
            postings = list(map(self._posting, tags))
            if len(rows := reduce(np.intersect1d, (self._rows[entries] for entries in postings))):
                break
        else:
            return Found(ways[0], 0, [], mixed=False)
        rows = rows[np.argsort(self._batch.hashes[rows])]
        best = (
            rows[np.argsort(-self._scores(rows, postings), kind="stable")] if order == "relevance" else rows
        )
        shown = best[window.start : window.stop]
        scores = [round(score, 6) for score in self._scores(shown, postings).tolist()]
        return Found(tags, len(rows), list(map(Match, scores, self._cards(shown))), mixed=False)

    def cards(self, ids: Sequence[str]) -> list[Card]:
        return self._cards(np.array([self._public[key] for key in ids if key in self._public], np.int64))

    def subjects(self, limit: int) -> list[str]:
        return self._subjects[:limit]

    def check(self) -> None:
        """Memory is always there."""

    def _posting(self, tag: str) -> Ints:
        number = self._batch.tags.numbering.get(tag)
        return self._entries[slice(0) if number is None else slice(*self._starts[number : number + 2])]

    def _scores(self, rows: Ints, postings: list[Ints]) -> Floats:
        self._rank(rows)
        own = [entries[np.searchsorted(self._rows[entries], rows)] for entries in postings]
        return nine_bits(self._relevance[np.array(own)]).sum(axis=0)  # As an index keeps them.

    def _rank(self, rows: Ints) -> None:
        if self._is_ranked[rows].all():
            return
        with self._lock:
            rows = rows[~self._is_ranked[rows]]
            for start in range(0, len(rows), _RANKED_AT_ONCE):
                self._store(rows[start : start + _RANKED_AT_ONCE])

    def _store(self, rows: Ints) -> None:
        batch, starts = self._batch.take(rows), self._batch.tags.starts
        for row, keys, photo in zip(rows, batch.tags.lists(), self._ranker.rank_many(batch), strict=True):
            found = relevances(photo.tags, self._ranker.settings)
            self._firsts.update(islice(found, 1))
            self._relevance[starts[row] : starts[row + 1]] = [found.get(key, 0) for key in keys]
        self._is_ranked[rows] = True

    def _cards(self, rows: Ints) -> list[Card]:
        batch = self._batch.take(rows)
        rankings = self._ranker.rank_batch(batch) if len(rows) else []
        return [
            Card(ranking.id, False, *self._details[ranking.id], tags, ranking)
            for ranking, tags in zip(rankings, batch.spellings.lists(), strict=True)
        ]

"""The baseline: Okapi BM25 on a photo's tags, title and description, with Lucene's formula and constants.

    score = sum over the query's words of  idf * f / (f + K1 * (1 - B + B * length / mean length))
    idf   = ln(1 + (photos - n + 0.5) / (n + 0.5))

A word stands f times in the photo's text, and n photos have it.
"""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from tagrank_es.columns.batch import stable_hashes
from tagrank_es.engines.store import Card
from tagrank_es.lexicon.wordnet import lemma
from tagrank_es.photo import tag_key

K1, B = 1.2, 0.75

# As in Elasticsearch's standard analyser, each ideograph is a word.
_IDEOGRAPH = "\u3040-\u309f\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPH}]|(?:[^\W{_IDEOGRAPH}]|[\u0300-\u036f\u0900-\u0963\u0981-\u0eff])+")


class Bm25:
    """Reads the photos once, and keeps just what these queries need."""

    def __init__(self, cards: Iterable[Card], queries: Iterable[str]) -> None:
        self.ids: list[str] = []
        self._postings: dict[str, dict[int, int]] = {word: {} for text in queries for word in _words(text)}
        lengths = []
        for row, card in enumerate(cards):
            words = _words(" ".join([*card.tags, card.title, card.description]))
            self.ids.append(card.id)
            lengths.append(len(words))
            for word, frequency in Counter(filter(self._postings.__contains__, words)).items():
                self._postings[word][row] = frequency
        self._saturations = K1 * (1 - B + B * np.array(lengths) * len(lengths) / max(sum(lengths), 1))
        self._hashes = stable_hashes(self.ids)

    def search(self, text: str, size: int) -> list[str]:
        """The ids of the best photos that have any of the words. Ties go by hash, as tagrank's do."""
        scores = np.zeros(len(self.ids))
        for postings in map(self._postings.__getitem__, _words(text)):
            rows, frequencies = np.fromiter(postings, np.int64), np.fromiter(postings.values(), np.float64)
            idf = np.log1p((len(self.ids) - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += idf * frequencies / (frequencies + self._saturations[rows])
        rows = np.flatnonzero(scores)
        return [self.ids[row] for row in rows[np.lexsort((self._hashes[rows], -scores[rows]))[:size]]]


def _words(text: str) -> list[str]:
    """Each in its dictionary form, so that "dogs" finds "dog"."""
    return [lemma(word) or word for word in _WORD.findall(tag_key(text))]

"""How the senses of a sample were typed, so that what is inferred can be shown as people write it."""

from collections import Counter
from functools import cached_property, lru_cache

import numpy as np

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.inference.vocabulary import Vocabulary
from tagrank_es.methods.inference.words import words_of
from tagrank_es.photo import tag_key

_COMMON = 0.25  # Of the voices of a sense's commonest spelling.


class Spellings:
    """Make it with `statistics.derive`."""

    def __init__(self, statistics: Statistics, lexicon: Lexicon) -> None:
        self._sample, self._lexicon = statistics.sample, lexicon
        self._vocabulary = vocabulary = statistics.derive(Vocabulary, lexicon)
        typed, senses = self._sample.spellings, vocabulary.senses
        size = np.int64(max(len(typed.names), 1))
        pairs, pair_of = np.unique(senses.ids * size + typed.ids, return_inverse=True)
        voiced = np.unique(vocabulary.voices[typed.rows] * len(pairs) + pair_of)
        counts = np.bincount(voiced % max(len(pairs), 1), minlength=len(pairs))
        rows, ids = np.divmod(pairs, size)
        self._typed = SparseRows.from_entries(len(senses.names), rows, ids, counts * 1.0, typed.names)
        self._language_of = lru_cache(maxsize=1 << 16)(lexicon.language_of)
        self._in_language: dict[tuple[str, str], str | None] = {}

    def typed(self, sense: str) -> list[tuple[str, float]]:
        """Each spelling of a sense with the number of voices who typed it, commonest first."""
        if (row := self._vocabulary.senses.numbering.get(sense)) is None:
            return []
        entries = slice(*self._typed.starts[row : row + 2])
        names = map(self._typed.names.__getitem__, self._typed.ids[entries].tolist())
        return sorted(
            zip(names, self._typed.weights[entries].tolist(), strict=True), key=lambda p: (-p[1], p[0])
        )

    def in_language(self, sense: str, language: str) -> str | None:
        """The commonest spelling that is a word of this language, or else a name; or None."""
        if (sense, language) not in self._in_language:
            typed = [(spelling, self._language_of(tag_key(spelling))) for spelling, _ in self.typed(sense)]
            fitting = (spelling for spelling, languages in typed if language in languages or not languages)
            self._in_language[sense, language] = next(fitting, None)
        return self._in_language[sense, language]

    def is_shown(self, language: str, keys: list[str]) -> bool:
        """Whether one of these words is of the language, and not of the main one too, as "llama" is."""
        return language == self.main_language or any(
            language in languages and self.main_language not in languages
            for languages in map(self._language_of, keys)
        )

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        """For each sense of the vocabulary, its common tag keys, commonest first, and then its words."""
        forms = {}
        for sense in self._vocabulary.names:
            typed = self.typed(sense)
            common = [tag_key(spelling) for spelling, voices in typed[:3] if voices >= _COMMON * typed[0][1]]
            forms[sense] = list(dict.fromkeys([*common, " ".join(words_of(sense, self._lexicon))]))
        return forms

    @cached_property
    def main_language(self) -> str:
        """The language of most of the sample's tagged photos."""
        tags = self._sample.tags
        languages = Counter(self._lexicon.languages(tags.take(np.flatnonzero(tags.sizes)[:2_000])))
        return min(languages, key=lambda code: (-languages[code], code), default="en")

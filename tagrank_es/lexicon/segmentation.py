"""Splits run-together text, such as goldengatebridge or 東京の夜景, into its words."""

from typing import NamedTuple

import numpy as np

from tagrank_es.lexicon.forms import code_points
from tagrank_es.lexicon.memo import Memo
from tagrank_es.lexicon.table import ENGLISH, PHRASE, Role, table

LONGEST = 1_000  # Characters beyond these are not looked at.


class Word(NamedTuple):
    text: str
    sense: str  # With spaces between its words. It is empty if the word stands for itself.
    role: int
    language: int


class Segmented(NamedTuple):
    words: list[Word]
    language: int

    def english(self) -> tuple[str, ...]:
        """The words and names. Those of another language are translated, unless the split is in doubt."""
        found: list[str] = []
        is_sure = self.language != ENGLISH and self.is_all_known()
        for text, sense, role, language in self.words:
            if not text.isascii() or (is_sure if language > ENGLISH else " " in sense):
                found += sense.split()
            elif role >= 0:
                found.append(text)
        return tuple(found)

    def is_all_known(self) -> bool:
        """Whether it is made of a dictionary's words, with stop words before or among them."""
        if self.words and self.words[-1].role == Role.STOP_WORD and self.words[-1].text.isascii():
            return False  # Chicagoist is not "Chicago ist".
        return all(word.role >= Role.FAMOUS_PLACE or word.role == Role.STOP_WORD for word in self.words)


def _segment(forms: list[str]) -> list[Segmented]:
    from tagrank_es.lexicon.viterbi import best_words  # Numba is slow to import.

    entries, (codes, starts) = table(), code_points([form[:LONGEST] for form in forms])
    # Outside ASCII, marks count as letters, since some scripts write vowels with them.
    is_letter = ((codes >= ord("a")) & (codes <= ord("z"))) | (codes >= 0xC0)
    languages, found = best_words(codes, starts, is_letter, entries)
    texts, firsts, ends, readings = found[::-1].T
    distinct, places = np.unique(readings, return_inverse=True)
    listed = distinct[distinct >= 0]
    facts = [("", role, 0) for role in distinct[distinct < 0].tolist()]
    roles, codes = (entries.roles[listed] % PHRASE).tolist(), entries.languages[listed].tolist()
    facts += zip(entries.senses(listed), roles, codes, strict=True)
    results = [Segmented([], language) for language in languages.tolist()]
    for text, first, end, place in zip(*(a.tolist() for a in (texts, firsts, ends, places)), strict=True):
        results[text].words.append(Word(forms[text][first:end], *facts[place]))
    return results


segment = Memo(_segment)
"""The words of each normal form."""

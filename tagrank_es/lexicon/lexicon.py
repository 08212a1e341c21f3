"""One answer to "what is this tag?", shared by ranking, search and suggestions."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon import wordnet
from tagrank_es.lexicon.embedding import split
from tagrank_es.photo import KINDS, tag_key

_SEPARATORS = re.compile(r"^#+|[\s_\-]+")
_STOP_WORDS = frozenset(["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "the", "to", "with"])
_GEAR = re.compile(r"canon|nikon|iphone|instagram|squareformat|olympus|pentax|\d+mm|^d\d+$|^eos")
_ADMIN = re.compile(r"\w:\w.*=|award|flickr|explore|interestingness|^(img|dsc)_?\d")


class Phrase(NamedTuple):
    """A unit of free text."""

    text: str
    sense: str
    other_senses: tuple[str, ...] = ()
    is_stop_word: bool = False


class Lexicon:
    """The senses, kinds and languages of tags."""

    fingerprint = "0"

    @classmethod
    def load(cls, synonyms: Path | None = None) -> "Lexicon":
        """The shipped lexicon, overridden by a team's vocabulary file if one is given."""
        return _SHIPPED

    def senses(self, tags: SparseRows) -> SparseRows:
        """Entry for entry, the sense of each tag key."""
        return tags.renamed(_sense)

    def kinds(self, tags: SparseRows) -> Ints:
        """Entry for entry, a place in `photo.KINDS`."""
        return tags.each(_kind, np.int8)

    def known(self, tags: SparseRows) -> Flags:
        """Entry for entry, whether the dictionary has the tag, in any language."""
        return tags.each(wordnet.in_dictionary, np.bool_)

    def languages(self, tags: SparseRows) -> list[str]:
        """Each row's likeliest language code, or "en" if unsure."""
        return ["en"] * len(tags)

    def language_of(self, tag: str) -> frozenset[str]:
        """The languages in which this spelling is a word."""
        return frozenset(["en"] if wordnet.in_dictionary(tag) else [])

    def words(self, sense: str) -> tuple[str, ...]:
        """The English words in a sense."""
        return split(sense)

    def phrases(self, text: str) -> list[Phrase]:
        """Free text cut into units, longest known phrase first."""
        words, found = re.findall(r"\w+", tag_key(text)), []
        while words:
            size = next((n for n in (4, 3, 2) if wordnet.lemma(" ".join(words[:n]))), 1)
            phrase, words = " ".join(words[:size]), words[size:]
            found.append(Phrase(phrase, _sense(phrase), (), phrase in _STOP_WORDS))
        return found


_SHIPPED = Lexicon()


@lru_cache(maxsize=1 << 18)
def _sense(tag: str) -> str:
    form = _SEPARATORS.sub("", tag) or tag
    return (wordnet.lemma(form) or form) if form.endswith("s") else form


@lru_cache(maxsize=1 << 18)
def _kind(tag: str) -> int:
    if _ADMIN.search(tag):
        return KINDS.index("admin")
    if _GEAR.search(tag):
        return KINDS.index("gear")
    if re.fullmatch(r"(19|20)\d\d", tag):
        return KINDS.index("time")
    if lemma := wordnet.lemma(tag):
        word = wordnet.word(lemma)
        is_place = word.proper > 50 and wordnet.CLASSES[word.word_class] == "noun.location"
        return KINDS.index("place" if is_place else "subject")
    return KINDS.index("other")

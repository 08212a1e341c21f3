"""From typed text to terms: each word or phrase, with everything that can stand for it on a photo."""

import re
from typing import NamedTuple

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.store import Clause
from tagrank_es.errors import SettingsError
from tagrank_es.lexicon.lexicon import Lexicon, Phrase
from tagrank_es.methods.inference.categories import categories_of
from tagrank_es.methods.inference.words import english_forms, senses_alone
from tagrank_es.photo import KINDS, tag_key
from tagrank_es.search.related_words import noun_behind
from tagrank_es.search.weights import weight_of

MAX_CHARACTERS, MAX_TERMS = 1_000, 32

_QUOTED = re.compile(r'["“”„«»]([^"“”„«»]*)["“”«»]')
_LONGEST_JOIN = 4
_PHOTO = frozenset(["photo", "photograph", "picture", "pic", "image"])  # As in "photos of dogs".
_NAMES = [KINDS.index(kind) for kind in ("place", "person", "event", "gear", "admin")]
# What a sense counts for if it is a less likely reading of the word, or one word of a set phrase.
_OTHER_READING, _PART = 0.92, 0.85
# These hold where a photo has no `search_weights` for the word. A tag's relevance is scaled by its number.
_RELEVANCE = 0.6
_UNRANKED, _TITLE, _DESCRIPTION = (float(weight_of(probability)) for probability in (0.1, 0.2, 0.05))


class Term(NamedTuple):
    """A word or phrase of a query."""

    text: str  # As a tag key.
    senses: dict[str, float]  # Each with what it counts for, the word's own first.
    spellings: tuple[str, ...]  # To look for among tags and in captions.
    is_required: bool = False

    def clauses(self) -> list[Clause]:
        """A photo scores the best of these."""
        clauses = [Clause("search_weights", sense, weight) for sense, weight in self.senses.items()]
        for tag in dict.fromkeys([self.text, next(iter(self.senses))]):
            clauses += [Clause("relevance", tag, _RELEVANCE), Clause("unranked_tags", tag, _UNRANKED)]
        clauses.append(Clause("title", self.text, _TITLE, self.spellings))
        return [*clauses, Clause("description", self.text, _DESCRIPTION, self.spellings)]


def terms_of(text: str, lexicon: Lexicon) -> list[Term]:
    """The terms of a query. What stands in quotes is one term, which a photo must match.

    Args:
        text: What somebody typed.
        lexicon: It finds the phrases, the stop words and the senses.

    >>> [list(term.senses)[0] for term in terms_of('Dogs in the "red car"', Lexicon.load())]
    ['dog', 'redcar']
    """
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_CHARACTERS:
        raise SettingsError(f"search for text of 1 to {MAX_CHARACTERS:,} characters")
    terms, text = [], text.encode(errors="replace").decode()
    for place, part in enumerate(_QUOTED.split(text)):
        if place % 2 == 0:
            terms += _free_terms(part, lexicon, alone=part == text)
        elif part.strip():
            terms.append(whole_term(part, lexicon)._replace(is_required=True))
    distinct = {next(iter(term.senses)): term for term in sorted(terms, key=lambda term: term.is_required)}
    if len(distinct) > MAX_TERMS:
        raise SettingsError(f"search for up to {MAX_TERMS} words")
    # Text such as "*" has no words, but may be a tag.
    return [term for term in terms if distinct.get(next(iter(term.senses))) is term] or [
        whole_term(text, lexicon)
    ]


def whole_term(text: str, lexicon: Lexicon) -> Term:
    """The text read as one tag."""
    key = " ".join(tag_key(text).split())
    return _term(Phrase(key, _senses([key], lexicon)[0]), lexicon)


def _free_terms(text: str, lexicon: Lexicon, alone: bool) -> list[Term]:
    """Stop words count only if they are all there is. A run of words may be a tag that no dictionary has."""
    if len(phrases := lexicon.phrases(text)) > 4 * MAX_TERMS:
        raise SettingsError(f"search for up to {MAX_TERMS} words")
    wanted = [place for place, phrase in enumerate(phrases) if not phrase.is_stop_word]
    wanted = [place for place in wanted if phrases[place].sense not in _PHOTO] or wanted
    wanted = wanted or list(range(len(phrases) if alone else 0))
    spans = [(first, last + 1) for first in wanted for last in wanted if 0 < last - first < _LONGEST_JOIN]
    joins = [" ".join(phrase.text for phrase in phrases[slice(*span)]) for span in spans]
    # So may the whole text, with its stop words and its punctuation, as in "c++" or "b&w".
    if [whole := " ".join(tag_key(text).split())] != [phrase.text for phrase in phrases] and whole:
        spans, joins = [*spans, (0, len(phrases))], [*joins, whole]
    joined = _senses(joins, lexicon)
    terms = []
    for place in wanted:
        runs = {sense: 1.0 for sense, span in zip(joined, spans, strict=True) if place in range(*span)}
        terms += [term._replace(senses=term.senses | runs) for term in _with_parts(phrases[place], lexicon)]
    return terms


def _with_parts(phrase: Phrase, lexicon: Lexicon) -> list[Term]:
    """A set phrase such as "night sky" also finds what has its words. A name, "new york", does not."""
    whole = _term(phrase, lexicon)
    if " " not in phrase.text or lexicon.kinds(SparseRows.of([[phrase.text]]))[0] in _NAMES:
        return [whole]
    words = [word for word in lexicon.phrases(phrase.text.replace(" ", ", ")) if not word.is_stop_word]
    parts = [whole._replace(senses={word.sense: _PART} | whole.senses, text=word.text) for word in words]
    return parts if len(parts) > 1 else [whole]


def _term(phrase: Phrase, lexicon: Lexicon) -> Term:
    senses = {phrase.sense: 1.0} | dict.fromkeys(phrase.other_senses[:3], _OTHER_READING)
    if noun := noun_behind(phrase.sense):
        senses.setdefault(noun, _OTHER_READING)
    if category := categories_of(lexicon).main_names.get(phrase.sense):
        senses[category] = 1.0
    spellings = [phrase.text, *english_forms(phrase.sense, lexicon)]
    return Term(phrase.text, senses, tuple(dict.fromkeys(spellings)))


def _senses(keys: list[str], lexicon: Lexicon) -> list[str]:
    return senses_alone(keys, lexicon).entry_names()

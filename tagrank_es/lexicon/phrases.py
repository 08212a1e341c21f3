"""Cuts free text into words and set phrases."""

import re
import unicodedata
from collections.abc import Iterator
from functools import reduce
from itertools import takewhile
from operator import or_

from tagrank_es.lexicon.entries import Entry, entries_of
from tagrank_es.lexicon.forms import unaccented
from tagrank_es.lexicon.segmentation import LONGEST, segment
from tagrank_es.lexicon.table import ENGLISH, PHRASE, STEPS, Role, table
from tagrank_es.photo import tag_key

_LONGEST_PHRASE = 5  # In words.
# Thai, kana, Chinese characters and Hangul: scripts with no spaces around words, or none before particles.
_UNSPACED = "\u0e00-\u0e7f\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
_FIRST_HANGUL = "\uac00"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\u0900-\u0963])"
_WORD = re.compile(
    rf"([{_UNSPACED}]{{1,{LONGEST}}})|{_LETTER}+(?:(?:['’]|(?<=\d)\.(?=\d)){_LETTER}+)*|([^\s\-_#・&])"
)
_ELISION = re.compile(r"\b([ld]|dell|all|nell|sull)['’](?=[^\W\d])")
_POSSESSIVE = re.compile(r"['’]s$")
_COMMON_IN_ENGLISH = 3.3 * STEPS


def units(text: str, own_phrases: frozenset[str]) -> list[str]:
    """The text's words in order, with those of a phrase together. Punctuation ends a phrase."""
    found = []
    for words in _runs(_ELISION.sub(r"\1 ", tag_key(unicodedata.normalize("NFKC", text)))):
        phrases, start = _phrases_among(words, own_phrases), 0
        while start < len(words):
            end = phrases.get(start, start + 1)
            found.append(" ".join(words[start:end]) if end > start + 1 else _POSSESSIVE.sub("", words[start]))
            start = end
    return found


def _runs(text: str) -> Iterator[list[str]]:
    words: list[str] = []
    for match in _WORD.finditer(text):
        if match[2]:
            yield words
            words = []
        else:
            words += _unspaced_words(match[1]) if match[1] else [match[0]]
    yield words


def _unspaced_words(text: str) -> list[str]:
    entry = entries_of([text])[0]
    if entry.first < entry.end and entry.is_known:
        return [text]
    words = segment([unaccented(text)])[0].words
    stem = [word.text for word in takewhile(lambda word: word.role != Role.STOP_WORD, words)]
    # Korean has spaces, and nearly every syllable is a word, so a split into syllables is a guess.
    if text >= _FIRST_HANGUL and min(map(len, stem), default=2) == 1:
        return ["".join(stem), *(word.text for word in words[len(stem) :])]
    return [word.text for word in words]


def _phrases_among(words: list[str], own_phrases: frozenset[str]) -> dict[int, int]:
    """For each word that starts a phrase, the end of the longest."""
    ends = range(2, _LONGEST_PHRASE + 1)
    spans = [(start, start + n) for n in ends for start in range(len(words) - n + 1)]
    is_stop_word = [bool(_stop_languages(word)) for word in words]
    found = {}
    for (start, end), entry in zip(spans, entries_of([" ".join(words[a:b]) for a, b in spans]), strict=True):
        roles = table().roles[entry.first : entry.end][:1].tolist()
        stops = is_stop_word[start:end]
        is_phrase = _is_phrase(roles[0], stops) if roles else _is_translated_phrase(entry, stops)
        if is_phrase or entry.form in own_phrases:
            found[start] = end
    return found


def _is_phrase(role: int, is_stop_word: list[bool]) -> bool:
    """Not "car pet", which only spells a word, nor "black bear" as the name of some village."""
    if role < PHRASE + Role.TOWN:
        return False
    return role < PHRASE + Role.DICTIONARY or not (is_stop_word[0] or is_stop_word[-1])


def _is_translated_phrase(entry: Entry, is_stop_word: list[bool]) -> bool:
    """Whether words of another language make up an English phrase, as "torre eiffel" does."""
    if entry.sense == entry.form or is_stop_word[0] or is_stop_word[-1]:
        return False
    english = entries_of([entry.sense])[0]
    return english.first < english.end and table().roles[english.first] >= PHRASE + Role.CITY


def _stop_languages(word: str) -> int:
    """A bit for each language in which this is a stop word."""
    entry = entries_of([word])[0]
    readings = slice(entry.first, entry.end)
    languages = table().languages[readings][table().roles[readings] == Role.STOP_WORD]
    return sum(1 << language for language in set(languages.tolist())) * (" " not in word)


def stop_words(words: list[str]) -> list[bool]:
    """Another language's stop word, such as "die", is one unless it is a word of the text's own language."""
    entries = entries_of(words)
    stops = list(map(_stop_languages, words))
    own = reduce(or_, (entry.signs for entry, stop in zip(entries, stops, strict=True) if not stop), 0)
    own = own or 1 << ENGLISH
    flags = []
    for entry, languages in zip(entries, stops, strict=True):
        readings = slice(entry.first, entry.end)
        is_word = table().roles[readings] % PHRASE >= Role.CITY
        is_word &= table().frequencies[readings] >= _COMMON_IN_ENGLISH
        as_word = sum(1 << language for language in set(table().languages[readings][is_word].tolist()))
        flags.append(bool(languages & own or (languages and not as_word & own)))
    return flags

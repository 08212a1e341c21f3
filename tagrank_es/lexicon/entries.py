"""What a tag can mean, before its photo's other tags are looked at."""

from typing import Any, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.lexicon.forms import joined, unaccented
from tagrank_es.lexicon.memo import Memo
from tagrank_es.lexicon.segmentation import Segmented, segment
from tagrank_es.lexicon.table import ENGLISH, PHRASE, STEPS, Role, spread, table

# A tag is a sign of each language in which it is nearly at its commonest, if it is far rarer in English.
_NEARLY, _FAR = 0.7 * STEPS, 0.8 * STEPS
_SHORTEST_SIGN = 3  # In bytes.
_LONGEST_TRANSLATED = 5  # In words.


class Entry(NamedTuple):
    sense: str  # The default.
    form: str
    is_known: bool
    signs: int  # A bit for each language that the tag is a sign of.
    is_ambiguous: bool
    first: int  # Of its readings in the table.
    end: int


def _entries(keys: list[str]) -> list[Entry]:
    typed = list(map(joined, keys))
    forms, (firsts, ends) = list(map(unaccented, typed)), table().find(typed)
    again = [place for place in np.flatnonzero(firsts == ends).tolist() if forms[place] != typed[place]]
    if again:
        firsts[again], ends[again] = table().find([forms[place] for place in again])
    found = [Entry(form, form, False, 0, False, 0, 0) for form in forms]
    listed = np.flatnonzero(firsts < ends)
    if len(listed):
        for place, *facts in zip(listed.tolist(), *_facts(firsts[listed], ends[listed]), strict=True):
            sense, is_known, signs, *rest = facts
            form = forms[place]
            signs *= len(form.encode()) >= _SHORTEST_SIGN
            if (sense := sense.replace(" ", "")) == form:  # Hongkong is no sign of German.
                signs &= 1 << ENGLISH
            found[place] = Entry(sense or form, form, is_known, signs, *rest)
    _compose(found)
    segment([entry.sense for entry in found])  # Their words are asked for one by one, which is far slower.
    return found


def _facts(firsts: Ints, ends: Ints) -> list[list[Any]]:
    """The fields of the entries that have these readings, but for the form."""
    entries, (readings, owners) = table(), spread(firsts, ends)
    starts = (ends - firsts).cumsum() - (ends - firsts)
    languages, roles = entries.languages[readings], entries.roles[readings] % PHRASE
    frequencies = entries.frequencies[readings].astype(np.int64)
    english = np.maximum.reduceat(frequencies * (languages == ENGLISH), starts)[owners]
    foreign = np.maximum.reduceat(frequencies * (languages > ENGLISH), starts)[owners]
    is_foreign = (languages > ENGLISH) & (frequencies >= foreign - _NEARLY) & (frequencies >= english + _FAR)
    is_other = entries.keys[readings] != entries.keys[firsts][owners]
    # A name or an English word is no sign of another language, unless it is far likelier as a translation.
    weights = entries.weights[readings].astype(np.int64)
    is_translated = (languages[starts] > ENGLISH) | (roles[starts] == Role.STOP_WORD)
    is_foreign &= is_translated[owners] | is_other & (weights >= weights[starts][owners] + _FAR)
    is_english = (languages == ENGLISH) & (roles >= Role.DICTIONARY) & (english >= foreign)
    signs = np.bitwise_or.reduceat((is_foreign | is_english).astype(np.int64) << languages, starts)
    is_rival = is_other & (weights > 0)
    is_known = (entries.roles[firsts] % PHRASE >= Role.VILLAGE) | (roles[starts] == Role.STOP_WORD)
    columns = is_known, signs, np.logical_or.reduceat(is_rival, starts), firsts, ends
    return [entries.senses(firsts), *(column.tolist() for column in columns)]


def _compose(found: list[Entry]) -> None:
    """Read the tags that the dictionary lacks word by word."""
    places = [place for place, entry in enumerate(found) if not entry.is_known]
    candidates: list[tuple[int, str]] = []
    segmented = _with_borrowed_words(segment([found[place].form for place in places]))
    for place, parts in zip(places, segmented, strict=True):
        entry, words = found[place], parts.words
        if len(words) < 2:
            continue
        sense, is_known, signs = entry.sense, parts.is_all_known(), entry.signs
        if parts.language == ENGLISH and entry.first == entry.end:
            sense = _singular(entry.form, parts)
        if parts.language != ENGLISH and all(word.role > 0 for word in words):
            signs = 1 << parts.language if is_known else signs
            candidates += [(place, phrase) for phrase in _translations(parts)]
        found[place] = Entry(sense, entry.form, is_known, signs, *entry[4:])
    if candidates:
        _translate(found, candidates)


def _with_borrowed_words(segmented: list[Segmented]) -> list[Segmented]:
    """English text has common foreign words too, so "torre eiffel" may be split as if it were English."""
    pairs = [n for n, parts in enumerate(segmented) if parts.language == ENGLISH and len(parts.words) == 2]
    words = [(n, side) for n in pairs for side in (0, 1) if segmented[n].words[side].role == Role.WORD]
    firsts, _ = table().find([segmented[n].words[side].text for n, side in words])
    languages = table().languages[firsts].tolist()
    for (n, side), sense, language in zip(words, table().senses(firsts), languages, strict=True):
        if language > ENGLISH:
            pair = list(segmented[n].words)
            pair[side] = pair[side]._replace(sense=sense, language=language)
            segmented[n] = Segmented(pair, language)
    return segmented


def _singular(form: str, parts: Segmented) -> str:
    """So that "red cars" is "red car". A name, such as "steve jobs", stays as it is."""
    last = parts.words[-1]
    is_plain = all(word.role >= Role.DICTIONARY or word.role == Role.STOP_WORD for word in parts.words)
    if is_plain and last.sense:
        return form.removesuffix(last.text) + last.sense.replace(" ", "")
    return form


def _translations(parts: Segmented) -> list[str]:
    """Word for word, in both orders, since many languages put the noun first."""
    words = [(w.sense or w.text).replace(" ", "") for w in parts.words if w.role != Role.STOP_WORD]
    fewest = 2 if parts.words[0].text.isascii() else 1  # In Latin letters, "chicagoist" is not "Chicago ist".
    if not fewest <= len(words) <= _LONGEST_TRANSLATED:
        return []
    joints = ("", "and") if len(words) == 2 else ("",)
    return [joint.join(order) for joint in joints for order in (words, words[::-1])]


def _translate(found: list[Entry], candidates: list[tuple[int, str]]) -> None:
    """A tag takes the sense of the most popular of its translations that are English phrases or tags."""
    entries = table()
    firsts, ends = entries.find([phrase for _, phrase in candidates])
    hits = np.flatnonzero(firsts < ends)
    roles = entries.roles[firsts[hits]] % PHRASE
    is_phrase = (roles == Role.COMMON_TAG) | (roles >= Role.CITY)
    hits = hits[is_phrase & (entries.languages[firsts[hits]] <= ENGLISH)]
    hits = hits[entries.weights[firsts[hits]].argsort(kind="stable")]
    for hit, sense in zip(hits.tolist(), entries.senses(firsts[hits]), strict=True):
        place, phrase = candidates[hit]
        found[place] = found[place]._replace(sense=sense.replace(" ", "") or phrase)


entries_of = Memo(_entries)
"""The entry of each tag key."""

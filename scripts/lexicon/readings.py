"""A reading of a form, and the choice of each form's default among its readings."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

from scripts.lexicon.english import English
from tagrank_es.lexicon.table import Role

_LATIN = re.compile("[a-z]")
# Roughly each language's share of the world's tags, against German's.
PRIORS = dict.fromkeys(("de", "es", "fr", "it", "ru", "ja", "zh"), 1.0) | {"pt": 0.7, "nl": 0.25}
_OTHER_PRIOR = 0.1
_BORROWED = 2  # People who tag in another language add English tags too.
_POPULAR = 2  # The weight of a word for something that is often photographed.
_UNIVERSAL = 150  # An English tag with so many owners is English whatever language the other tags are in.


class Reading(NamedTuple):
    text: str  # As it is written, in lower case.
    language: str
    role: int
    sense: str = ""  # Empty where the text stands for itself.
    frequency: float = 0.0
    weight: float = 0.0


def in_order(form: str, readings: list[Reading], english: English) -> list[Reading]:
    """The form's readings, with the one that holds on a photo with no other tags first.

    A reading without weight is never chosen. It is there for its role, its language or its frequency.
    """
    native = [reading for reading in readings if reading.language in ("", "en")]
    foreign = _weighed(form, [r for r in readings if r.language not in ("", "en")], english)
    if (frequency := english.frequencies.get(form)) and not any(reading.language for reading in native):
        native.append(Reading(form, "en", Role.WORD, "", frequency))
    translated = [reading for reading in foreign if reading.weight]
    if not translated and not native:
        return foreign
    own = max(native, key=_standing) if native else Reading(form, "", Role.WORD)
    others = [reading._replace(weight=0.0) for reading in native if reading is not own]
    is_first_name = any(reading.role == Role.FIRST_NAME for reading in native)
    weight = own.weight + english.expected_uses(form) * (4 if is_first_name else 1)
    is_safe = translated and not (is_first_name and (frequency or 0) >= 3.5 and own.role == Role.WORD)
    if is_safe and (default := _translation(form, own, translated, english)):
        foreign.remove(default)
        return [default, *([own._replace(weight=weight)] if native else []), *others, *foreign]
    uses = english.counts.get(form, 0)
    if own.role == Role.WORD and own.frequency and uses:  # Lassen is commoner in tags than in text.
        own = own._replace(frequency=max(own.frequency, 2.3 + math.log10(uses)))
    if Role.CITY <= own.role <= Role.FAMOUS_PLACE:  # A place has the same name among tags of any language.
        uses = 4 * uses + 0.3 * english.all_counts.get(form, 0)
    if (uses >= _UNIVERSAL and english.frequencies.get(form, 0) >= 3.7) or (len(form) < 3 and form.isascii()):
        foreign = [reading._replace(weight=0.0) for reading in foreign]
    return [own._replace(weight=weight + _BORROWED * uses), *others, *foreign]


def _weighed(form: str, foreign: list[Reading], english: English) -> list[Reading]:
    """A language's stop words are not translated, nor are the English words that it has borrowed."""
    closed = {reading.language for reading in foreign if reading.role == Role.STOP_WORD}
    if english.frequencies.get(form, 0) >= 3.3 and english.counts.get(form, 0) >= 15:
        same = english.senses.get(form, form)
        loans = {reading.language: reading.weight for reading in foreign if reading.sense == same}
        closed |= loans.keys() - {r.language for r in foreign if r.weight > 1.5 * loans.get(r.language, 0)}
    weighed = []
    for reading in foreign:
        prior = 0 if reading.language in closed else PRIORS.get(reading.language, _OTHER_PRIOR) ** 0.7
        weighed.append(
            reading._replace(weight=reading.weight * prior * 10 ** (min(reading.frequency - 3, 0) / 2))
        )
    return weighed


def _standing(reading: Reading) -> tuple[bool, bool, bool, int]:
    """An English word comes before a name, and a place's own name before a smaller place's other name."""
    is_word = reading.language == "en" and reading.role >= Role.FAMOUS_PLACE
    is_english = is_word or (reading.language == "en" and reading.frequency >= 3.5)
    return is_word, reading.role >= Role.CITY, is_english, reading.role


def _translation(form: str, own: Reading, translated: list[Reading], english: English) -> Reading | None:
    """The translation that is safe without context, if there is one."""
    totals: dict[str, float] = defaultdict(float)
    for reading in translated:
        totals[reading.sense] += _likelihood(reading)
    sense = max(totals, key=totals.get)
    best = max((reading for reading in translated if reading.sense == sense), key=_likelihood)
    if not _LATIN.search(form):
        return None if own.role >= Role.CITY and own.weight > best.weight else best
    rivals = sum(_likelihood(r) for r in translated if r.sense != sense and r.language != best.language)
    frequency = max(reading.frequency for reading in translated if reading.sense == sense)
    in_english = max(english.frequencies.get(form, 0.0), own.frequency if own.language else 0.0)
    if frequency < max(in_english + 0.8, _least_frequency(form, best)) or rivals > 0.7 * totals[sense]:
        return None
    if _is_place(best):
        is_better_known = _is_place(own) and english.counts.get(form, 0) > english.uses(sense)
        return None if is_better_known or (own.role >= Role.SURNAME and in_english >= 4) else best
    return None if _is_name_or_english(form, own, best._replace(frequency=frequency), english) else best


def _is_place(reading: Reading) -> bool:
    return Role.VILLAGE <= reading.role <= Role.FAMOUS_PLACE


def _is_name_or_english(form: str, own: Reading, best: Reading, english: English) -> bool:
    """Whether the form is too likely to stand for itself to be translated."""
    in_english = english.frequencies.get(form, 0.0)
    if own.role >= Role.SURNAME and in_english >= (3.0 if own.role >= Role.DICTIONARY else 3.3):
        return True
    if _is_place(own):
        is_rare = best.frequency < (3.3 if own.role == Role.VILLAGE else 4)
        if own.role >= Role.CITY or is_rare or english.all_counts.get(form, 0) > 2 * best.weight:
            return True
    lacks_accents = form.isascii() and not best.text.isascii()
    if lacks_accents and in_english and best.frequency < in_english + 1.5:  # Tetons is not tétons.
        return True
    is_plainly_foreign = (
        len(form) > 5 and best.language in PRIORS and best.frequency >= max(in_english + 1.7, 3.3)
    )
    return english.counts.get(form, 0) >= max(3, 0.6 * best.weight) and not is_plainly_foreign


def _least_frequency(form: str, reading: Reading) -> float:
    """Short words of other languages, and those of small ones, are often names or abbreviations too."""
    is_large, has_accents = reading.language in PRIORS, not form.isascii()
    if len(form) + has_accents < 4:
        return 9.0 if len(form) + has_accents < 3 else 4.2 if is_large else 5.0
    if len(form) + 3 * has_accents >= 9:
        return 0.0
    if is_large:
        return 3.0 if len(form) < 6 else 2.0
    if not has_accents and not reading.text.isascii():
        return 4.5
    return 2.8 if len(form) > 4 and reading.weight >= _POPULAR else 4.0


def _likelihood(reading: Reading) -> float:
    """A word that is rare in its language is an unlikely tag, however popular its sense."""
    return reading.weight * 10 ** (0.5 * min(reading.frequency, 4.5))

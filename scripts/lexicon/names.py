"""The gazetteer, and people's names."""

import re
from collections.abc import Iterator
from functools import cache

from scripts.lexicon import sources
from scripts.lexicon.english import English, as_place, spaced
from scripts.lexicon.readings import Reading
from tagrank_es.lexicon.table import Role
from tagrank_es.photo import tag_key

_CITY, _TOWN = 150_000, 15_000
# Greek, Cyrillic, Hebrew, Arabic, Devanagari, Thai, kana, Chinese characters and Hangul.
_OTHER_SCRIPT = re.compile("[\u0370-\u04ff\u0590-\u06ff\u0900-\u097f\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_UNIT = re.compile(
    r"(?<=..)(自由州|州|省|県|縣|府|都|市|시)$|(?<=...)주$| (province|prefecture|county|region)$"
)


def places(english: English, languages: list[str]) -> Iterator[Reading]:
    for folder, role in (("countries", Role.COUNTRY), ("subdivisions", Role.REGION)):
        in_english = sources.cldr_names("en")[folder]
        for language in ("en", *languages):
            for code, name in sources.cldr_names(language)[folder].items():
                if code in in_english and code not in ("ZZ", "001", "EU", "EZ", "UN"):
                    yield from _named(tag_key(name), language, role, in_english[code], english)
    yield from (Reading(tag_key(name), "", Role.REGION, "", 2.0) for name in sources.counties())
    yield from _towns(english, languages)


def people() -> Iterator[Reading]:
    for names, role in zip(sources.personal_names(), (Role.FIRST_NAME, Role.SURNAME), strict=True):
        yield from (Reading(name, "", role, "", 2.3) for name in sorted(names) if len(name) > 2)


def _sense(name: str, english: English) -> str:
    text = spaced(_UNIT.sub("", tag_key(name).replace("&", "and").split(" (")[0]))
    return english.spellings.get(text, text)


def _named(name: str, language: str, role: int, in_english: str, english: English) -> Iterator[Reading]:
    """A subdivision that no collection mentions is kept in English only."""
    sense = _sense(in_english, english)
    weight = english.uses(sense) + (3.0 if role == Role.COUNTRY else 0.3)
    if language != "en" and role == Role.REGION and (weight < 1 or not _is_place(sense, english)):
        return
    for text in dict.fromkeys([name, _UNIT.sub("", name)]):
        if language == "en" or spaced(text) != sense:
            frequency = _frequencies(language).get(text, 2.5)
            yield Reading(text, "" if language == "en" else language, role, sense, frequency, weight)


def _is_place(sense: str, english: English) -> bool:
    """False where the name is mostly an English word, such as "central", whose votes it must not get."""
    return english.roles.get(sense, 0) < Role.DICTIONARY or english.frequency(sense) < 3


def _towns(english: English, languages: list[str]) -> Iterator[Reading]:
    """GeoNames does not say which language a name is in, so the frequency lists must."""
    taken, reserved = set(), {spaced(name) for name, _, _ in sources.towns()}
    for name, population, others in sources.towns():
        role = Role.CITY if population >= _CITY else Role.TOWN if population >= _TOWN else Role.VILLAGE
        sense = _sense(name, english)
        weight = population / 1e6 + english.uses(sense)
        if sense not in taken:
            taken.add(sense)
            is_plain = sense == spaced(name) and (role == Role.VILLAGE or " " not in sense)
            frequency = {Role.CITY: 3.0, Role.TOWN: 2.0, Role.VILLAGE: 1.0}[role]
            yield Reading(tag_key(name), "", role, "" if is_plain else sense, frequency, population / 1e6)
        if not _is_place(sense := as_place(sense), english) or (population < 50_000 and weight < 3):
            continue
        for other in dict.fromkeys(_UNIT.sub("", tag_key(o)) for o in others if not o.isupper()):
            if spaced(other) not in reserved and len(other) > 1:
                for reading in _other_name(other, population >= 500_000 or weight > 20, languages):
                    reserved.add(spaced(other))
                    yield reading._replace(role=role, sense=sense, weight=weight / 2)


def _other_name(name: str, is_large: bool, languages: list[str]) -> Iterator[Reading]:
    """Names in Latin letters include nicknames and former names, so they must be in use in some language."""
    frequency, language = max((_frequencies(code).get(name, 0.0), code) for code in ("en", *languages))
    if _OTHER_SCRIPT.search(name):
        yield Reading(name, language if frequency else "", 0, "", frequency or 2.0)
    elif len(name) > 4 and 2.5 <= frequency < 4.8 and frequency > _frequencies("en").get(name, 0) + 0.8:
        yield Reading(name, language, 0, "", frequency)
    elif is_large and not frequency and len(name) > 7 and name.count(" ") == 1:
        yield Reading(name, "", 0, "", 1.0)


_frequencies = cache(sources.frequencies)

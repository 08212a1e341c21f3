"""Build the dictionary and the gazetteer in tagrank_es/lexicon/tables.

    python -m scripts.lexicon.build COLLECTION...

docs/lexicon.md lists the packages that it needs. The collections tell it how popular each English word is as
a tag. The tables are keyed by hash, so they hold no text from the collections.
"""

import gc
import gzip
import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain, islice

import numpy as np

from scripts.lexicon import licenses, names, sources
from scripts.lexicon.english import English, listed
from scripts.lexicon.readings import PRIORS, Reading, in_order
from scripts.lexicon.translations import Translator, triangulate
from tagrank_es.lexicon import table
from tagrank_es.lexicon.forms import hashes, joined, unaccented
from tagrank_es.lexicon.table import FOLDER, LANGUAGES, PHRASE, STEPS, Role
from tagrank_es.photo import tag_key

_ENGLISH_WORDS, _OTHER_WORDS = 70_000, 3_000
# The tables must stay under 25 MB, so each language keeps just its likeliest readings.
_READINGS = dict.fromkeys(("de", "es", "fr", "it", "pt", "ru"), 42_000) | {"ja": 65_000, "zh": 65_000}
_OTHER_READINGS = 19_000
_FEWEST_OWNERS = 5
_TRANSLATED_SENSES = 6_000
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_WITHOUT_ACCENTS = 0.1  # How often people leave out a word's accents.


def english_readings(english: English) -> Iterator[Reading]:
    for text, sense in english.senses.items():
        role = english.roles.get(text) if sense == text else None
        stored = "" if sense == text and " " not in text else sense
        yield Reading(text, "en", role or english.role_of(sense), stored, english.frequency(text) or 1.5)
    for word, frequency in islice(english.frequencies.items(), _ENGLISH_WORDS):
        if word.isalpha() and word.isascii() and word not in english.senses:
            yield Reading(word, "en", Role.WORD, "", frequency)


def emoji(english: English) -> Iterator[Reading]:
    for picture, name in sources.cldr_names("en")["emoji"].items():
        if picture >= "\u2600" and (sense := english.senses.get(name.removesuffix(" face"))):
            yield Reading(picture, "", english.role_of(sense), sense, 2.0)


def common_tags(english: English) -> Iterator[Reading]:
    """A plural is listed, and so kept as it is, only if its singular is seldom used, as with "whitesands"."""
    for form, owners in english.all_counts.items():
        is_plural = form.endswith("s") and 5 * english.all_counts.get(form[:-1], 0) > owners
        if owners >= _FEWEST_OWNERS and form.isalpha() and not is_plural and form not in english.frequencies:
            yield Reading(form, "", Role.COMMON_TAG)


def stop_words() -> Iterator[Reading]:
    for line in listed("stop_words.txt"):
        language, words = line.split(": ")
        frequencies = sources.frequencies(language)
        for word in map(tag_key, words.split()):
            yield Reading(word, language, Role.STOP_WORD, "", max(frequencies.get(word, 0), 6.0))


def foreign_readings(translator: Translator, english: English) -> list[Reading]:
    """The commonest words are kept even without a translation, since they help to split tags."""
    readings = sorted(
        translator.readings(), key=lambda reading: -(10**reading.frequency) * reading.weight**0.7
    )
    del readings[_READINGS.get(translator.language, _OTHER_READINGS) :]
    translated = {reading.text for reading in readings}
    return readings + [
        Reading(word, translator.language, Role.WORD, "", frequency)
        for word, frequency in islice(sources.frequencies(translator.language).items(), _OTHER_WORDS)
        if word not in translated and word.isalpha() and frequency > english.frequency(word) + 0.8
    ]


def by_form(readings: Iterable[Reading]) -> dict[str, list[Reading]]:
    """A word is listed with its accents, and without them if it is a name or is common enough."""
    forms, stripped = defaultdict(list), []
    for reading in readings:
        form = joined(reading.text)
        if (bare := unaccented(form)) == form:
            forms[form].append(reading)
            continue
        if reading.language:
            forms[form].append(reading)
        if not reading.language or reading.frequency >= (2.5 if reading.language in PRIORS else 3.7):
            stripped.append((bare, reading))
        if reading.language == "de" and reading.frequency >= 3 and form.translate(_UMLAUTS) != form:
            stripped.append((unaccented(form.translate(_UMLAUTS)), reading))
    for bare, reading in stripped:
        if reading.language:
            # Schon is a word of its own, and no way of writing schön.
            rivals = [r for r in forms[bare] if r.language == reading.language and joined(r.text) == bare]
            is_taken = any(rival.frequency > reading.frequency for rival in rivals)
            share = 0 if is_taken else _WITHOUT_ACCENTS if rivals else 5 * _WITHOUT_ACCENTS
            reading = reading._replace(weight=reading.weight * share)
        elif (form := joined(reading.text)) in forms:
            forms[form].append(reading)
        forms[bare].append(reading)
    return forms


def distinct(readings: list[Reading]) -> list[Reading]:
    first = {}
    for reading in readings:
        first.setdefault((reading.language, reading.sense, min(reading.role, Role.FAMOUS_PLACE)), reading)
    return list(first.values())


def as_table(forms: dict[str, list[Reading]]) -> table.Table:
    readings = list(chain.from_iterable(forms.values()))
    senses = {sense: n for n, sense in enumerate(sorted({"", *(reading.sense for reading in readings)}))}
    keys = (hashes(list(forms)) & ~table.SENSE_MASK).repeat(list(map(len, forms.values())))
    order = keys.argsort(kind="stable")
    columns = (
        [LANGUAGES.index(reading.language) for reading in readings],
        [reading.role + PHRASE * (" " in reading.text or "-" in reading.text) for reading in readings],
        [round(reading.frequency * STEPS) for reading in readings],
        [
            max(round((math.log10(reading.weight) + 4) * STEPS), 1) if reading.weight else 0
            for reading in readings
        ],
    )
    bounds = np.arange(1 << table.BUCKET_BITS, dtype=np.uint64) << np.uint64(64 - table.BUCKET_BITS)
    is_listed = np.zeros(1 << table.FILTER_BITS, np.bool_)
    is_listed[keys >> np.uint64(64 - table.FILTER_BITS)] = True
    return table.Table(
        (keys | np.array([senses[reading.sense] for reading in readings], np.uint64))[order],
        *(np.array(column, np.uint8)[order] for column in columns),
        np.append(keys[order].searchsorted(bounds), len(keys)).astype(np.int32),
        np.packbits(is_listed, bitorder="little"),
        np.cumsum([0, *(len(sense.encode()) for sense in senses)]).astype(np.int32),
        np.frombuffer("".join(senses).encode(), np.uint8),
    )


def save_translations(best: dict[str, dict[str, str]], english: English) -> None:
    """A row for each popular sense, and a column for each language."""
    senses = sorted(set(chain.from_iterable(best.values())), key=lambda s: (-english.popularity(s), s))
    rows = [["", *best]] + [
        [sense.replace(" ", ""), *(words.get(sense, "") for words in best.values())]
        for sense in senses[:_TRANSLATED_SENSES]
    ]
    text = "\n".join(map("\t".join, rows))
    (FOLDER / "translations.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def record_digests() -> None:
    built = sorted(path for path in FOLDER.iterdir() if path.suffix in (".npy", ".npz", ".gz"))
    digests = {path.name: sha256(path.read_bytes()).hexdigest() for path in built}
    (FOLDER / "digests.json").write_text(json.dumps(digests, indent=2) + "\n")


def main() -> None:
    gc.disable()  # Millions of tuples are made, and none is garbage.
    english, languages = English(*sources.tag_counts(*sys.argv[1:])), list(LANGUAGES[2:])
    readings = [*stop_words(), *english_readings(english), *common_tags(english), *names.people()]
    readings += emoji(english)
    best, translators = {}, {language: Translator(language, english) for language in languages}
    triangulate(translators)
    for language in languages:
        translator = translators.pop(language)
        best[language] = translator.best_words()
        readings += (found := foreign_readings(translator, english))
        print(f"{language}: {len(found):,} readings", flush=True)
    readings += names.places(english, languages)
    forms = {form: distinct(in_order(form, some, english)) for form, some in by_form(readings).items()}
    built = as_table(forms)
    for name, array in built._asdict().items():
        (FOLDER / f"{name}.npy").unlink(missing_ok=True)  # A running program may have the old file mapped.
        np.save(FOLDER / f"{name}.npy", array)
    save_translations(best, english)
    licenses.save()
    record_digests()
    print(f"{len(forms):,} forms, {len(built.keys):,} readings, {len(built.sense_starts):,} senses")


if __name__ == "__main__":
    main()

"""One answer to "what is this tag?", shared by ranking, search and suggestions."""

import gzip
from dataclasses import replace
from functools import cache, cached_property, lru_cache, reduce
from hashlib import sha256
from operator import or_
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import Numbering, SparseRows
from tagrank_es.errors import InputError
from tagrank_es.lexicon.disambiguation import ANY_LANGUAGE, better_readings, likely_senses
from tagrank_es.lexicon.entries import Entry, entries_of
from tagrank_es.lexicon.homographs import homographs, second_meanings, second_senses
from tagrank_es.lexicon.kinds import probabilities
from tagrank_es.lexicon.overrides import Overrides
from tagrank_es.lexicon.phrases import stop_words, units
from tagrank_es.lexicon.segmentation import segment
from tagrank_es.lexicon.synonyms import SynonymFile, read_synonyms
from tagrank_es.lexicon.table import ENGLISH, FOLDER, LANGUAGES, PHRASE, Role, digests, table
from tagrank_es.photo import KINDS

VERSION = 1  # Raise it when a change to the code alters senses or kinds, so that indexes rank again.


class Phrase(NamedTuple):
    """A word or a set phrase of free text.

    Args:
        text: As it was typed, in lower case.
        sense: Its likeliest sense, given the rest of the text.
        other_senses: Less likely ones, likeliest first.
        is_stop_word: Whether it is a word such as "the", which says nothing about a photo.

    >>> Lexicon.load().phrases("Hunde")[0].sense
    'dog'
    """

    text: str
    sense: str
    other_senses: tuple[str, ...] = ()
    is_stop_word: bool = False


class Lexicon:
    """The senses, kinds and languages of tags. A sense is an English key, such as `dog` or `newyork`.

    The methods take tag keys (`photo.tag_key`), with a row for each photo. Make one with `load`.

    >>> Lexicon.load().senses(SparseRows.of([["#dogs", "see"], ["berge", "see"]])).lists()
    [['dog', 'see'], ['mountain', 'lake']]
    """

    def __init__(self, own: SynonymFile | None = None) -> None:
        self._file, self._own = own, own and Overrides(own)
        self._senses: WeakKeyDictionary[SparseRows, SparseRows] = WeakKeyDictionary()

    @classmethod
    def load(cls, synonyms: Path | None = None) -> "Lexicon":
        """The shipped lexicon. The same file gives the same object, until the file changes.

        Args:
            synonyms: A team's own synonyms and kinds, which override the shipped ones.
        """
        if synonyms is None:
            return _SHIPPED
        try:
            status = Path(synonyms).stat()
        except OSError as error:
            raise InputError(f"{synonyms}: {error.strerror}") from None
        return _overridden(Path(synonyms), (status.st_ino, status.st_mtime_ns, status.st_size))

    @cached_property
    def fingerprint(self) -> str:
        """It changes with the shipped tables and with the team's rules, but not with comments on them."""
        return sha256(repr((VERSION, digests(), homographs(), self._file)).encode()).hexdigest()[:16]

    def senses(self, tags: SparseRows) -> SparseRows:
        """Entry for entry, each tag's sense, which may depend on the other tags in its row."""
        if (senses := self._senses.get(tags)) is None:
            senses = self._senses[tags] = self._choose_senses(tags)
        return senses

    def kinds(self, tags: SparseRows) -> Ints:
        """Entry for entry, a place in `photo.KINDS`."""
        rows, places = self._kind_rows(tags)
        return rows.argmax(axis=1).astype(np.int8)[places]

    def kind_probabilities(self, tags: SparseRows) -> Floats:
        """A row for each entry, with the probability of each of `photo.KINDS`."""
        rows, places = self._kind_rows(tags)
        return (rows / np.float32(255))[places]

    def known(self, tags: SparseRows) -> Flags:
        """Entry for entry, whether the dictionary has the tag, or all of its words, in any language."""
        own = self._own.forms if self._own else ()
        return np.array([e.is_known or e.form in own for e in entries_of(tags.names)], np.bool_)[tags.ids]

    def languages(self, tags: SparseRows) -> list[str]:
        """Each row's likeliest language, as its ISO 639-1 code, or "en" if unsure."""
        signs = np.array([entry.signs for entry in entries_of(tags.names)], np.int64)[tags.ids]
        best, most = np.full(len(tags), ENGLISH), np.zeros(len(tags))
        # A word of several languages counts for less, and the commoner language wins a tie.
        shares, present = 1 + 1 / np.maximum(np.bitwise_count(signs), 1), np.bitwise_or.reduce(signs)
        for language in range(ENGLISH, len(LANGUAGES)):
            if present >> language & 1:
                counts = tags.row_sums(shares * (signs >> language & 1)).round(6)
                best[counts > most], most = language, np.maximum(most, counts)
        return [LANGUAGES[language] for language in best.tolist()]

    def language_of(self, tag: str) -> frozenset[str]:
        """The languages in which this tag key is a word, or is made of words."""
        entry = entries_of([tag])[0]
        readings = slice(entry.first, entry.end)
        is_word = table().roles[readings] % PHRASE >= Role.VILLAGE
        languages = set(table().languages[readings][is_word].tolist())
        if entry.is_known and not languages:
            languages = {segment([entry.form])[0].language}
        # A place's usual name counts as English.
        return frozenset(LANGUAGES[language or ENGLISH * entry.form.isascii()] for language in languages) - {
            ""
        }

    def words(self, sense: str) -> tuple[str, ...]:
        """The English words in a sense, with those of other languages translated.

        >>> Lexicon.load().words("goldengatebridge")
        ('golden', 'gate', 'bridge')
        """
        return (self._own and self._own.words.get(sense)) or _words(sense)

    def translate(self, sense: str, language: str) -> str | None:
        """The usual word for a common sense in a language, or None.

        >>> Lexicon.load().translate("dog", "es")
        'perro'
        """
        return _translations().get(language, {}).get(sense) or None

    def phrases(self, text: str) -> list[Phrase]:
        """Free text in any of the languages, cut into words and set phrases, longest phrase first.

        >>> [p.sense for p in Lexicon.load().phrases("un perro en Nueva York") if not p.is_stop_word]
        ['dog', 'newyork']
        """
        texts = units(text, self._own.phrases if self._own else frozenset())
        senses, entries = self._choose_senses(SparseRows.of([texts])).entry_names(), entries_of(texts)
        own, signs = self._own.forms if self._own else (), reduce(or_, (entry.signs for entry in entries), 0)
        return [
            Phrase(text, entry.form, (), True)
            if is_stop_word and entry.form not in own
            else Phrase(text, sense, self._other_senses(entry, sense, signs if texts[1:] else ANY_LANGUAGE))
            for text, sense, entry, is_stop_word in zip(
                texts, senses, entries, stop_words(texts), strict=True
            )
        ]

    def _choose_senses(self, tags: SparseRows) -> SparseRows:
        entries, numbering = entries_of(tags.names), Numbering()
        ids = numbering.number((entry.sense for entry in entries), len(entries))[tags.ids]
        for places, chosen in (better_readings(tags, entries), second_senses(tags, entries)):
            ids[places] = numbering.number(chosen, len(chosen))
        if self._own:
            forms = [self._own.forms.get(entry.form) for entry in entries]
            places = np.flatnonzero(np.array([sense is not None for sense in forms], np.bool_)[tags.ids])
            merged = [self._own.senses.get(sense, sense) for sense in numbering.names]
            numbering = Numbering()
            ids = numbering.number(merged, len(merged))[ids]
            ids[places] = numbering.number((forms[n] or "" for n in tags.ids[places].tolist()), len(places))
        return replace(tags, ids=ids, names=numbering.names).compact()

    def _kind_rows(self, tags: SparseRows) -> tuple[Ints, Ints]:
        """Rows of probabilities, and the row of each entry. The last rows are certain of one kind each."""
        senses = self.senses(tags)
        rows = np.vstack([probabilities(senses.names), 255 * np.eye(len(KINDS), dtype=np.uint8)])
        fixed = np.array([self._fixed_kinds.get(sense, -1) for sense in senses.names], np.int64)[senses.ids]
        if self._own:
            by_form = np.array([self._own.kind_of(entry.form) for entry in entries_of(tags.names)], np.int64)
            fixed = np.where(by_form[tags.ids] < 0, fixed, by_form[tags.ids])
        return rows, np.where(fixed < 0, senses.ids, len(senses.names) + fixed)

    @cached_property
    def _fixed_kinds(self) -> dict[str, int]:
        shipped = {sense: KINDS.index(second.kind) for sense, second in second_meanings().items()}
        return shipped | (self._own.sense_kinds if self._own else {})

    def _other_senses(self, entry: Entry, sense: str, signs: int) -> tuple[str, ...]:
        if self._own and entry.form in self._own.forms:
            others = self._own.other_senses.get(entry.form, [])
        else:
            second = homographs().get(entry.form)
            others = [*([second.sense] if second else []), *likely_senses(entry, sense, signs)]
        merged = self._own.senses if self._own else {}
        return tuple(other for other in dict.fromkeys(merged.get(o, o) for o in others) if other != sense)


_SHIPPED = Lexicon()


@lru_cache(maxsize=8)
def _overridden(path: Path, version: tuple[int, ...]) -> Lexicon:
    return Lexicon(read_synonyms(path))


@lru_cache(maxsize=1 << 18)
def _words(sense: str) -> tuple[str, ...]:
    if second := second_meanings().get(sense):
        return second.words
    return segment([sense])[0].english()


@cache
def _translations() -> dict[str, dict[str, str]]:
    text = gzip.decompress((FOLDER / "translations.tsv.gz").read_bytes()).decode()
    senses, *columns = zip(*(line.split("\t") for line in text.split("\n")), strict=True)
    return {column[0]: dict(zip(senses[1:], column[1:], strict=True)) for column in columns}

"""The dictionary on disk: every reading of every form, sorted by the form's hash and mapped into memory."""

import json
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.lexicon.forms import hashes

FOLDER = Path(__file__).parent / "tables"
_CODES = (
    "en de es fr it pt nl ca sv da nb fi pl cs sk sl hr ro hu tr el ru uk bg ar he fa hi ja zh ko th vi id"
)
LANGUAGES = ("", *_CODES.split())  # A name has no language.
NO_LANGUAGE, ENGLISH = 0, 1
SENSE_BITS, BUCKET_BITS, FILTER_BITS = 20, 17, 23
SENSE_MASK = np.uint64((1 << SENSE_BITS) - 1)
STEPS = 20  # Frequencies and weights are base-10 logarithms, in steps of 1/20.
PHRASE = 64  # Added to the role of a form that is written as several words.
UNKNOWN, NOT_LETTERS = -1, -2  # In place of a reading or a role, for what the table lacks.


class Role(IntEnum):
    """What a reading is. From DICTIONARY on, the number also gives a place in `wordnet.CLASSES`."""

    COMMON_TAG = 0
    WORD = 1  # In use, but in no dictionary.
    STOP_WORD = 2
    SURNAME = 3
    FIRST_NAME = 4
    VILLAGE = 5
    TOWN = 6
    REGION = 7
    CITY = 8
    COUNTRY = 9
    FAMOUS_PLACE = 10
    FAMOUS_PERSON = 11
    OTHER_NAME = 12
    DICTIONARY = 13


class Table(NamedTuple):
    """The first five arrays have a number for each reading. A form's default reading is its first."""

    keys: Ints  # The high bits of the form's hash, then the sense's number. Sense 0 is the form itself.
    languages: Ints
    roles: Ints
    frequencies: Ints  # Of the form in the language's text, in a billion words.
    weights: Ints  # How often a tag in that language is this form with this sense.
    buckets: Ints  # Where the keys with each value of the highest bits start.
    filter: Ints  # A bit for each value of some more of the highest bits: whether any key has it.
    sense_starts: Ints
    sense_text: Ints  # In UTF-8, with spaces between a sense's words.

    def find(self, forms: list[str]) -> tuple[Ints, Ints]:
        """Where each form's readings start and end."""
        wanted = hashes(forms) | SENSE_MASK
        order = wanted.argsort()  # A search in order stays in the processor's cache.
        firsts, ends = np.empty((2, len(forms)), np.int64)
        firsts[order] = self.keys.searchsorted(wanted[order] ^ SENSE_MASK)
        ends[order] = self.keys.searchsorted(wanted[order], "right")
        return firsts, ends

    def senses(self, readings: Ints) -> list[str]:
        """The English words of each reading's sense, or "" if the sense is the form itself."""
        numbers = (self.keys[readings] & SENSE_MASK).astype(np.int64)
        spans = zip(self.sense_starts[numbers].tolist(), self.sense_starts[numbers + 1].tolist(), strict=True)
        text = self.sense_text.data
        return [str(text[start:end], "utf-8") for start, end in spans]


@cache
def table() -> Table:
    return Table(*(np.asarray(np.load(FOLDER / f"{name}.npy", mmap_mode="r")) for name in Table._fields))


@cache
def digests() -> dict[str, str]:
    """The SHA-256 of each file of the tables, as the scripts recorded it."""
    return json.loads((FOLDER / "digests.json").read_text())


def spread(firsts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every number in these ranges, and the range that each is in."""
    sizes = ends - firsts
    ranges = np.arange(len(sizes)).repeat(sizes)
    return np.arange(len(ranges)) + (ends - sizes.cumsum())[ranges], ranges

"""Word segmentation by the Viterbi algorithm, under a unigram model of each language."""

import numpy as np

from tagrank_es.columns.arrays import Flags, Ints, compiled, without_allocation
from tagrank_es.lexicon.forms import MULTIPLIER
from tagrank_es.lexicon.table import (
    BUCKET_BITS,
    ENGLISH,
    FILTER_BITS,
    LANGUAGES,
    NOT_LETTERS,
    PHRASE,
    SENSE_MASK,
    STEPS,
    UNKNOWN,
    Role,
    Table,
)

_LANGUAGES, _LONGEST_WORD, _STOP_WORD = len(LANGUAGES), 24, int(Role.STOP_WORD)
_TO_BUCKET, _TO_FILTER = np.uint64(64 - BUCKET_BITS), np.uint64(64 - FILTER_BITS)
_AFTER_LATIN, _THAI, _FIRST_SYLLABLE = 0x370, 0xE00, 0x2E80

# A cost is the logarithm of a rarity, in the table's steps.
_WORD = 19 * STEPS // 2  # Less the word's frequency.
_NOT_ENGLISH, _BORROWED = 3 * STEPS, 5 * STEPS // 2
_UNKNOWN_WORD, _UNKNOWN_LETTER, _UNKNOWN_SYLLABLE = 6 * STEPS, 6 * STEPS // 5, 4 * STEPS

# A path is one number, so that the least is quick to find: its cost, then its last word's start and reading.
_COST, _START = 1 << 40, 1 << 24
_JUST_COST, _NEVER = -_COST, 1 << 62


@compiled
def best_words(codes: Ints, starts: Ints, is_letter: Flags, table: Table) -> tuple[Ints, Ints]:
    """Each text's language, and a row for each word: its text, start, end and reading in the table.

    The words come last first. A text's words are in one language, but for names and borrowed English.
    """
    longest = 0
    for text in range(len(starts) - 1):
        longest = max(longest, starts[text + 1] - starts[text])
    paths = np.empty((longest + 2, _LANGUAGES), np.int64)
    words, chosen, size = np.empty((len(codes), 4), np.int32), np.empty(len(starts) - 1, np.int32), 0
    for text in range(len(starts) - 1):
        first, end = starts[text], starts[text + 1] - starts[text]
        _find_paths(paths, codes[first : first + end], is_letter[first : first + end], table)
        best = ENGLISH
        for language in range(ENGLISH, _LANGUAGES):
            if paths[end, language] // _COST < paths[end, best] // _COST:
                best = language
        chosen[text] = best
        while end:
            start, reading = paths[end, best] % _COST // _START, paths[end, best] % _START + NOT_LETTERS
            words[size, 0], words[size, 1], words[size, 2], words[size, 3] = text, start, end, reading
            size, end = size + 1, start
    return chosen, words[:size]


@without_allocation
def _find_paths(paths: Ints, codes: Ints, is_letter: Flags, table: Table) -> None:
    """The best path to each end in each language. The last row is for a word that the table lacks."""
    not_english = _NOT_ENGLISH if len(codes) and codes[0] < _AFTER_LATIN else 0
    for language in range(_LANGUAGES):
        paths[0, language] = 0 if language == ENGLISH else not_english * _COST
        paths[-1, language] = _NEVER
    for end in range(1, len(codes) + 1):
        for language in range(_LANGUAGES):
            paths[end, language] = _NEVER
    for start in range(len(codes)):
        if not is_letter[start]:
            _pass_over_sign(paths, start, start > 0 and not is_letter[start - 1])
            continue
        _pass_over_letter(paths, start, codes[start])
        hashed = np.uint64(0)
        for end in range(start + 1, min(start + _LONGEST_WORD, len(codes)) + 1):
            if not is_letter[end - 1]:
                break
            hashed = (hashed + np.uint64(codes[end - 1])) * MULTIPLIER
            bit = np.int64(hashed >> _TO_FILTER)
            if table.filter[bit >> 3] >> (bit & 7) & 1:
                _look_up(paths, start, end, codes[start], hashed, table)


@without_allocation
def _pass_over_sign(paths: Ints, start: int, goes_on: bool) -> None:
    """A run of digits and symbols is one word, at no cost."""
    for language in range(_LANGUAGES):
        path = paths[start, language]
        paths[start + 1, language] = path if goes_on else (path & _JUST_COST) + start * _START
        paths[-1, language] = _NEVER


@without_allocation
def _pass_over_letter(paths: Ints, start: int, code: int) -> None:
    """Take a letter as part of a word that the table lacks."""
    step = _UNKNOWN_LETTER * (2 if _THAI <= code < _THAI + 0x80 else 1)
    step = _COST * (_UNKNOWN_SYLLABLE if code >= _FIRST_SYLLABLE else step)
    opening = _UNKNOWN_WORD * _COST + start * _START + UNKNOWN - NOT_LETTERS
    for language in range(_LANGUAGES):
        path = min(paths[-1, language], (paths[start, language] & _JUST_COST) + opening) + step
        paths[-1, language], paths[start + 1, language] = path, min(paths[start + 1, language], path)


@without_allocation
def _look_up(paths: Ints, start: int, end: int, code: int, hashed: np.uint64, table: Table) -> None:
    """Take the characters from start to end as each word that they spell."""
    wanted, bucket = hashed | SENSE_MASK, np.int64(hashed >> _TO_BUCKET)
    # Nearly any two or three letters are a word of some kind, so short words need more evidence.
    shortness = 0 if code >= _FIRST_SYLLABLE else max(4 - (end - start), 0) * STEPS
    in_any_language = _NEVER
    for reading in range(table.buckets[bucket], table.buckets[bucket + 1]):
        if table.keys[reading] | SENSE_MASK == wanted and table.frequencies[reading]:
            language, is_stop_word = (
                np.int64(table.languages[reading]),
                table.roles[reading] % PHRASE == _STOP_WORD,
            )
            cost = _WORD - table.frequencies[reading] + (shortness // 3 if is_stop_word else shortness)
            step = cost * _COST + start * _START + reading - NOT_LETTERS
            paths[end, language] = min(paths[end, language], (paths[start, language] & _JUST_COST) + step)
            if language <= ENGLISH:
                in_any_language = min(in_any_language, step + language * _BORROWED * _COST)
    if in_any_language < _NEVER:
        for other in range(_LANGUAGES):
            paths[end, other] = min(paths[end, other], (paths[start, other] & _JUST_COST) + in_any_language)

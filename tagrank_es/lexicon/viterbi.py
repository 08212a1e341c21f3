"""Word segmentation by the Viterbi algorithm, under a unigram model of each language."""

import numpy as np

from tagrank_es.columns.arrays import Flags, Ints, compiled, without_allocation
from tagrank_es.lexicon.forms import MULTIPLIER
from tagrank_es.lexicon.table import (
    BUCKET_BITS,
    ENGLISH,
    LANGUAGES,
    NOT_LETTERS,
    PHRASE,
    SENSE_MASK,
    STEPS,
    UNKNOWN,
    Role,
)

_LANGUAGES, _LONGEST_WORD, _STOP_WORD = len(LANGUAGES), 22, int(Role.STOP_WORD)
_SHIFT = np.uint64(64 - BUCKET_BITS)
# A cost is the logarithm of a rarity, in the table's steps.
_WORD = 19 * STEPS // 2  # Less the word's frequency.
_NOT_ENGLISH, _BORROWED = 3 * STEPS, 5 * STEPS // 2
_UNKNOWN_WORD, _UNKNOWN_LETTER, _UNKNOWN_SYLLABLE = 6 * STEPS, 6 * STEPS // 5, 4 * STEPS
_FIRST_SYLLABLE = 0x2E80  # From here on, characters stand for syllables or words.
_AFTER_LATIN, _THAI = 0x370, 0xE00
_NEVER = 1 << 30


@compiled
def best_words(
    codes: Ints, starts: Ints, is_letter: Flags, table: tuple[Ints, Ints, Ints, Ints, Ints]
) -> tuple[Ints, Ints]:
    """Each text's language, and a row for each word: its text, start, end and reading in the table.

    The words come last first. A text's words are in one language, but for names and borrowed English.
    """
    longest = 1
    for text in range(len(starts) - 1):
        longest = max(longest, starts[text + 1] - starts[text] + 1)
    # By end and language: the least cost, and the start and the reading of the last word.
    paths = np.empty((3, longest, _LANGUAGES), np.int32)
    unknown = np.empty((2, _LANGUAGES), np.int32)  # The cost and the start of an open unknown word.
    words, chosen, size = np.empty((len(codes), 4), np.int32), np.empty(len(starts) - 1, np.int32), 0
    for text in range(len(starts) - 1):
        first, length = starts[text], starts[text + 1] - starts[text]
        not_english = _NOT_ENGLISH if length and codes[first] < _AFTER_LATIN else 0
        for language in range(_LANGUAGES):
            unknown[0, language] = _NEVER
            paths[0, 0, language] = 0 if language == ENGLISH else not_english
            for end in range(1, length + 1):
                paths[0, end, language] = _NEVER
        for start in range(length):
            _pass_over(paths, unknown, start, codes[first + start], is_letter[first + start])
            hashed = np.uint64(0)
            for end in range(start + 1, min(start + _LONGEST_WORD, length) + 1):
                hashed = (hashed + np.uint64(codes[first + end - 1])) * MULTIPLIER
                _look_up(paths, start, end, codes[first + start], hashed, table)
        best, end = ENGLISH, length
        for language in range(ENGLISH, _LANGUAGES):
            if paths[0, length, language] < paths[0, length, best]:
                best = language
        chosen[text] = best
        while end:
            words[size, 0], words[size, 1] = text, paths[1, end, best]
            words[size, 2], words[size, 3] = end, paths[2, end, best]
            size, end = size + 1, paths[1, end, best]
    return chosen, words[:size]


@without_allocation
def _pass_over(paths: Ints, unknown: Ints, start: int, code: int, is_letter: bool) -> None:
    """Take a character as part of a word that the table lacks, or as no letter."""
    step = _UNKNOWN_SYLLABLE if code >= _FIRST_SYLLABLE else _UNKNOWN_LETTER
    step += _UNKNOWN_LETTER if _THAI <= code < _THAI + 0x80 else 0
    for language in range(_LANGUAGES):
        before = paths[0, start, language]
        if not is_letter:
            unknown[0, language] = _NEVER
            goes_on = start > 0 and paths[2, start, language] == NOT_LETTERS
            first = paths[1, start, language] if goes_on else start
            _offer(paths, start + 1, language, before + step, first, NOT_LETTERS)
            continue
        if before + _UNKNOWN_WORD < unknown[0, language]:
            unknown[0, language], unknown[1, language] = before + _UNKNOWN_WORD, start
        unknown[0, language] += step
        _offer(paths, start + 1, language, unknown[0, language], unknown[1, language], UNKNOWN)


@without_allocation
def _look_up(
    paths: Ints,
    start: int,
    end: int,
    code: int,
    hashed: np.uint64,
    table: tuple[Ints, Ints, Ints, Ints, Ints],
) -> None:
    """Take the characters from start to end as each word that they spell."""
    keys, languages, roles, frequencies, buckets = table
    wanted, bucket = hashed | SENSE_MASK, np.int64(hashed >> _SHIFT)
    # Nearly any two or three letters are a word of some kind, so short words need more evidence.
    shortness = 0 if code >= _FIRST_SYLLABLE else max(4 - (end - start), 0) * STEPS
    name, name_cost = 0, _NEVER
    for reading in range(buckets[bucket], buckets[bucket + 1]):
        if keys[reading] | SENSE_MASK != wanted or not frequencies[reading]:
            continue
        is_stop_word = roles[reading] % PHRASE == _STOP_WORD
        cost = _WORD - frequencies[reading] + (shortness // 3 if is_stop_word else shortness)
        language = np.int64(languages[reading])
        if language:
            _offer(paths, end, language, paths[0, start, language] + cost, start, reading)
        cost += _BORROWED if language else 0
        if language <= ENGLISH and cost < name_cost:
            name, name_cost = reading, cost
    if name_cost < _NEVER:
        for other in range(ENGLISH, _LANGUAGES):
            _offer(paths, end, other, paths[0, start, other] + name_cost, start, name)


@without_allocation
def _offer(paths: Ints, end: int, language: int, cost: int, start: int, reading: int) -> None:
    if cost < paths[0, end, language]:
        paths[0, end, language], paths[1, end, language], paths[2, end, language] = cost, start, reading

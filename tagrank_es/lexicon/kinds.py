"""What kind of thing a sense names: multinomial logistic regression on its letters, words and meaning.

The gazetteer and the dictionary speak through the roles that they give to the sense and to its words.
scripts/lexicon/fit_kinds.py fits the weights.
"""

import re
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.lexicon.embedding import listed_vectors
from tagrank_es.lexicon.forms import MACHINE_TAG, MULTIPLIER, code_points, hashes
from tagrank_es.lexicon.memo import Memo
from tagrank_es.lexicon.segmentation import segment
from tagrank_es.lexicon.table import ENGLISH, FOLDER, PHRASE, STEPS, Role, spread, table
from tagrank_es.photo import KINDS

BUCKET_BITS = 17

_LONGEST, _CERTAIN = 60, 100
_LETTERS, _DIGITS = re.compile(r"[^\W\d]+"), re.compile(r"\d")
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")


class Features(NamedTuple):
    """A sparse matrix of hashed features by its entries, and dense ones with a row for each sense."""

    rows: Ints
    buckets: Ints
    values: Floats
    dense: Floats


_Group = tuple[Ints, Ints, Floats | float]  # Rows, a number for each feature, and the features' values.


def features(senses: list[str]) -> Features:
    forms = [sense[:_LONGEST] or " " for sense in senses]
    parts = segment(forms)
    words = list(chain.from_iterable(part.words for part in parts))
    sizes = np.array([len(part.words) for part in parts])
    rows, lasts = np.arange(len(forms)), sizes.cumsum() - 1
    firsts, word_rows = lasts - sizes + 1, rows.repeat(sizes)
    # A word of another language shares its weights with its translation.
    meanings = [word.sense.replace(" ", "") or word.text for word in words]
    texts = [
        meaning if word.language > ENGLISH else word.text
        for word, meaning in zip(words, meanings, strict=True)
    ]
    meaning_hashes, shapes = hashes(meanings), hashes(list(map(_shape, forms)))
    roles = np.array([word.role + 2 for word in words])
    whole, whole_frequency = _roles(forms)
    each, _ = _roles(texts)
    several, count = rows[sizes > 1], np.minimum(sizes, 4)
    is_foreign = np.array([part.language != ENGLISH for part in parts])
    groups: list[_Group] = [
        (rows, hashes(forms), 1.0),
        (rows, shapes, 1.0),
        (rows, count * 2 + is_foreign, 0.5),
        (rows, whole, 0.7),
        (rows, (whole & (1 << Role.DICTIONARY) - 1) * 32 + whole_frequency, 0.5),
        _each_role(rows, whole, 1.0),
        (word_rows, meaning_hashes, 1.3 / np.sqrt(sizes)[word_rows]),
        (rows, meaning_hashes[lasts], 0.8),
        (rows, meaning_hashes[firsts], 0.8),
        (word_rows, roles, 0.7 / np.sqrt(sizes)[word_rows]),
        _each_role(several, each[firsts[several]], 0.7),
        _each_role(several, each[lasts[several]], 0.7),
        (rows, (_name_type(each[firsts]) * 8 + _name_type(each[lasts])) * 8 + count, 1.0),
        (rows, (_name_type(each[firsts]) * 128 + roles[lasts]) * 2 + (sizes > 1), 0.5),
        *_letter_groups(forms),
    ]
    vectors = listed_vectors([*forms, *meanings])
    of_words = vectors[len(forms) :]
    means = np.add.reduceat(of_words, firsts) / np.sqrt(sizes, dtype=np.float32)[:, None]
    dense = np.hstack([vectors[: len(forms)], means, of_words[lasts] * (sizes > 1)[:, None]])
    return Features(*_hashed(groups), dense)


def _shape(form: str) -> str:
    """So "dsc0042" and "img1234" are alike, as are all years."""
    return "a" if form.isalpha() else _DIGITS.sub("0", _YEAR.sub("#", _LETTERS.sub("a", form)))[:12]


def _roles(forms: list[str]) -> tuple[Ints, Ints]:
    """A bit for each role that a form has in English or as a name, and its frequency in English."""
    readings, owners = spread(*table().find(forms))
    languages, roles, frequencies = table().languages[readings], *np.zeros((2, len(forms)), np.int64)
    bits = (languages <= ENGLISH).astype(np.int64) << table().roles[readings] % PHRASE
    np.bitwise_or.at(roles, owners, bits)
    np.maximum.at(
        frequencies, owners, table().frequencies[readings].astype(np.int64) * (languages == ENGLISH)
    )
    return roles, frequencies // STEPS


def _each_role(rows: Ints, roles: Ints, value: float) -> _Group:
    places, bits = np.unpackbits(
        roles.astype("<i8").view(np.uint8).reshape(-1, 8), 1, bitorder="little"
    ).nonzero()
    return rows[places], bits, value


def _name_type(roles: Ints) -> Ints:
    """Whether a word can be a first name, a surname or a common word, as three bits."""
    return (roles >> Role.SURNAME & 3) + 4 * (roles >> Role.DICTIONARY > 0)


def _letter_groups(forms: list[str]) -> list[_Group]:
    """The runs of 3, 4 and 5 characters, with the form's ends marked and all digits alike."""
    codes, starts = code_points([f"<{form}>" for form in forms])
    codes = np.where((codes >= ord("0")) & (codes <= ord("9")), ord("0"), codes).astype(np.uint64)
    sizes = starts[1:] - starts[:-1]
    rows, values = np.arange(len(forms)).repeat(sizes), 1 / np.sqrt(sizes)
    groups: list[_Group] = []
    runs = codes[:-1] * MULTIPLIER + codes[1:]
    for length in (3, 4, 5):
        runs = runs[:-1] * MULTIPLIER + codes[length - 1 :]
        within = np.flatnonzero(rows[: len(runs)] == rows[length - 1 :])
        groups.append((rows[within], runs[within], values[rows[within]]))
    return groups


def _hashed(groups: list[_Group]) -> tuple[Ints, Ints, Floats]:
    sizes = [len(rows) for rows, _, _ in groups]
    numbers = np.concatenate([numbers.astype(np.uint64) for _, numbers, _ in groups]) * MULTIPLIER
    numbers = (numbers ^ numbers >> np.uint64(29)) + np.arange(len(groups), dtype=np.uint64).repeat(sizes)
    return (
        np.concatenate([rows for rows, _, _ in groups]),
        (numbers * MULTIPLIER >> np.uint64(64 - BUCKET_BITS)).astype(np.int64),
        np.concatenate([np.broadcast_to(values, len(rows)) for rows, _, values in groups]),
    )


@cache
def _weights() -> tuple[Ints, Floats, float]:
    """Those of the hashed features in steps, a row a kind; those of the dense ones and the bias; the step."""
    with np.load(FOLDER / "kinds.npz") as arrays:
        return arrays["hashed"], arrays["dense"], float(arrays["step"])


def _classify(senses: list[str]) -> list[bytes]:
    (hashed, dense, step), found = _weights(), features(senses)
    sums = [np.bincount(found.rows, weights[found.buckets] * found.values, len(senses)) for weights in hashed]
    scores = np.array(sums).T * step + found.dense.astype(np.float64) @ dense[:-1] + dense[-1]
    scores[[MACHINE_TAG.search(sense) is not None for sense in senses], KINDS.index("admin")] += _CERTAIN
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    packed = np.rint(255 * odds / odds.sum(axis=1, keepdims=True)).astype(np.uint8).tobytes()
    return [packed[start : start + len(KINDS)] for start in range(0, len(packed), len(KINDS))]


_classified = Memo(_classify)


def probabilities(senses: list[str]) -> Ints:
    """A row for each sense and a column for each of `photo.KINDS`, in 255ths."""
    return np.frombuffer(b"".join(_classified(senses)), np.uint8).reshape(-1, len(KINDS))

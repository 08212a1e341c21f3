"""The normal form of a tag, in which spacing, hashtags and accents make no difference."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from tagrank_es.columns.arrays import Ints

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

MACHINE_TAG = re.compile(r"\w:\w+=")
# A stop or a dash between digits stays, since 1.4 is not 14.
_SEPARATORS = re.compile(
    r"^[#\s]+|(?<=\s)#|[\s_'’`\"“”„«»·・!?¡¿()\u200b-\u200f\ufe0f]+|(?<!\d)[-‐–—.,]+|[-‐–—.,]+(?!\d)"
)
# The accents of Latin, Greek and Cyrillic letters but for that of й, and Hebrew's and Arabic's vowel marks.
_ACCENTS = re.compile("(?<!и)[\u0300-\u036f]|[\u0591-\u05c7\u064b-\u0655\u0670\u0640]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "ی": "ي", "ک": "ك"}
)


def joined(key: str) -> str:
    """A tag key without its hashtag sign, spaces and punctuation.

    >>> joined("#st. mary's café")
    'stmaryscafé'
    """
    if not key.isascii():
        key = unicodedata.normalize("NFKC", key).casefold()
    if key.isalnum() or MACHINE_TAG.search(key):
        return key
    return _SEPARATORS.sub("", key) or key


def unaccented(text: str) -> str:
    """The text without the accents that people often leave out.

    >>> unaccented("kraków")
    'krakow'
    """
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text)).translate(_PLAIN_LETTERS)
    return unicodedata.normalize("NFC", bare) or text


def normal_form(key: str) -> str:
    """A tag key, joined and unaccented.

    >>> normal_form("são paulo")
    'saopaulo'
    """
    return unaccented(joined(key))


def code_points(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """The characters of all texts as numbers, and where each text starts among them, with the end last."""
    starts = np.zeros(len(texts) + 1, np.int64)
    np.fromiter(map(len, texts), np.int64, len(texts)).cumsum(out=starts[1:])
    return np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32), starts


def hashes(texts: Sequence[str]) -> Ints:
    """Each text's polynomial hash: add each character, and multiply. The high bits are the good ones."""
    codes, starts = code_points(texts)
    sizes = starts[1:] - starts[:-1]
    powers = np.full(sizes.max(initial=0), MULTIPLIER).cumprod()
    sums = np.zeros(len(codes) + 1, np.uint64)
    (codes * powers[starts[1:].repeat(sizes) - np.arange(1, len(codes) + 1)]).cumsum(out=sums[1:])
    return sums[starts[1:]] - sums[starts[:-1]]

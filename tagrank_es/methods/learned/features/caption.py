"""Whether the title or the description says the tag too.

Texts are compared by runs of four letters, without spaces or accents, so that no dictionary is needed:
`goldengate` is found in "The Golden Gate". A shorter tag must be a whole word, and a Chinese or Japanese
character stands alone.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled, without_allocation
from tagrank_es.methods.learned.features.declaration import Falling, FeatureGroup, Free, Linear, Rising
from tagrank_es.methods.learned.features.inputs import Inputs

_MOST_CHARACTERS = 1_000
_ACCENTS, _NOT_LETTERS = re.compile("[\u0300-\u036f]"), re.compile(r"[^\w\0-\x7f]")
_GRAM, _PLURAL, _FIRST_IDEOGRAPH = 4, ord("s"), 0x2E80
_BUCKETS = 1 << 18
_IS_LETTER = np.array([chr(code).isalnum() for code in range(128)])

Grams = tuple[Ints, Ints, Ints]  # Starts and buckets; and how many of each text's are runs, not short words.


class CaptionFeatures(NamedTuple):
    in_title: Linear  # The share of the tag that the title has.
    of_title: Linear  # The share of the title that the tag makes up.
    in_description: Rising
    of_description: Rising
    title_length: Free
    description_length: Free
    rival: Falling  # How much more of the title another of the photo's tags makes up.


def _captions(inputs: Inputs) -> CaptionFeatures:
    tags, texts, details = inputs.tags, inputs.texts, inputs.batch.details
    grams = _grams([*tags.names, *texts.names], is_tag=True)
    forms = np.stack([tags.ids, texts.ids + len(tags.names)], axis=1)
    titles, descriptions = (
        _overlaps(tags.starts, forms, grams, _grams(some, is_tag=False))
        for some in ((photo.title for photo in details), (photo.description for photo in details))
    )
    rivals = _behind_best(tags.starts, inputs.batch.tags.sizes, titles[1])
    return CaptionFeatures(
        titles[0], titles[1], descriptions[0], descriptions[1], titles[2], descriptions[2], rivals
    )


def _has_caption(inputs: Inputs) -> Flags:
    if "caption" not in inputs.modalities:
        return np.zeros(len(inputs.batch), np.bool_)
    return np.array([bool(photo.title or photo.description) for photo in inputs.batch.details], np.bool_)


def _grams(texts: Iterable[str], *, is_tag: bool) -> Grams:
    joined = "".join([f"{_folded(text[:_MOST_CHARACTERS])}\0" for text in texts])
    return _hash_grams(np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32), _IS_LETTER, is_tag)


def _folded(text: str) -> str:
    if not text.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
        text = _NOT_LETTERS.sub(" ", unicodedata.normalize("NFC", plain))
    return text.lower().replace("\0", " ")


@compiled
def _hash_grams(codes: Ints, is_letter: Flags, is_tag: bool) -> Grams:
    """A caption gives its runs and its short words. A tag gives its runs, or else itself as a short word."""
    texts = np.count_nonzero(codes == 0)
    starts, runs = np.zeros(texts + 1, np.int64), np.zeros(texts, np.int64)
    buckets = np.empty(2 * len(codes), np.int32)
    text = size = window = letters = word = word_length = 0
    for code in codes:
        if code >= _FIRST_IDEOGRAPH:
            buckets[size], size, letters = _bucket(code), size + 1, 0
            runs[text] += 1
        elif code >= 128 or is_letter[code]:
            window, letters = (window << 15 | code) & (1 << 15 * _GRAM) - 1, letters + 1
            word, word_length = word << 15 & (1 << 15 * _GRAM) - 1 | code, word_length + 1
            if letters >= _GRAM:
                buckets[size], size = _bucket(window), size + 1
                runs[text] += 1
            continue
        if is_tag and code:
            continue
        if word_length == _GRAM and word & 0x7FFF == _PLURAL and not is_tag:
            word, word_length = word >> 15, word_length - 1
        if 0 < word_length < _GRAM and not (is_tag and runs[text]):
            buckets[size], size = _bucket(word), size + 1
        word = word_length = 0
        if code == 0:
            text, letters = text + 1, 0
            starts[text] = size
    return starts, buckets[:size], runs


@without_allocation
def _bucket(gram: int) -> int:
    return np.int64(gram) * 0x1E3779B97F4A7C15 >> 40 & _BUCKETS - 1  # type: ignore[return-value]


@compiled
def _overlaps(starts: Ints, forms: Ints, tags: Grams, captions: Grams) -> Floats:
    """For the better form of each entry: its share in the caption, its share of that, and the length."""
    found, is_there = np.zeros((3, len(forms))), np.zeros(_BUCKETS, np.bool_)
    for row in range(len(starts) - 1):
        caption = captions[1][captions[0][row] : captions[0][row + 1]]
        for bucket in caption:
            is_there[bucket] = True
        for entry in range(starts[row], starts[row + 1] if len(caption) else 0):
            for form in forms[entry]:
                shared, size = 0, max(tags[0][form + 1] - tags[0][form], 1)
                for place in range(tags[0][form], tags[0][form + 1]):
                    shared += is_there[tags[1][place]]
                letters = shared + (_GRAM - 1) * shared / size
                found[0, entry] = max(found[0, entry], shared / size)
                found[1, entry] = max(found[1, entry], min(letters / (captions[2][row] + _GRAM - 1), 1))
            found[2, entry] = np.log1p(captions[2][row])
        for bucket in caption:
            is_there[bucket] = False
    return found


@compiled
def _behind_best(starts: Ints, own_sizes: Ints, values: Floats) -> Floats:
    behind = np.zeros(len(values))
    for row in range(len(own_sizes)):
        best = values[starts[row] : starts[row] + own_sizes[row]].max() if own_sizes[row] else 0.0
        for entry in range(starts[row], starts[row + 1]):
            behind[entry] = max(best - values[entry], 0)
    return behind


def _reason(values: CaptionFeatures, raises: bool) -> str | None:
    said = max(values.in_title, values.in_description)
    if not raises:
        return "The title does not say it." if values.in_title < 0.5 and values.title_length else None
    where = "title" if values.in_title == said else "description"
    return f"The {where} says {'it too' if said > 0.8 else 'part of it'}." if said > 0.25 else None


GROUPS = (FeatureGroup("caption", CaptionFeatures, _captions, _reason, _has_caption, is_setting=True),)

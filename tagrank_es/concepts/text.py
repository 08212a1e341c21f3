"""`text` and `caption` concepts: the lemmas and short phrases of what the owner wrote."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby, islice, pairwise
from pathlib import Path

from tagrank_es.columns.batch import Details
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.errors import InputError
from tagrank_es.lexicon.wordnet import lemma
from tagrank_es.photo import tag_key
from tagrank_es.runtime.files import read_lines

MAX_CONCEPTS = 256  # A longer text gives its first ones.
_MAX_CHARACTERS = 20_000
_MAX_WORD = 60

_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|$)|</?[a-z!][^<>]*>", re.DOTALL | re.IGNORECASE)
_NOT_PROSE = re.compile(
    r"(?:https?://|www\.)\S+"
    r"|(?<![^\W_])(?:img|imgp|dsc[a-z]?|dcim|dcp|dji|gopr|pict|pxl|sam|mg|cimg|mvi)[ _-]?\d[\w-]*"
    r"|\.(?:jpe?g|png|tiff?|heic|webp|dng|nef|cr[23]|arw)\b"
)
_MACHINE_TAG = re.compile(r"\w+:\w+=")
# Python's \w leaves out the combining marks that Arabic, Hebrew, Indic and Thai words contain.
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0eff])"
_TOKEN = re.compile(rf"({_LETTER}+)(?:['’](?:s|t|d|m|ll|re|ve)\b)?|[^\s_-]")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]{3,}")
_STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are as at be because been before being below
    between both but by can could did didn do does doesn doing don down during each few for from further had
    has have having he her here hers him his how i if in into is isn it its just me more most my near no nor
    not now of off on once only or other our out over own same she should so some such than that the their
    them then there these they this those through to too under until untitled up very was wasn we were what
    when where which while who whom why will with would you your""".split()  # noqa: SIM905
)


def caption_concepts(photos: Sequence[Details], vocabulary: frozenset[str] | None) -> SparseRows:
    return SparseRows.of([_distinct(_caption(photo), vocabulary) for photo in photos])


def text_concepts(
    tags: Sequence[list[str]], photos: Sequence[Details], vocabulary: frozenset[str] | None
) -> SparseRows:
    texts = (chain(*map(_of_tag, own), _caption(photo)) for own, photo in zip(tags, photos, strict=True))
    return SparseRows.of([_distinct(concepts, vocabulary) for concepts in texts])


def read_vocabulary(path: Path) -> frozenset[str]:
    """The concepts in the first column of a list such as SenticNet's, as `concepts_of` spells them."""
    names = (re.split("[\t,;]", line)[0] for line in read_lines(path))
    vocabulary = frozenset(" ".join(filter(None, _lemmas(name))) for name in names) - {""}
    if not vocabulary:
        raise InputError(f"{path}: it lists no concepts")
    return vocabulary


def concepts_of(text: str) -> Iterator[str]:
    """Lemmas, pairs of adjacent ones, and the three-word phrases that WordNet lists."""
    for is_content, group in groupby(_lemmas(text), bool):
        if is_content:
            words = list(group)
            yield from words
            yield from map(" ".join, pairwise(words))
            yield from filter(lemma, map(" ".join, zip(words, words[1:], words[2:], strict=False)))


def _distinct(concepts: Iterable[str], vocabulary: frozenset[str] | None) -> list[str]:
    wanted = concepts if vocabulary is None else filter(vocabulary.__contains__, concepts)
    return list(islice(dict.fromkeys(wanted), MAX_CONCEPTS))


def _caption(photo: Details) -> Iterator[str]:
    for text in (photo.title, photo.description):
        if text:
            yield from concepts_of(html.unescape(_MARKUP.sub(" . ", text[:_MAX_CHARACTERS])))


@lru_cache(maxsize=1 << 17)
def _of_tag(tag: str) -> tuple[str, ...]:
    return () if _MACHINE_TAG.match(tag) else tuple(concepts_of(_MARKUP.sub(" . ", tag)))


def _lemmas(text: str) -> Iterator[str]:
    """Each token's lemma, or an empty string for one that ends a phrase."""
    prose = _NOT_PROSE.sub(" . ", tag_key(text))
    if not prose.isascii():
        # Chinese and Japanese have no spaces: overlapping pairs of characters stand in for words.
        prose = _UNSPACED.sub(lambda run: ".".join(["", *map("".join, pairwise(run[0])), ""]), prose)
    return map(_content_lemma, _TOKEN.findall(prose))


@lru_cache(maxsize=1 << 18)
def _content_lemma(token: str) -> str:
    mostly_digits = 2 * sum(map(str.isdigit, token)) >= len(token)
    lone_letter = len(token) == 1 and token.isascii()
    if mostly_digits or lone_letter or token in _STOP_WORDS or len(token) > _MAX_WORD:
        return ""
    return lemma(token) or token

"""English tags with two meanings, such as "apple" and "crane", and the other tags that tell them apart."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.entries import Entry
from tagrank_es.lexicon.table import FOLDER


class Homograph(NamedTuple):
    sense: str  # The second one.
    words: tuple[str, ...]
    kind: str
    cues: tuple[str, ...]  # Senses.


@cache
def homographs() -> dict[str, Homograph]:
    """By form. A translation says which meaning it has, so only English forms are listed."""
    found: dict[str, Homograph] = {}
    for line in (FOLDER / "homographs.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            forms, second, cues = line.split(": ")
            words, kind = second.split(", ")
            homograph = Homograph(words.replace(" ", ""), tuple(words.split()), kind, tuple(cues.split()))
            found |= dict.fromkeys(forms.split(), homograph)
    return found


@cache
def second_meanings() -> dict[str, Homograph]:
    """By second sense."""
    return {homograph.sense: homograph for homograph in homographs().values()}


@cache
def _bits() -> tuple[dict[str, int], dict[str, int], list[Homograph]]:
    """A bit for each homograph, by the forms that it covers and by the senses that are its cues."""
    listed = list(second_meanings().values())
    by_cue: dict[str, int] = {}
    for place, homograph in enumerate(listed):
        for cue in homograph.cues:
            by_cue[cue] = by_cue.get(cue, 0) | 1 << place
    return {form: 1 << listed.index(homograph) for form, homograph in homographs().items()}, by_cue, listed


def second_senses(tags: SparseRows, entries: list[Entry]) -> tuple[Ints, list[str]]:
    """The entries of `tags` that have a cue on their photo, and the senses that they have therefore."""
    by_form, by_cue, listed = _bits()
    own = np.array([by_form.get(entry.form, 0) for entry in entries], np.int64)[tags.ids]
    places = np.flatnonzero(own)
    if len(places):
        cues = np.array([by_cue.get(entry.sense, 0) for entry in entries], np.int64)[tags.ids]
        cued, on_photo = np.flatnonzero(cues), np.zeros(len(tags), np.int64)
        np.bitwise_or.at(on_photo, tags.rows[cued], cues[cued])
        places = places[own[places] & on_photo[tags.rows[places]] > 0]
    return places, [listed[bit.bit_length() - 1].sense for bit in own[places].tolist()]

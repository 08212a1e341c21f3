"""Ranked photos as a table for a person to read."""

import re
from collections.abc import Iterable
from typing import TextIO

from tagrank_es.results import RankedPhoto, RankedTag

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Users' text with the characters that would steer a terminal spelled out."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def score_text(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def write_table(photos: Iterable[RankedPhoto], stream: TextIO) -> None:
    for photo in photos:
        rows = [_row(tag, "" if tag.source == "user" else tag.source) for tag in photo.tags]
        rows += [_row(tag, "removed") for tag in photo.removed]
        print(printable(photo.id), *rows or ["  (no tags)"], sep="\n", file=stream)


def _row(tag: RankedTag, note: str) -> str:
    return f"  {score_text(tag.score):>6}  {printable(tag.tag)}" + (f"  ({note})" if note else "")

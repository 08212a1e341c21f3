"""Rankings and changes as text for a person to read."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat, zip_longest

from tagrank_es.results import RankedPhoto, RankedTag
from tagrank_es.writers.changes import Change
from tagrank_es.writers.keywords import joined

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HEADINGS = ("Owner's order", "Ranked", "Score  Kind")
_NARROWEST, _WIDEST = 13, 28  # Of a column. A longer tag is shown whole, and shifts just its own row.


def printable(text: str) -> str:
    r"""Users' `text` with the characters that would steer a terminal spelled out.

    >>> print(printable("café\x1b[2J"))
    café\x1b[2J
    """
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def score_text(score: float | None) -> str:
    """A tag's `score` to two decimals, or a dash where it has none.

    >>> score_text(0.987), score_text(None)
    ('0.99', '-')
    """
    return "-" if score is None else f"{score:.2f}"


def table_lines(photos: Iterable[RankedPhoto], typed: Iterable[Sequence[str]] | None) -> Iterator[str]:
    """The lines that show each of `photos`, beside its tags as they were `typed`, if those are known."""
    for photo, before in zip(photos, repeat(None) if typed is None else typed, strict=False):
        yield f"{printable(photo.id)}\n"
        yield from (f"  {row.rstrip()}\n" for row in _rows(photo, before))
        yield "\n"


def change_lines(change: Change, heading: str) -> list[str]:
    """The lines that show one `change` under a `heading`."""
    lists = {"before": change.before, "after": change.after, "added": change.added, "removed": change.removed}
    shown = [f"  {name + ':':9}{joined(keywords)}" for name, keywords in lists.items() if keywords]
    return list(map(printable, [heading, *shown]))


def _rows(photo: RankedPhoto, before: Sequence[str] | None) -> Iterable[str]:
    if not (photo.tags or photo.removed):
        return ["(no tags)"]
    details = [_details(tag, "" if tag.source == "user" else tag.source) for tag in photo.tags]
    details += [_details(tag, "removed") for tag in photo.removed]
    names = [printable(tag.tag) for tag in photo.tags + photo.removed]
    columns = [_padded([_HEADINGS[1], *names]), [_HEADINGS[2], *details]]
    if before is not None:
        typed = [printable(tag) for tag, _ in zip_longest(before, names, fillvalue="")]
        columns.insert(0, _padded([_HEADINGS[0], *typed]))
    return map("  ".join, zip_longest(*columns, fillvalue=""))


def _details(tag: RankedTag, note: str) -> str:
    return f"{score_text(tag.score):>5}  {tag.kind:7}" + (f"  ({note})" if note else "")


def _padded(cells: list[str]) -> list[str]:
    widths = list(map(text_width, cells))
    column = max(_NARROWEST, *(width for width in widths if width <= _WIDEST))
    return [cell + " " * (column - width) for cell, width in zip(cells, widths, strict=True)]


def text_width(text: str) -> int:
    """On a terminal, Chinese and Japanese characters take two places, and combining marks none."""
    if text.isascii():
        return len(text)
    spacing = [letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf")]
    return len(spacing) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in spacing)

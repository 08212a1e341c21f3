"""Tables with one row for each tag of a photo, as a database's join gives them."""

from collections.abc import Iterable
from typing import Any

from tagrank_es.readers.entries import Row
from tagrank_es.readers.names import ONE_TAG_NAMES, PRIVACY_FIELDS, plain_name
from tagrank_es.readers.tables.tag_lists import is_list, split_at
from tagrank_es.readers.tables.tags import MARKS

_NO_MARKS = frozenset(MARKS).isdisjoint


def is_one_tag_a_row(rows: list[Row], column: str) -> bool:
    """Whether a source that starts with these rows may be such a table, and has to be read whole.

    Most cells hold no separator, and either the column is called `tag` or `keyword`, or most ids repeat.
    """
    named = [row for _, row in rows if isinstance(row, dict) and row.get("tags") is not None]
    cells = [row["tags"] for row in named]
    single = [cell for cell in cells if isinstance(cell, str) and _NO_MARKS(cell) and not is_list(cell)]
    if not single or len(single) < len(cells) / 2:
        return False
    if plain_name(column) in ONE_TAG_NAMES:
        return True
    short = sum(len(cell.split()) <= 3 for cell in single)
    return short > max(2, 0.8 * len(cells)) and 2 * len({str(row.get("id")) for row in named}) <= len(named)


def gather(rows: Iterable[Row], separator: str | None) -> tuple[list[Row], bool]:
    """The first row of each id, with the tags of all its rows; and whether any id had several."""
    kept: list[Row] = []
    by_id: dict[str, tuple[dict[str, Any], list[Any]]] = {}
    repeats = False
    for line, row in rows:
        if not isinstance(row, dict) or row.get("id") is None:
            kept.append((line, row))
            continue
        first, tags = by_id.setdefault(str(row["id"]), (row, []))
        cell = row.get("tags")
        cell = split_at(separator, cell) if separator and isinstance(cell, str) else cell
        tags += cell if isinstance(cell, list) else [cell]
        if first is row:
            kept.append((line, row))
        else:
            repeats = True
            _fill(first, row)
    for first, tags in by_id.values() if repeats else ():
        first["tags"] = tags
    return kept, repeats


def _fill(first: dict[str, Any], row: dict[str, Any]) -> None:
    for field, value in row.items():
        if first.get(field) is None:
            first[field] = value
        elif field in PRIVACY_FIELDS:
            first[field] += [said for said in value if said not in first[field]]

"""A CSV or TSV file given back with its keywords in ranked order, and every other cell as it was."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Photo, tag_key
from tagrank_es.readers import ReadOptions
from tagrank_es.readers.layout import Layout, read_layout
from tagrank_es.readers.rejections import OnReject, Rejection, refuse
from tagrank_es.readers.tables.tag_lists import as_list, is_list, split_at
from tagrank_es.results import RankedPhoto
from tagrank_es.runtime.spreadsheets import formula_safe
from tagrank_es.writers.changes import Change
from tagrank_es.writers.formats import TABLE_ENDINGS, check_ending
from tagrank_es.writers.keywords import KeywordColumns, quoted
from tagrank_es.writers.streams import open_output, unless_empty
from tagrank_es.writers.table_text import Row, TableText

if TYPE_CHECKING:
    from tagrank_es.settings import Settings


def write_table(
    source: Path | str,
    ranked: Iterable[RankedPhoto],
    output: Path | str | None,
    *,
    options: ReadOptions | None = None,
    settings: "Settings | None" = None,
    added_tags: bool = False,
    dry_run: bool = False,
    on_reject: OnReject = refuse,
) -> list[Change]:
    r"""Copy a table with each row's keywords in ranked order, and return a `Change` for each such row.

    Args:
        source: The CSV or TSV file. The copy has its delimiter, quoting, encoding and line endings.
        ranked: The rankings of its photos. A row that has none is copied as it is.
        output: Where the copy goes. It may be `source` itself, and None is standard output.
        options: How the table was read.
        settings: Those of the ranking. If they suggest or remove tags, the table gets columns for these.
        added_tags: Whether visual and suggested tags go among the keywords.
        dry_run: Whether to write nothing.
        on_reject: Takes each row whose keywords cannot be written, and so stay as they were.

    >>> import tempfile
    >>> from tagrank_es.results import RankedTag
    >>> tags = [RankedTag("heron", 0.93, "user", "subject"), RankedTag("nikon", 0.04, "user", "gear")]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = Path(folder, "stock.csv")
    ...     _ = table.write_text('Filename,Keywords,Category\na.jpg,"nikon, heron",1\n')
    ...     _ = write_table(table, [RankedPhoto("a.jpg", tags)], table)
    ...     print(table.read_text(), end="")
    Filename,Keywords,Category
    a.jpg,"heron, nikon",1
    """
    if output is not None:
        check_ending(output := Path(output), TABLE_ENDINGS, json=False)
    layout = _layout(source, options)
    table, columns = TableText(str(source), layout), KeywordColumns.of(settings, added_tags)
    table.add_columns(columns.further)
    rankings, changes = {photo.id: photo for photo in unless_empty(ranked, output)}, []
    for line, photo in layout.photos.items():
        try:
            if photo.id in rankings and (
                lists := _edit(table.row(line), layout, columns, photo, rankings[photo.id])
            ):
                changes.append(Change(Path(source), photo.id, *lists))
        except RecordError as error:
            on_reject(Rejection(str(source), line, str(error)))
    content = table.content()
    if not dry_run:
        with open_output(output) as stream:
            stream.write(content)
    return changes


def _layout(source: Path | str, options: ReadOptions | None) -> Layout:
    layout = read_layout(str(source), options or ReadOptions()) if Path(source).is_file() else None
    if layout is None:
        raise InputError(f"{source}: not a CSV or TSV file; 'tagrank rank -o' writes other formats")
    if layout.tags_column is None or not layout.tag_separator:
        raise InputError(f"{source}: no column holds lists of keywords, so there is nothing to reorder")
    return layout


def _edit(
    row: Row, layout: Layout, columns: KeywordColumns, photo: Photo, ranked: RankedPhoto
) -> tuple[list[str], list[str]] | None:
    """Returns the row's keywords before and after, unless the row stays as it was."""
    separator, name = layout.tag_separator, layout.header[layout.tags_column or 0]
    cell = row[name] if photo.tags else ""  # It may say NULL.
    before = _keywords(cell, separator)
    if not set(map(tag_key, photo.tags)) <= set(map(tag_key, before)):
        raise RecordError("its keywords are not a plain list, so they stay as they were")
    keywords, *further = columns.cells(ranked)
    after = _in_order(before, keywords, ranked)
    if after != before:
        row[name] = _joined(after, separator, like=cell)
    for name, tags in zip(columns.further, further, strict=True):
        listed = _keywords(row[name], separator)  # What an earlier run put there stays.
        if new := [tag for tag in map(formula_safe, tags) if tag not in listed]:
            row[name] = formula_safe(_joined(listed + new, separator, like=", "))
    return (before, after) if row.changed else None


def _keywords(cell: str, separator: str) -> list[str]:
    items = as_list(cell) if is_list(cell) else split_at(separator, cell)
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        raise RecordError("its keywords are not a plain list, so they stay as they were")
    return [item for item in items if item.strip()]


def _joined(keywords: list[str], separator: str, like: str) -> str:
    """In the style of the cell `like`, which JSON, Python or PostgreSQL may have written."""
    if is_list(like) and like.startswith("["):
        return repr(keywords) if like.startswith("['") else json.dumps(keywords, ensure_ascii=False)
    if is_list(like):
        return "{" + _joined(keywords, ",", like="") + "}"
    spaced = separator + " " if separator.strip() and separator + " " in like else separator
    return spaced.join(quoted(word) if separator in word or word[0] == '"' else word for word in keywords)


def _in_order(before: list[str], keywords: list[str], ranked: RankedPhoto) -> list[str]:
    """The row's own spellings and repeats stay. Keywords that were not ranked come last."""
    places = {tag_key(keyword): place for place, keyword in enumerate(keywords)}
    removed = {tag_key(tag.tag) for tag in ranked.removed}
    added = {tag.tag for tag in ranked.tags if tag.source != "user"}.difference(before)
    after = [word for word in before if tag_key(word) not in removed] + [
        word for word in keywords if word in added
    ]
    after.sort(key=lambda word: places.get(tag_key(word), len(places)))
    # A spreadsheet would run a cell that starts with =, and a mark in front would change the keyword.
    if safe := next((word for word in after if formula_safe(word)[0] == word[0]), None):
        after.insert(0, after.pop(after.index(safe)))
    return after

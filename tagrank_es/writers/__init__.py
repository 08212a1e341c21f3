"""Everything on the way out: ranked photos and input records to files, terminals and DataFrames."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from tagrank_es.errors import SettingsError
from tagrank_es.photo import Photo
from tagrank_es.results import RankedPhoto
from tagrank_es.writers.formats import RANKED_ENDINGS, RECORD_ENDINGS, Format, check_ending, format_of
from tagrank_es.writers.jsonl import as_record, write_jsonl
from tagrank_es.writers.keywords import KeywordColumns, write_keywords
from tagrank_es.writers.streams import open_output, unless_empty
from tagrank_es.writers.terminal import table_lines

if TYPE_CHECKING:
    from tagrank_es.settings import Settings

__all__ = ["Format", "ranked_frame", "write_ranked", "write_records"]


def write_ranked(
    photos: Iterable[RankedPhoto],
    path: Path | str | None,
    *,
    format: Format | None = None,
    settings: "Settings | None" = None,
    typed: Iterable[Sequence[str]] | None = None,
    added_tags: bool = False,
) -> None:
    """Write ranked photos to a file, which is replaced whole or not at all, or to standard output.

    Args:
        photos: The ranked photos. If there are none, a file with content is kept, and that is an error.
        path: The file, whose ending names the format. None is standard output.
        format: The format where no ending names one. By default a terminal gets `table`, and
            anything else `jsonl`.
        settings: Those of the ranking. If they suggest or remove tags, CSV and TSV get columns for these.
        typed: Each photo's tags in its owner's order, which `table` shows beside the ranked order.
        added_tags: Whether CSV and TSV list visual and suggested tags among the keywords.

    >>> from tagrank_es.results import RankedTag
    >>> tags = [RankedTag("heron", 0.93, "user", "subject"), RankedTag("nikon", 0.04, "user", "gear")]
    >>> write_ranked([RankedPhoto("42", tags)], None, format="table", typed=[["nikon", "heron"]])
    42
      Owner's order  Ranked         Score  Kind
      nikon          heron           0.93  subject
      heron          nikon           0.04  gear
    <BLANKLINE>
    """
    if format not in (None, *get_args(Format)):
        raise SettingsError(f"format must be one of {', '.join(get_args(Format))}, not {format!r}")
    if path is None:
        format = format or ("table" if sys.stdout.isatty() else "jsonl")
        if format == "table":  # As text, so that it comes in the terminal's own encoding.
            sys.stdout.writelines(table_lines(photos, typed))
            return
    else:
        check_ending(path := Path(path), RANKED_ENDINGS)
        format, photos = format_of(path, format), unless_empty(photos, path)
    with open_output(path) as stream:
        if format == "table":
            stream.writelines(map(str.encode, table_lines(photos, typed)))
        elif format == "jsonl":
            write_jsonl(photos, stream)
        elif format == "parquet":
            from tagrank_es.writers import arrow  # pyarrow is slow to import.

            arrow.write_ranked(photos, stream)
        else:
            columns = KeywordColumns.of(settings, added_tags)
            write_keywords(photos, stream, "," if format == "csv" else "\t", columns)


def write_records(photos: Iterable[Photo], path: Path | str | None) -> None:
    """Write input records, which read back as the same photos, as JSON Lines or Parquet.

    Args:
        photos: The photos. If there are none, a file with content is kept, and that is an error.
        path: The file, which is replaced whole or not at all. None is standard output.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_records([Photo(id="42", tags=["heron"])], Path(folder, "photos.jsonl"))
    ...     print(Path(folder, "photos.jsonl").read_text(), end="")
    {"id":"42","tags":["heron"]}
    """
    if path is not None:
        check_ending(path := Path(path), RECORD_ENDINGS)
    photos = unless_empty(photos, path)
    with open_output(path) as stream:
        if path and format_of(path) == "parquet":
            from tagrank_es.writers import arrow

            arrow.write_records(photos, stream)
        else:
            write_jsonl(map(as_record, photos), stream)


def ranked_frame(photos: Iterable[RankedPhoto], like: object = None) -> Any:
    """Ranked photos as a table with one row a photo, and the columns `id`, `tags` and `removed`.

    Args:
        photos: The ranked photos.
        like: A pandas or Polars DataFrame, to get one of the same kind. Anything else gives an Arrow table.

    >>> from tagrank_es.results import RankedTag
    >>> table = ranked_frame([RankedPhoto("42", [RankedTag("heron", 0.93, "user", "subject")])])
    >>> table["tags"].to_pylist()
    [[{'tag': 'heron', 'score': 0.93, 'source': 'user', 'kind': 'subject'}]]
    """
    from tagrank_es.writers import arrow

    return arrow.as_frame(arrow.ranked_table(photos), like)

"""Ranked photos and input records to files, in the format that the file's ending names."""

import sys
from collections.abc import Iterable
from pathlib import Path

from tagrank_es.errors import SettingsError
from tagrank_es.photo import Photo
from tagrank_es.results import RankedPhoto
from tagrank_es.writers.jsonl import as_record, write_jsonl
from tagrank_es.writers.keywords import DELIMITERS, write_keywords
from tagrank_es.writers.streams import format_of, open_output
from tagrank_es.writers.terminal import write_table

__all__ = ["write_ranked", "write_records"]


def write_ranked(photos: Iterable[RankedPhoto], path: Path | None, *, added_tags: bool = False) -> None:
    """To `path`, whole or not at all; or to standard output, where a terminal gets a table.

    A keyword table (CSV, TSV) holds just the owners' own tags, unless `added_tags` is set.
    """
    if path is None and sys.stdout.isatty():
        write_table(photos, sys.stdout)
        return
    ending = format_of(path)
    with open_output(path) as stream:
        if ending in DELIMITERS:
            write_keywords(photos, stream, DELIMITERS[ending], added_tags)
        elif ending == ".parquet":
            from tagrank_es.writers import parquet  # pyarrow is slow to import.

            parquet.write_ranked(photos, stream)
        else:
            write_jsonl(photos, stream)


def write_records(photos: Iterable[Photo], path: Path | None) -> None:
    """Input records that read back as the same photos: to `path`, whole or not at all, or standard output."""
    ending = format_of(path)
    if ending in DELIMITERS:
        raise SettingsError(f"{path}: a table cannot hold whole records; write .jsonl, .jsonl.gz or .parquet")
    with open_output(path) as stream:
        if ending == ".parquet":
            from tagrank_es.writers import parquet

            parquet.write_records(photos, stream)
        else:
            write_jsonl(map(as_record, photos), stream)

"""The options that say how INPUT is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.console import Outcome, progress, say
from tagrank_es.errors import SettingsError
from tagrank_es.photo import Photo
from tagrank_es.readers import ReadOptions, read_photos
from tagrank_es.readers.options import DateOrder
from tagrank_es.readers.tables.tags import SEPARATORS

_INPUT = typer.Argument(
    metavar="INPUT...",
    help="Folders or files of images; JSON Lines, JSON, Parquet, CSV, TSV or YFCC100M files; "
    "an index as https://HOST:9200/INDEX; or - for standard input.",
)
Inputs = Annotated[list[str], _INPUT]
OptionalInputs = Annotated[list[str] | None, _INPUT]


@dataclass
class InputOptions:
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=COLUMN",
            help="Where a field is, as in tags=Schlagworte or owner=user.id. With no COLUMN it is not read. "
            "May be repeated.",
        ),
    ] = None
    tag_separator: Annotated[
        str | None,
        typer.Option(
            metavar="MARK",
            help="What separates tags in a cell: comma, semicolon, bar, space, none, or any one character.",
        ),
    ] = None
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")] = (
        None
    )
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Of CSV and TSV files.")] = "utf-8"
    autotags: Annotated[
        Path | None, typer.Option(metavar="FILE", help="YFCC100M's autotags, to use as visual concepts.")
    ] = None
    paper_selection: Annotated[
        bool,
        typer.Option(
            "--paper-selection",
            help="Keep one photo an owner, with five or more tags, a description, a location and autotags.",
        ),
    ] = False
    images: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Open the image files that records name, if they lie in here."),
    ] = None
    fetch: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HOST", help="Download the images that records name on this host. May be repeated."
        ),
    ] = None

    def options(self) -> ReadOptions:
        return ReadOptions(
            fields=_fields(self.field or []),
            tag_separator=self.tag_separator and SEPARATORS.get(self.tag_separator, self.tag_separator),
            date_order=self.date_order,
            encoding=self.encoding,
            autotags=self.autotags,
            paper_selection=self.paper_selection,
            images=self.images,
            fetch=[host for hosts in self.fetch or () for host in hosts.split(",")],
        )

    def read(self, sources: Sequence[str], outcome: Outcome) -> Iterable[Photo]:
        photos = read_photos(
            *sources, options=self.options(), on_reject=outcome.reject, on_notice=say, skipped=outcome.counts
        )
        return progress(photos, "reading")


def _fields(pairs: list[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for pair in pairs:
        name, equals, column = (part.strip() for part in pair.partition("="))
        if not equals:
            raise SettingsError(f"--field takes FIELD=COLUMN, as in tags=Keywords, not {pair!r}")
        if fields.setdefault(name.lower(), column) != column:
            raise SettingsError(f"--field names two columns for {name}")
    return fields

"""The options that say how INPUT is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import typer

from tagrank_es.cli.console import Outcome, progress
from tagrank_es.photo import Photo
from tagrank_es.readers import read_photos

_INPUT = typer.Argument(metavar="INPUT...", help="Files of photo records, or - for standard input.")
Inputs = Annotated[list[str], _INPUT]
OptionalInputs = Annotated[list[str] | None, _INPUT]


@dataclass
class InputOptions:
    def read(self, sources: Sequence[str], outcome: Outcome) -> Iterable[Photo]:
        return progress(read_photos(*sources, on_reject=outcome.reject), "reading")

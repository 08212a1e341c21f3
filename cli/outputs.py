"""The option that says where records go, and the guard against writing them over an input."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from tagrank_es.errors import SettingsError

Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write here, not to standard output.")
]


def spare_inputs(options: Mapping[str, Any]) -> None:
    """Refuse a command whose `output` is a file that it reads."""
    output = options.get("output")
    if not (output and output.is_file()):
        return
    sources = [*(options.get("inputs") or ()), *(options.get("corpus") or ())]
    others = [value for name, value in options.items() if isinstance(value, Path) and name != "output"]
    for source in [*sources, *others]:
        with suppress(OSError):  # It is no file, which its reader will say if that matters.
            if output.samefile(source):
                raise SettingsError(f"{output} is an input, and the output would replace it")

from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.sample import sample_photos
from tagrank_es.writers import write_records


def sample(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Write a small made-up collection to try things on."""
    write_records(sample_photos(), output)

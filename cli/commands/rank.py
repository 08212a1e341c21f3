from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.console import Outcome, progress
from tagrank_es.cli.inputs import Inputs
from tagrank_es.cli.outputs import FormatOption, Output
from tagrank_es.cli.voters import RankerOptions
from tagrank_es.readers import Rejection
from tagrank_es.results import RankedPhoto
from tagrank_es.runtime.files import read_lines
from tagrank_es.writers import write_ranked


def rank(
    inputs: Inputs,
    *,
    output: Output = None,
    format: FormatOption = None,
    only: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Rank just these ids, one a line. All photos still vote."),
    ] = None,
    added_tags: Annotated[
        bool, typer.Option("--added-tags", help="Put visual and suggested tags in a CSV's keywords too.")
    ] = False,
    options: RankerOptions,
) -> None:
    """Rank each photo's tags."""
    outcome, wanted = Outcome(), set(read_lines(only)) if only else None
    ranker, batch = options.open(inputs, outcome)
    if wanted is not None:
        for unknown in sorted(wanted.difference(batch.ids)):
            outcome.reject(Rejection(str(only), None, f"no photo has the id {unknown!r}"))
        batch = batch.take(batch.rows_of(filter(wanted.__contains__, batch.ids)))

    def counted() -> Iterator[RankedPhoto]:
        for photo in progress(ranker.rank_many(batch), "ranking", len(batch)):
            if photo.removed:
                outcome.counts["tags removed as noise"] += len(photo.removed)
            yield photo

    typed = (tags for piece in batch.pieces(1_024) for tags in piece.spellings.lists())
    write_ranked(
        counted(), output, format=format, settings=ranker.settings, typed=typed, added_tags=added_tags
    )
    outcome.finish(f"{len(batch):,} photos ranked")

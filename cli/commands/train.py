from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.console import Outcome
from tagrank_es.cli.inputs import OptionalInputs
from tagrank_es.cli.outputs import output_option
from tagrank_es.cli.voters import RankerOptions

_LABELS = "Columns id, tag and grade: 1 to 5, or 0 and 1. [default: the corrections]"


def train(
    inputs: OptionalInputs = None,
    *,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help=_LABELS)] = None,
    output: Annotated[Path, output_option("MODEL", "The model file to write.")],
    options: RankerOptions,
) -> None:
    """Fit the learned method to your own labels or corrections."""
    from tagrank_es.training import train as training

    outcome, given = Outcome(), labels and training.read_any_labels(labels)
    ranker, batch = options.open(inputs or [], outcome)
    trained = training.train(ranker, given, batch if inputs else None)
    trained.save(output)
    outcome.counts["labels match no photo's tag"] = trained.gain.unmatched
    print(f"{'':20}{'before':>8}{'after':>8}   (cross-validated by photo)")
    for figure in trained.gain.figures:
        print(f"{figure.name:20}{figure.before:8.3f}{figure.after:8.3f}")
    outcome.finish(f"{output} is fitted to {trained.gain.tags:,} labelled tags")

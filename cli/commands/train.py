from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.console import Outcome
from tagrank_es.cli.inputs import Inputs
from tagrank_es.cli.voters import RankerOptions


def train(
    inputs: Inputs,
    *,
    labels: Annotated[
        Path, typer.Option(metavar="FILE", help="Columns id, tag and grade: 1 to 5, or 0 and 1.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    options: RankerOptions,
) -> None:
    """Fit the learned method to your own labels."""
    from tagrank_es.readers.labels import read_labels
    from tagrank_es.training.adapt import adapt

    outcome, grades = Outcome(), read_labels(labels)
    ranker, batch = options.open(inputs, outcome)
    adapted = adapt(ranker.corpus, batch, grades, ranker.settings)
    adapted.model.save(output)
    outcome.counts["labels match no photo's tag"] = sum(map(len, grades.values())) - adapted.tags
    print(f"{'':20}{'before':>8}{'after':>8}   (cross-validated by photo)")
    for measure, (before, after) in adapted.figures.items():
        print(f"{measure:20}{before:8.3f}{after:8.3f}")
    outcome.finish(f"{output} is fitted to {adapted.tags:,} labelled tags")

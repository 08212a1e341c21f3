from typing import Annotated

import typer

from tagrank_es.cli.console import Outcome
from tagrank_es.cli.inputs import OptionalInputs
from tagrank_es.cli.reports import CollectionOptions, ReportOptions


def audit(
    inputs: OptionalInputs = None,
    *,
    size: Annotated[
        int, typer.Option("--size", "-n", help="How many owners, tags and spellings to list.")
    ] = 20,
    output: ReportOptions,
    options: CollectionOptions,
) -> None:
    """Find tag spam, wrong tags and variant spellings, in INPUT or in an index."""
    from tagrank_es.evaluation.audit.audit import audit

    outcome, subject = Outcome(), options.subject(inputs or [])
    photos, more = options.source(inputs or [], outcome)
    found = output.show(lambda: audit(photos, size=size, **more), subject)
    outcome.finish(f"{found.photos:,} photos audited")

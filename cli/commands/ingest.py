from collections.abc import Iterator
from itertools import groupby
from typing import Annotated

import typer

from tagrank_es.cli.connection import ConnectionOptions, PaceOptions
from tagrank_es.cli.console import Outcome
from tagrank_es.cli.inputs import InputOptions, Inputs, VisionOptions, with_pictures
from tagrank_es.cli.ranking import RecipeOptions
from tagrank_es.cli.voters import REPEATED
from tagrank_es.index.options import IngestOptions
from tagrank_es.photo import Photo
from tagrank_es.readers import Rejection


def ingest(
    inputs: Inputs,
    *,
    connection: ConnectionOptions,
    shards: Annotated[int | None, typer.Option(min=1, max=1_024, help="Of a new index. [default: 1]")] = None,
    dense: Annotated[
        bool, typer.Option("--dense", help="Let a new index search concepts by kNN too (--retriever knn).")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Remove the photos that are not in INPUT.")] = False,
    prune_limit: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="The most of the index that --prune removes.")
    ] = IngestOptions.prune_limit,
    seeing: VisionOptions,
    pace: PaceOptions,
    concepts: RecipeOptions,
    reading: InputOptions,
) -> None:
    """Add photos to an index, or update them."""
    from tagrank_es.index.removal import PruneRefusedError

    outcome, index = Outcome(), connection.open(concepts.recipe())
    model = seeing.model()

    def photos() -> Iterator[Photo]:
        for from_files, some in groupby(reading.read(inputs, outcome), lambda photo: bool(photo.file)):
            # Without the model that the index's vectors came from, a second ingest would drop them.
            used = (model or index.vector_model()) if from_files else None
            yield from with_pictures(some, used, outcome)
        if prune and outcome.counts["rejected"]:
            raise PruneRefusedError("nothing was pruned, since the photo of a rejected record would go too")

    options = IngestOptions(
        shards=shards, dense=dense, prune=prune, prune_limit=prune_limit, pace=pace.pace()
    )
    done = index.ingest(
        photos(),
        options,
        on_reject=lambda id_, cause: outcome.reject(Rejection(f"photo {id_!r}", None, cause)),
    )
    outcome.counts.update({REPEATED: done.repeated, "pruned": done.pruned})
    outcome.finish(f"{done.added:,} photos added; {done.updated:,} updated; {done.unchanged:,} unchanged")

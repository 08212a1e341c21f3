from typing import Annotated

import typer

from tagrank_es.cli.connection import AddedTags, ConnectionOptions, PaceOptions
from tagrank_es.cli.console import Outcome
from tagrank_es.cli.inputs import InputOptions, Inputs
from tagrank_es.cli.ranking import RankingOptions, RecipeOptions
from tagrank_es.index.options import IngestOptions


def ingest(
    inputs: Inputs,
    *,
    connection: ConnectionOptions,
    rank: Annotated[
        bool, typer.Option("--rank", help="Rank the photos too, in one pass. The ranking options go with it.")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Remove the photos that are not in INPUT.")] = False,
    prune_limit: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="The most of the index that --prune removes.")
    ] = IngestOptions.prune_limit,
    moved_from: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Where the image files were copied from.")
    ] = None,
    shards: Annotated[int | None, typer.Option(min=1, max=1_024, help="Of a new index. [default: 1]")] = None,
    dense: Annotated[
        bool, typer.Option("--dense", help="Let a new index search concepts by kNN too (--retriever knn).")
    ] = False,
    ranking: RankingOptions,
    added_tags: AddedTags = None,
    pace: PaceOptions,
    concepts: RecipeOptions,
    reading: InputOptions,
) -> None:
    """Add photos to an index, or update them."""
    from tagrank_es.methods.encoding import REPEATED

    outcome, given = Outcome(), ranking.given()
    options = IngestOptions(
        rank=rank,
        added_tags=added_tags,
        prune=prune,
        prune_limit=prune_limit,
        vision=given.get("vision") if rank else given.pop("vision", None),
        moved_from=moved_from,
        shards=shards,
        dense=dense,
        pace=pace.pace(),
    )
    done = connection.open(concepts.recipe()).ingest(
        reading.read(inputs, outcome), options, settings=given, feedback=outcome.feedback()
    )
    outcome.counts.update({"ranked": done.ranked, REPEATED: done.repeated, "pruned": done.pruned})
    outcome.finish(f"{done.added:,} photos added; {done.updated:,} updated; {done.unchanged:,} unchanged")

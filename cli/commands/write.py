from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.console import Outcome, progress
from tagrank_es.cli.inputs import Inputs
from tagrank_es.cli.outputs import output_option
from tagrank_es.cli.voters import RankerOptions
from tagrank_es.errors import SettingsError
from tagrank_es.photo import Photo
from tagrank_es.writers.changes import without_corrections
from tagrank_es.writers.formats import TABLE_ENDINGS, ending_of
from tagrank_es.writers.terminal import change_lines

# What is stored with an index must not add or remove keywords in someone's files.
_ONLY_WHEN_ASKED = {"suggest": 0, "min_score": None, "drop_kinds": ()}


def write(
    inputs: Inputs,
    *,
    output: Annotated[
        Path | None, output_option("OUT", "Where a table's copy goes.", *TABLE_ENDINGS, json=False)
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Change the image files, with exiftool, or the table itself.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")] = False,
    added_tags: Annotated[
        bool, typer.Option("--added-tags", help="Write all added tags as keywords.")
    ] = False,
    options: RankerOptions,
) -> None:
    """Put the ranked keywords in images' XMP side-cars, or back in a table."""
    from tagrank_es.writers.images import write_images
    from tagrank_es.writers.images.exiftool import find_exiftool
    from tagrank_es.writers.tables import write_table

    outcome, table = Outcome(), _table(inputs, output, in_place)
    if in_place and not table:
        find_exiftool()  # Its absence should be known before the ranking, which can take long.
    ranker, batch = options.open(inputs, outcome)
    given = options.ranking.given()
    ranker = ranker.changed(**{name: off for name, off in _ONLY_WHEN_ASKED.items() if name not in given})
    ranked = progress(ranker.rank_many(batch), "writing", len(batch))
    if not options.corrections:
        ranked = (without_corrections(photo, ranker.settings) for photo in ranked)
    if table:
        changes = write_table(
            table,
            ranked,
            table if in_place else output,
            options=options.reading.options(),
            settings=ranker.settings,
            added_tags=added_tags,
            dry_run=dry_run,
            on_reject=outcome.reject,
        )
    else:
        found = zip(batch.ids, batch.spellings.lists(), batch.details, strict=True)
        photos = [
            Photo(id=id, tags=tags, file=details.file, link=details.link) for id, tags, details in found
        ]
        changes = write_images(
            photos,
            ranked,
            in_place=in_place,
            added_tags=added_tags,
            dry_run=dry_run,
            on_reject=outcome.reject,
        )
    for change in changes:
        outcome.counts.update({"keywords added": len(change.added), "keywords removed": len(change.removed)})
        if dry_run:
            print(*change_lines(change, change.id if table else str(change.file)), sep="\n")
    done = f"{len(changes):,} {'rows' if table else 'files'} {'would change' if dry_run else 'changed'}"
    outcome.finish(f"{len(batch):,} photos ranked; {done}")


def _table(inputs: list[str], output: Path | None, in_place: bool) -> str | None:
    """The table to give back: the only input, or the only table among the inputs where -o is given."""
    if output and in_place:
        raise SettingsError("give -o or --in-place, not both")
    tables = [name for name in inputs if ending_of(Path(name)) in (*TABLE_ENDINGS, ".txt")]
    if output and len(tables) != 1:
        raise SettingsError("-o is for one .csv or .tsv table; images' side-cars are written beside them")
    return tables[0] if tables and (output or len(inputs) == 1) else None

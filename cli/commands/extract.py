from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import InputOptions, Inputs
from tagrank_es.cli.outputs import RecordOutput
from tagrank_es.cli.ranking import VisionOptions
from tagrank_es.photo import Photo
from tagrank_es.runtime.files import read_lines
from tagrank_es.writers import write_records


def extract(
    inputs: Inputs,
    *,
    output: RecordOutput = None,
    vision: VisionOptions,
    concepts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The visual concepts to look for, one a line.")
    ] = None,
    places: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Places of interest, for geo concepts.")
    ] = None,
    reading: InputOptions,
) -> None:
    """Turn image files and other input into records, with concepts and vectors."""
    from tagrank_es.concepts.geo import Places
    from tagrank_es.concepts.located import with_geo_concepts
    from tagrank_es.vision.extract import with_visuals
    from tagrank_es.vision.pixels import NOT_LOOKED_AT, model_for_files

    outcome, written = Outcome(), 0

    def counted(photos: Iterable[Photo]) -> Iterator[Photo]:
        nonlocal written
        for photo in photos:
            written += 1
            outcome.counts["from image files"] += bool(photo.file)
            yield photo

    model = model_for_files(vision.setting())
    vocabulary = read_lines(concepts) if concepts else None
    photos = with_visuals(reading.read(inputs, outcome), model, vocabulary, outcome.reject)
    if places:
        photos = with_geo_concepts(photos, Places.load(places))
    write_records(counted(photos), output)
    if outcome.counts["from image files"] and not model and vision.setting() is None:
        say(NOT_LOOKED_AT)
    outcome.finish(f"{written:,} records written")

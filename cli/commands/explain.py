from typing import Annotated

import msgspec
import typer

from tagrank_es.cli.console import Outcome
from tagrank_es.cli.inputs import OptionalInputs
from tagrank_es.cli.voters import RankerOptions
from tagrank_es.results import ExplainedTag, Neighbours
from tagrank_es.writers.terminal import printable, score_text

_VOTERS_SHOWN = 5


def explain(
    photo_id: Annotated[str, typer.Argument(metavar="ID", help="A photo in INPUT, or among the voters.")],
    inputs: OptionalInputs = None,
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every voter.")] = False,
    options: RankerOptions,
) -> None:
    """Show why each tag of a photo got its score."""
    outcome = Outcome()
    ranker, batch = options.open(inputs or [], outcome)
    found = ranker.explain(batch.take(batch.rows_of([photo_id])) if photo_id in batch else photo_id)
    if as_json:
        print(msgspec.json.encode(found).decode())
    else:
        lines = [f"Photo {found.id}, ranked by {found.method}", ""]
        lines += [line for tag in found.tags for line in _tag_lines(tag)]
        lines += [line for neighbours in found.modalities for line in _voter_lines(neighbours)]
        print(*map(printable, lines), sep="\n")
    outcome.finish(f"{len(found.tags):,} tags explained")


def _tag_lines(tag: ExplainedTag) -> list[str]:
    notes = [tag.kind, *([] if tag.source == "user" else [tag.source]), *(["removed"] if tag.removed else [])]
    heading = f"{score_text(tag.score):>6}  {tag.tag}" + f"  ({', '.join(notes)})"
    votes = "; ".join(f"{tally.modality} {tally.votes} (prior {tally.prior:.1f})" for tally in tag.tallies)
    return [heading, *(f"{'':10}{line}" for line in [*tag.reasons, votes and f"Votes: {votes}"] if line)]


def _voter_lines(neighbours: Neighbours) -> list[str]:
    weight = "" if neighbours.weight is None else f", weight {neighbours.weight:.2f}"
    return [
        "",
        f"{neighbours.modality}: {len(neighbours.voters)} voters{weight}",
        *(
            f"  {voter.id}, similarity {voter.similarity:.2f}: {', '.join(voter.tags) or 'no tag in common'}"
            for voter in neighbours.voters[:_VOTERS_SHOWN]
        ),
    ]

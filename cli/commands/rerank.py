from typing import Annotated, Literal

import typer

from tagrank_es.cli.connection import AddedTags, ConnectionOptions, PaceOptions, ranking_bar
from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.ranking import RankingOptions
from tagrank_es.errors import SettingsError
from tagrank_es.index.options import Engine, RerankOptions, Slice, Target
from tagrank_es.settings import Settings


def rerank(
    *,
    connection: ConnectionOptions,
    ranking: RankingOptions,
    added_tags: AddedTags = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Start from the defaults, not the index's settings.")
    ] = False,
    new_only: Annotated[bool, typer.Option("--new-only", help="Rank just new and changed photos.")] = False,
    part: Annotated[str, typer.Option("--slice", metavar="I/N", help="Do the Ith of N parts.")] = "1/1",
    engine: Annotated[Engine, typer.Option(help="Where voters are searched for.")] = "auto",
    into: Annotated[
        str | None, typer.Option(metavar="INDEX", help="Copy the relevance into your own index too, by id.")
    ] = None,
    into_field: Annotated[str, typer.Option(metavar="NAME", help="The field to copy it to.")] = Target.field,
    no_into: Annotated[bool, typer.Option("--no-into", help="Forget the remembered --into.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and count, and write nothing.")] = False,
    pace: PaceOptions,
) -> None:
    """Rank an index's photos, and store the result on them. The ranking options are kept for next time."""
    options = RerankOptions(
        new_only=new_only,
        slice=_slice(part),
        engine=engine,
        added_tags=bool(added_tags) if reset else added_tags,
        into=_target(into, into_field, no_into),
        dry_run=dry_run,
        pace=pace.pace(),
    )
    index, outcome, would = connection.open(), Outcome(), "would be " if dry_run else ""
    settings = Settings().changed(**ranking.given()) if reset else ranking.given()
    with ranking_bar() as show:
        done = index.rerank(settings, options, on_progress=show)
    if done.new_settings:
        say("the settings or the model differ from the last rerank's, so every photo needs a new ranking")
    outcome.counts.update({"up to date": done.current, "changed or deleted meanwhile": done.overtaken})
    if copied := done.copied:
        into = into or "the remembered target"
        outcome.counts[f"{would}written to {into}"] = copied.written
        outcome.counts.update({f"unchanged in {into}": copied.unchanged, f"not in {into}": copied.absent})
    outcome.finish(f"{done.ranked:,} photos {would}ranked")


def _target(into: str | None, field: str, forget: bool) -> Target | Literal[False] | None:
    if into is not None and forget:
        raise SettingsError("--into and --no-into contradict each other")
    if into is None and field != Target.field:
        raise SettingsError("--into-field needs --into")
    return Target(into, field) if into is not None else False if forget else None


def _slice(text: str) -> Slice:
    number, _, count = text.partition("/")
    if not (number.isdecimal() and count.isdecimal()):
        raise SettingsError(f"--slice takes I/N, as in 1/4, not {text!r}")
    return Slice(int(number), int(count))

import sys
from typing import Annotated

import msgspec
import typer

from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.voters import RankerOptions
from tagrank_es.errors import SettingsError
from tagrank_es.search.results import Found, Match, Order
from tagrank_es.writers.terminal import printable, score_text

_SEARCH_OPTIONS = {"vision"}  # An index's photos are ranked already, so no other option can count.


def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT...", help="What to look for.")],
    *,
    size: Annotated[int, typer.Option("--size", "-n", min=1, help="How many photos to list.")] = 10,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip first.")] = 0,
    tagged: Annotated[
        bool, typer.Option("--tagged", help="Just the photos that carry all these tags.")
    ] = False,
    order: Annotated[Order, typer.Option(help="By relevance, or as a plain tag match.")] = "relevance",
    options: RankerOptions,
) -> None:
    """Find photos by free text, best first, in an index or in --corpus FILE."""
    outcome, strict = Outcome(), tagged or order == "match"
    query = words if strict and len(words) > 1 else " ".join(words)
    if options.corpus and not options.uses_index([]):
        ranker, _ = options.open([], outcome)
        found = ranker.search(query, size=size, offset=offset, order=order, tagged=tagged)
    else:
        given = options.ranking.given()
        if idle := sorted(
            given.keys() - _SEARCH_OPTIONS | ({"corrections"} if options.corrections else set())
        ):
            raise SettingsError(
                f"--{idle[0].replace('_', '-')} needs --corpus: an index is searched as it was ranked"
            )
        index = options.connection.open()
        found = index.search(query, size=size, offset=offset, order=order, tagged=tagged, **given)
    for match in found.matches:
        _show(match)
    _warn(found)
    joined = " and ".join(map(repr, found.tags))
    outcome.finish(f"{found.total:,} photos {'have' if strict else 'found for'} {joined}")


def _show(match: Match) -> None:
    photo = match.photo
    if sys.stdout.isatty():
        print(printable(f"{score_text(match.score):>6}  {photo.id}  {photo.title or ', '.join(photo.tags)}"))
        print(printable(f"{'':8}{'; '.join(map(str, match.reasons))}"))
    else:
        shown = {"id": photo.id, "score": match.score, "title": photo.title, "url": photo.url}
        sys.stdout.buffer.write(
            msgspec.json.encode(shown | {"tags": photo.tags, "reasons": match.reasons}) + b"\n"
        )


def _warn(found: Found) -> None:
    if found.mixed:
        say("warning: these photos were ranked with different settings; let 'tagrank rerank' finish")
    if any(match.photo.ranking is None for match in found.matches):
        say("warning: some of these photos are not ranked yet; run 'tagrank rerank'")
    if found.missing:
        say(f"nothing was found for {' or '.join(map(repr, found.missing))}")

import sys
from typing import Annotated

import msgspec
import typer

from tagrank_es.cli.connection import ConnectionOptions
from tagrank_es.cli.console import say
from tagrank_es.search.results import Order
from tagrank_es.writers.terminal import printable, score_text


def search(
    query: Annotated[list[str], typer.Argument(metavar="TAG...", help="A photo must have them all.")],
    *,
    connection: ConnectionOptions,
    size: Annotated[int, typer.Option("--size", "-n", min=1, help="How many photos to list.")] = 10,
    order: Annotated[Order, typer.Option(help="By stored relevance, or as a plain tag match.")] = "relevance",
) -> None:
    """Find photos by their tags, best first."""
    found = connection.open().search(query[0] if len(query) == 1 else query, size=size, order=order)
    for match in found.matches:
        photo = match.photo
        if sys.stdout.isatty():
            print(
                printable(f"{score_text(match.score):>6}  {photo.id}  {photo.title or ', '.join(photo.tags)}")
            )
        else:
            shown = {
                "id": photo.id,
                "score": match.score,
                "title": photo.title,
                "url": photo.url,
                "tags": photo.tags,
            }
            sys.stdout.buffer.write(msgspec.json.encode(shown) + b"\n")
    if found.mixed:
        say("warning: these photos were ranked with different settings; let 'tagrank rerank' finish")
    if any(match.photo.ranking is None for match in found.matches):
        say("warning: some of these photos are not ranked yet; run 'tagrank rerank'")
    say(f"{found.total:,} photos have {' and '.join(map(repr, found.tags))}")

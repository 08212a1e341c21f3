import gc
import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from typing import TYPE_CHECKING, Annotated

import typer
from tqdm import tqdm

from tagrank_es.cli.connection import AddedTags, ConnectionOptions, PaceOptions
from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import InputOptions
from tagrank_es.cli.ranking import RankingOptions, RecipeOptions
from tagrank_es.errors import SettingsError
from tagrank_es.index import DEFAULT_NAME
from tagrank_es.index.sync.options import Synced, SyncOptions, WatchOptions
from tagrank_es.readers.index_url import is_url, locate

if TYPE_CHECKING:
    from tagrank_es.concepts.recipe import Recipe
    from tagrank_es.index.index import Index
    from tagrank_es.index.sync.sync import Sync

_SOURCE = typer.Argument(
    metavar="[URL/INDEX]", help="Your index or its alias. [default: the one that was followed last]"
)


@dataclass
class WatchingOptions:
    watch: Annotated[bool, typer.Option("--watch", help="Keep following, until SIGTERM or Ctrl-C.")] = False
    interval: Annotated[float, typer.Option(metavar="SECONDS", help="Between looks for changes.")] = (
        WatchOptions.interval
    )
    refresh_rate: Annotated[
        float, typer.Option(metavar="N", help="Refresh at most N old rankings a second.")
    ] = WatchOptions.refresh_rate
    port: Annotated[
        int | None, typer.Option(metavar="N", help="Answer /healthz, /readyz and /metrics here.")
    ] = None
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address of that port.")] = (
        WatchOptions.host
    )
    max_lag: Annotated[float, typer.Option(metavar="SECONDS", help="Above this lag, /readyz fails.")] = (
        WatchOptions.max_lag
    )

    def options(self) -> WatchOptions | None:
        options = WatchOptions(**{name: value for name, value in vars(self).items() if name != "watch"})
        if not self.watch and options != WatchOptions():
            raise SettingsError("--interval, --refresh-rate, --port, --host and --max-lag need --watch")
        return options if self.watch else None


def sync(
    source: Annotated[str | None, _SOURCE] = None,
    *,
    connection: ConnectionOptions,
    watching: WatchingOptions,
    into: Annotated[
        str | None, typer.Option(metavar="INDEX", help="Write to this index, by id. [default: the source]")
    ] = None,
    into_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="The relevance field there. [default: relevance]")
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Forget the remembered target and fields.")] = False,
    reread: Annotated[bool, typer.Option("--reread", help="Read every document, changed or not.")] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the photos that are not in the source.")
    ] = False,
    reading: InputOptions,
    ranking: RankingOptions,
    added_tags: AddedTags = None,
    concepts: RecipeOptions,
    pace: PaceOptions,
) -> None:
    """Follow your own index, and keep the relevance and the search fields on its documents."""
    from tagrank_es.index.sync.sync import Sync

    options = SyncOptions(
        reading=reading.options(),
        into=into,
        into_field=into_field,
        added_tags=added_tags,
        reset=reset,
        reread=reread,
        prune=prune,
        pace=pace.pace(),
    )
    outcome, watch, index = Outcome(), watching.options(), _open(connection, source, concepts.recipe())
    job = Sync(index, source, options, settings=ranking.given(), feedback=outcome.feedback())
    if watch:
        _watch(job, watch)
    else:
        with tqdm(bar_format="{desc}", leave=False, disable=None) as line:
            done = job.run(on_progress=lambda so_far: line.set_description_str(_summary(so_far)))
        outcome.finish(_summary(done))


def _open(connection: ConnectionOptions, source: str | None, recipe: "Recipe") -> "Index":
    """If nothing names a cluster, the photos are kept on the source's."""
    from tagrank_es.index.index import Index

    given = connection.connection()
    if given.url or given.cloud_id or not (source and is_url(source)):
        return connection.open(recipe)
    return Index(locate(source)[0], connection.name or DEFAULT_NAME, recipe=recipe)


def _watch(job: "Sync", options: WatchOptions) -> None:
    """A pass may be cut off at any point, so a signal ends it at once."""
    stop = Event()

    def end(*_: object) -> None:
        if not stop.is_set():
            stop.set()
            raise KeyboardInterrupt

    def report(done: Synced) -> None:
        if done != Synced():
            say(_summary(done))

    gc.set_threshold(20_000)  # The command line collects seldom, which suits a job that ends.
    with suppress(KeyboardInterrupt):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, end)
        job.watch(options, stop=stop, on_pass=report)
    say("stopped")
    os._exit(0)  # Python would wait for the threads of a review in the background.


def _summary(done: Synced) -> str:
    more = {
        "photos added": done.added,
        "updated": done.updated,
        "deleted": done.deleted,
        "old rankings refreshed": done.refreshed,
        "indexed photos are not in the source (--prune removes them)": done.unrelated,
    }
    counts = (f"{count:,} {what}" for what, count in more.items() if count)
    return "; ".join([f"{done.read:,} documents read", f"{done.written:,} written", *counts])

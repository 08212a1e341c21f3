"""The options that name a cluster and an index, and those that set the pace of a long job."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from tqdm import tqdm

from tagrank_es.elastic.connection import Connection
from tagrank_es.index import DEFAULT_NAME
from tagrank_es.index.options import Pace

if TYPE_CHECKING:
    from tagrank_es.concepts.recipe import Recipe
    from tagrank_es.index.index import Index

_SECRET = "Safer in its variable than here."

AddedTags = Annotated[
    bool | None,
    typer.Option("--added-tags/--user-tags", help="Make visual and suggested tags searchable too."),
]


def with_variable(variable: str, metavar: str, help: str, **more: Any) -> Any:
    return typer.Option(envvar=f"TAGRANK_{variable}", metavar=metavar, help=help, **more)


def _place(variable: str, metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{help}  [env var: TAGRANK_{variable}]")


@dataclass(repr=False)
class Credentials:
    """Kibana signs users in through Elasticsearch, so these serve both."""

    api_key: Annotated[str | None, with_variable("API_KEY", "KEY", _SECRET)] = None
    user: Annotated[str | None, with_variable("USER", "NAME", "For basic authentication.")] = None
    password: Annotated[str | None, with_variable("PASSWORD", "TEXT", _SECRET)] = None
    ca_file: Annotated[Path | None, with_variable("CA_FILE", "FILE", "The authority behind its TLS.")] = None


@dataclass(repr=False, kw_only=True)
class ConnectionOptions:
    """The first three are None unless typed: a cluster named in the environment alone changes no voters."""

    es: Annotated[str | None, _place("ES", "URL", "Elasticsearch. Separate several nodes by commas.")] = None
    cloud_id: Annotated[str | None, _place("CLOUD_ID", "ID", "An Elastic Cloud deployment.")] = None
    index: Annotated[str | None, _place("INDEX", "NAME", f"The index, by default '{DEFAULT_NAME}'.")] = None
    credentials: Credentials
    timeout: Annotated[float, with_variable("TIMEOUT", "SECONDS", "To wait for one answer.", min=0.01)] = (
        Connection.timeout
    )

    @property
    def typed(self) -> bool:
        """Whether the command line itself names a cluster or an index."""
        return any(value is not None for value in (self.es, self.cloud_id, self.index))

    @property
    def name(self) -> str | None:
        """The index, if anything names one."""
        return (os.environ.get("TAGRANK_INDEX") or None) if self.index is None else self.index

    def connection(self) -> Connection:
        typed = self.es is not None or self.cloud_id is not None
        return Connection(
            url=self.es if typed else os.environ.get("TAGRANK_ES"),
            cloud_id=self.cloud_id if typed else os.environ.get("TAGRANK_CLOUD_ID"),
            timeout=self.timeout,
            **vars(self.credentials),
        )

    def open(self, recipe: "Recipe | None" = None) -> "Index":
        from tagrank_es.index.index import Index

        return Index(self.connection(), DEFAULT_NAME if self.name is None else self.name, recipe=recipe)


@dataclass
class PaceOptions:
    threads: Annotated[
        int | None, typer.Option(min=1, max=64, help="Requests at once. [default: by the cores]")
    ] = None
    rate: Annotated[float | None, typer.Option(metavar="N", help="Write at most N photos a second.")] = None
    patience: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="To wait for a cluster that fails in mid-run.")
    ] = Pace.patience

    def pace(self) -> Pace:
        return Pace(threads=self.threads, rate=self.rate, patience=self.patience)


@contextmanager
def ranking_bar() -> Iterator[Callable[[int, int], None]]:
    """Gives a function that shows on a terminal how many photos are done, of how many."""
    with tqdm(desc="ranking", leave=False, unit=" photos", unit_scale=True, delay=1, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show

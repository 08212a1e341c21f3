from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from tagrank_es.cli.console import say
from tagrank_es.elastic.connection import Connection
from tagrank_es.errors import SettingsError
from tagrank_es.files import replacing
from tagrank_es.index import DEFAULT_NAME


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(envvar=f"TAGRANK_{name}", metavar=metavar, help=help)


@dataclass(repr=False)
class KibanaOptions:
    """Kibana signs users in through Elasticsearch, so the credentials' variables are the same."""

    kibana: Annotated[str | None, _option("KIBANA", "URL", "It may end in a space, as /s/SPACE.")] = None
    api_key: Annotated[str | None, _option("API_KEY", "KEY", "Safer in its variable than here.")] = None
    user: Annotated[str | None, _option("USER", "NAME", "For basic authentication.")] = None
    password: Annotated[str | None, _option("PASSWORD", "TEXT", "Safer in its variable than here.")] = None
    ca_file: Annotated[Path | None, _option("CA_FILE", "FILE", "The authority behind Kibana's TLS.")] = None

    def connection(self) -> Connection:
        if not self.kibana:
            raise SettingsError("name Kibana with --kibana URL, or write a file to import with -o FILE")
        return Connection(
            url=self.kibana,
            api_key=self.api_key,
            user=self.user,
            password=self.password,
            ca_file=self.ca_file,
        )


def kibana(
    *,
    where: KibanaOptions,
    index: Annotated[str, _option("INDEX", "NAME", "The index to chart.")] = DEFAULT_NAME,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the dashboard, and any changes made to it.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write an .ndjson file instead.")
    ] = None,
) -> None:
    """Install a dashboard for an index in Kibana."""
    from tagrank_es.kibana.dashboard import saved_objects
    from tagrank_es.kibana.install import install

    objects = saved_objects(index)
    if output:
        with replacing(output) as stream:
            stream.write(objects)
        return
    installed = install(objects, where.connection(), overwrite=overwrite)
    say(
        "the dashboard is installed"
        if installed.changed
        else "the dashboard is there already; --overwrite replaces it"
    )
    print(installed.url)

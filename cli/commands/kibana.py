from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.connection import Credentials, with_variable
from tagrank_es.cli.console import say
from tagrank_es.cli.outputs import output_option
from tagrank_es.elastic.connection import Connection
from tagrank_es.errors import SettingsError
from tagrank_es.index import DEFAULT_NAME
from tagrank_es.runtime.files import replacing


def kibana(
    *,
    kibana: Annotated[
        str | None, with_variable("KIBANA", "URL", "It may end in a space, as /s/SPACE.")
    ] = None,
    public_url: Annotated[
        str | None, with_variable("KIBANA_PUBLIC", "URL", "Kibana's address in a browser, if that differs.")
    ] = None,
    credentials: Credentials,
    index: Annotated[str, with_variable("INDEX", "NAME", "The index to chart.")] = DEFAULT_NAME,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the dashboard, and any changes made to it.")
    ] = False,
    output: Annotated[Path | None, output_option("FILE", "Write an .ndjson file instead.", ".ndjson")] = None,
) -> None:
    """Install a dashboard for an index in Kibana."""
    from tagrank_es.kibana.dashboard import saved_objects
    from tagrank_es.kibana.install import install

    objects = saved_objects(index)
    if output:
        with replacing(output) as stream:
            stream.write(objects)
        return
    if not kibana:
        raise SettingsError("name Kibana with --kibana URL, or write a file to import with -o FILE")
    connection = Connection(url=kibana, **vars(credentials))
    installed = install(objects, connection, overwrite=overwrite, public_url=public_url)
    say(
        "the dashboard is installed"
        if installed.changed
        else "the dashboard is there already; --overwrite replaces it"
    )
    print(installed.url)

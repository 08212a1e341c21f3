from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.connection import ConnectionOptions
from tagrank_es.cli.console import Outcome, say
from tagrank_es.errors import SettingsError
from tagrank_es.runtime.files import read_lines


def delete(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The photos to remove.")] = None,
    *,
    ids_from: Annotated[Path | None, typer.Option(metavar="FILE", help="More ids, one a line.")] = None,
    owner: Annotated[
        str | None, typer.Option(metavar="NAME", help="Remove all of this owner's photos.")
    ] = None,
    connection: ConnectionOptions,
) -> None:
    """Remove photos from an index and from its statistics."""
    if not ids and ids_from is None and owner is None:
        raise SettingsError("name the photos to remove: ID, --ids-from FILE or --owner NAME")
    deleted = connection.open().delete(
        [*(ids or []), *(read_lines(ids_from) if ids_from else [])], owner=owner
    )
    for photo_id in deleted.unknown:
        say(f"warning: no photo has the id {photo_id!r}")
    Outcome().finish(f"{deleted.photos:,} photos deleted")

import sys
from pathlib import Path
from typing import Annotated

import typer

from tagrank_es.cli.connection import ConnectionOptions
from tagrank_es.cli.console import say
from tagrank_es.errors import SettingsError

_FORMS = "'confirm ID TAG...', 'reject ID TAG...', 'mute OWNER...' or 'mute-photo ID...'"


def correct(
    verdict: Annotated[list[str] | None, typer.Argument(metavar="[VERDICT]", help=f"{_FORMS}.")] = None,
    *,
    undo: Annotated[bool, typer.Option("--undo", help="Take the verdict back.")] = False,
    restore: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Apply all the verdicts in a label file.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write all the verdicts to a label file.")
    ] = None,
    corrections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the verdicts in this file, not in an index.")
    ] = None,
    connection: ConnectionOptions,
) -> None:
    """Confirm or reject tags on a photo, or mute an owner. With no verdict, list those given so far."""
    from tagrank_es.corrections import Correction, Corrections
    from tagrank_es.index.label_file import LabelFile

    if corrections and connection.typed:
        raise SettingsError("corrections are kept in --corrections FILE or in an index, not both")
    given = list(Corrections.load(restore)) if restore else []
    match verdict or []:
        case [("confirm" | "reject") as word, photo_id, *tags] if tags:
            given += [Correction(word, photo_id, tag) for tag in tags]
        case ["mute", *owners] if owners:
            given += [Correction("mute", owner=owner) for owner in owners]
        case ["mute-photo", *ids] if ids and not corrections:
            given += [Correction("mute", photo_id) for photo_id in ids]
        case ["mute-photo", _, *_]:
            raise SettingsError("a label file does not know whose a photo is; use 'mute OWNER'")
        case words if words or (undo and not restore):
            raise SettingsError(f"a verdict is {_FORMS}")
    keeper = LabelFile(corrections) if corrections else connection.open()
    if given:
        if isinstance(keeper, LabelFile):
            keeper.correct(given, undo)
        elif (absent := keeper.correct(given, undo, missing_ok=not verdict)) and not undo:
            say(f"warning: {len(absent):,} photos are not in the index, so their verdicts will wait for them")
        say(f"{len(given):,} corrections {'undone' if undo else 'made'}")
    if export:
        keeper.corrections().save(export)
    elif not (verdict or restore):
        sys.stdout.buffer.write(keeper.corrections().text().encode())

"""The `tagrank` program."""

import gc
import io
import logging
import pkgutil
import signal
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from tagrank_es.cli import commands
from tagrank_es.cli.console import ConsoleHandler, say
from tagrank_es.cli.groups import with_groups
from tagrank_es.errors import TagrankError


def _print_version(asked: bool) -> None:
    if asked:
        print("tagrank", version("tagrank-es"))
        raise typer.Exit


def _program(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """The options that come before a command."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Rank the tags of photos by the votes of similar photos.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # Its tracebacks can show local variables, secrets among them.
    )
    app.callback()(_program)
    for module in pkgutil.iter_modules(commands.__path__):
        command = getattr(import_module(f"{commands.__name__}.{module.name}"), module.name)
        app.command()(with_groups(command))
    return app


def _set_up_streams() -> None:
    """Output is UTF-8 in any locale, as files are. The library's progress goes to standard error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("tagrank_es")
    log.setLevel(logging.INFO)
    log.addHandler(ConsoleHandler())


def main() -> None:
    _set_up_streams()
    # Imports and records make millions of objects and few cycles, so looking for those is mostly waste.
    gc.set_threshold(500_000)
    # Unwind on a polite kill, as on Ctrl-C, so that drafts and search contexts are cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        build_app()(prog_name="tagrank")
    except TagrankError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
    finally:
        if "torch" not in sys.modules:  # Its extensions would report what is left as leaks.
            gc.freeze()  # Spares the last collection, at exit.

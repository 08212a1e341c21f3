"""The options that say where output goes, and the guard against writing it over an input."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from tagrank_es.errors import SettingsError
from tagrank_es.readers.images.folders import IMAGE_ENDINGS, is_read_from
from tagrank_es.writers.formats import RANKED_ENDINGS, RECORD_ENDINGS, Format, check_ending

_WRITTEN = ("output", "report", "export")  # The options that name a file to write.
_READ = ("inputs", "corpus", "vision_model")  # Those that name one to read as text, not as a `Path`.


def output_option(metavar: str, help: str, *endings: str, json: bool = True) -> Any:
    """The option -o, for a command that writes the formats of `endings`, and `json` unless told otherwise.

    A file that could not be written is refused as the command line is parsed, before any work.
    """

    def checked(path: Path | None) -> Path | None:
        if path is not None:
            check_ending(path, endings, json=json)
            if path.is_dir() or not path.parent.is_dir():
                code = errno.EISDIR if path.is_dir() else errno.ENOENT
                raise OSError(code, os.strerror(code), str(path))
        return path

    return typer.Option("--output", "-o", metavar=metavar, help=help, callback=checked)


Output = Annotated[Path | None, output_option("OUT", "Write here, not to standard output.", *RANKED_ENDINGS)]
RecordOutput = Annotated[
    Path | None, output_option("OUT", "Write here, not to standard output.", *RECORD_ENDINGS)
]
FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        help="The format, where OUT's ending names none. [default: table on a terminal, else jsonl]",
        show_default=False,
    ),
]


def spare_inputs(options: Mapping[str, Any]) -> None:
    """Refuse a command whose `options` would have it write over a file that it reads."""
    for output in filter(None, map(options.get, _WRITTEN)):
        if isinstance(output, Path) and output.is_file() and any(_is_input(output, options)):
            raise SettingsError(f"{output} is an input, and the output would replace it")


def _is_input(output: Path, options: Mapping[str, Any]) -> Iterator[bool]:
    for name, given in options.items():
        for source in given if isinstance(given, list | tuple) else [given]:
            if source and name not in _WRITTEN and (name in _READ or isinstance(source, Path)):
                with suppress(OSError):  # It is no file, which its reader will say if that matters.
                    yield _reads(name, source, output)


def _reads(option: str, source: str | Path, file: Path) -> bool:
    if source == "-":  # The shell may have opened the file as standard input.
        return os.path.samestat(os.fstat(0), file.stat())
    if option == "vision_model":
        return file.resolve().is_relative_to(Path(source).resolve())
    if Path(source).is_dir():
        return is_read_from(Path(source), file) or is_read_from(Path(source), file.resolve())
    if str(source).lower().endswith(IMAGE_ENDINGS) and is_read_from(Path(source).parent, file.resolve()):
        return True  # It may be that image's side-car.
    return file.samefile(source)

"""One ExifTool process for a whole run, since starting one takes longer than editing a file."""

import json
import re
import shutil
import subprocess
import tempfile
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from tagrank_es.errors import InputError, MissingExtraError, RecordError

# The values of each tag, named as Group:Tag. They are bytes, as IPTC need not be in UTF-8.
Tags = dict[str, list[bytes]]

_SEPARATOR = "\x1f"  # Between the items of a list. XML cannot hold it, so no keyword does.
_COMMON = ("-charset", "iptc=UTF8", "-n")  # Values pass both ways without being converted.
_BASE64 = re.compile(r"base64:(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2})++")
_DONE = b"{ready1}"


class ExifTool:
    """Reads and edits the file `copy`, in a folder of its own.

    No file name or keyword is ever among ExifTool's arguments, so none can be taken for an option.
    """

    def __init__(self, process: "subprocess.Popen[bytes]", folder: Path, messages: IO[bytes]) -> None:
        self._process, self._folder, self._messages = process, folder, messages
        self.copy = folder / "image"  # With no ending, its content alone decides its format.

    def read(self, names: Sequence[str]) -> Tags:
        """The tags of `copy` that match `names`."""
        output = self._run("-json", "-binary", "-groupNames1", *(f"-{name}" for name in names))
        (tags,) = json.loads(output, parse_int=str, parse_float=str)
        return {name: _values(value) for name, value in tags.items() if ":" in name}

    def write(self, tags: Mapping[str, Sequence[bytes]]) -> None:
        """Set these `tags` in `copy`. One with no values is deleted."""
        assignments = []
        for number, (name, values) in enumerate(tags.items()):
            (self._folder / str(number)).write_bytes(_SEPARATOR.encode().join(values))
            assignments.append(f"-{name}<={number}" if values else f"-{name}=")
        self._run("-overwrite_original", "-separator", _SEPARATOR, *assignments)

    def _run(self, *arguments: str) -> bytes:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write("\n".join([*_COMMON, *arguments, self.copy.name, "-execute1\n"]).encode())
        self._process.stdin.flush()
        lines = []
        while (line := self._process.stdout.readline()).strip() != _DONE:
            if not line:
                raise InputError(
                    f"exiftool stopped: {self._messages.read().decode(errors='replace').strip()}"
                )
            lines.append(line)
        for message in self._messages.read().decode(errors="replace").splitlines():
            if message.startswith("Error"):
                raise RecordError(f"exiftool: {message.removesuffix(f' - {self.copy.name}')}")
        return b"".join(lines)


def find_exiftool() -> str:
    """The program's path, or a `MissingExtraError` that says how to install it."""
    if not (program := shutil.which("exiftool")):
        raise MissingExtraError(
            "writing into image files needs the program exiftool: run  apt install libimage-exiftool-perl  "
            "or  brew install exiftool, or get it from exiftool.org. Side-cars can be written without it"
        )
    return program


@contextmanager
def running() -> Iterator[ExifTool]:
    """An `ExifTool` for the length of the block."""
    command = [find_exiftool(), "-config", "", "-stay_open", "True", "-@", "-"]
    with tempfile.TemporaryDirectory(prefix="tagrank-") as folder:
        log, pipe = Path(folder, "messages"), subprocess.PIPE
        with (
            log.open("wb") as errors,
            log.open("rb") as messages,
            subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=errors) as process,
        ):
            try:
                yield ExifTool(process, Path(folder), messages)
            finally:
                process.kill()  # It has only ever touched the copy.


def _values(value: Any) -> list[bytes]:
    texts = map(str, value if isinstance(value, list) else [value])
    return [b64decode(text[7:]) if _BASE64.fullmatch(text) else text.encode() for text in texts]

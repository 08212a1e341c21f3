"""What a user may say about their input, where the input cannot say it itself."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from tagrank_es.errors import SettingsError
from tagrank_es.readers.names import USUAL_NAMES

DateOrder = Literal["dmy", "mdy"]

_HOST = re.compile(r"((?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:.]+\])(?::(\d{1,5}))?", re.ASCII)


@dataclass(frozen=True)
class ReadOptions:
    """How to read input, as the command-line options of these names say. A wrong one raises `SettingsError`.

    Args:
        fields: The column that holds each field, or "" to leave the field unread.
        tag_separator: The character between the tags of a cell, or "" where a cell is one tag.
        date_order: "dmy" or "mdy", for dates such as 01/02/2024.
        encoding: That of CSV and TSV files. JSON is always UTF-8.
        autotags: YFCC100M's second file, which gives its photos their visual concepts.
        paper_selection: Whether to keep just the photos on which the paper experiments.
        images: The folder under which the `image` of a record may be opened.
        fetch: The hosts from which the image of a record may be downloaded, such as
            `example.org`, `example.org:8443` or `*.example.org`.

    >>> from tagrank_es.readers import as_photos
    >>> options = ReadOptions(fields={"tags": "Worte"}, tag_separator=" ")
    >>> next(as_photos([{"id": 1, "Worte": "sea sky"}], options=options)).tags
    ['sea', 'sky']
    """

    fields: Mapping[str, str] = field(default_factory=dict)
    tag_separator: str | None = None
    date_order: DateOrder | None = None
    encoding: str = "utf-8"
    autotags: Path | None = None
    paper_selection: bool = False
    images: Path | str | None = None
    fetch: Sequence[str] = ()

    def __post_init__(self) -> None:
        if isinstance(self.fetch, str):
            object.__setattr__(self, "fetch", [self.fetch])
        for host in self.fetch:
            host_and_port(host)
        if self.images is not None and not Path(self.images).is_dir():
            raise SettingsError(f"--images: {self.images} is not a folder")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise SettingsError(f"--date-order takes dmy or mdy, not {self.date_order!r}")
        for name in self.fields.keys() - USUAL_NAMES.keys():
            plain = ", ".join(known for known in USUAL_NAMES if "." not in known or known.endswith(".visual"))
            raise SettingsError(f"--field: no field is called {name!r}; there are {plain}")
        if len(self.tag_separator or "") > 1 or self.tag_separator == '"':
            raise SettingsError("--tag-separator takes comma, semicolon, bar, space, none or one character")
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except (LookupError, UnicodeError):
            raise SettingsError(f"--encoding: no text encoding is called {self.encoding!r}") from None


def host_and_port(text: str) -> tuple[str, int | None]:
    """One host of `--fetch`, and its port if it is held to one."""
    if not (found := _HOST.fullmatch(text.strip().lower())):
        raise SettingsError(
            f"--fetch takes a host, as in example.org, example.org:8443 or *.example.org, not {text!r}"
        )
    return found[1], int(found[2]) if found[2] else None


@dataclass(frozen=True)
class Reading:
    """One source being read: its name for messages, the options, and where remarks go."""

    source: str
    options: ReadOptions
    skipped: Counter[str]
    on_notice: Callable[[str], None]
    longitude_first: bool = False  # Whether the format says so of a bare pair of coordinates.
    beside_images: bool = False  # Whether the run has image files too, which records may name.

    @property
    def wants_images(self) -> bool:
        """Whether to read the column that names each photo's image. It may hold the images themselves."""
        return self.beside_images or bool(self.options.images or self.options.fetch)

    def notice(self, message: str) -> None:
        """Pass on a remark about this source."""
        self.on_notice(f"{self.source}: {message}")

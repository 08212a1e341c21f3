"""What a user may say about their input, where the input cannot say it itself."""

import codecs
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tagrank_es.errors import SettingsError
from tagrank_es.readers.names import USUAL_NAMES

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class ReadOptions:
    fields: Mapping[str, str] = field(default_factory=dict)  # The column of a field, or "" for none.
    tag_separator: str | None = None  # One character, or "" where a cell is one tag.
    date_order: DateOrder | None = None
    encoding: str = "utf-8"  # Of tables. JSON is always UTF-8.
    autotags: Path | None = None  # YFCC100M's second file.
    paper_selection: bool = False

    def __post_init__(self) -> None:
        for name in self.fields.keys() - USUAL_NAMES.keys():
            plain = ", ".join(known for known in USUAL_NAMES if "." not in known or known.endswith(".visual"))
            raise SettingsError(f"--field: no field is called {name!r}; there are {plain}")
        if len(self.tag_separator or "") > 1 or self.tag_separator == '"':
            raise SettingsError("--tag-separator takes comma, semicolon, bar, space, none or one character")
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except (LookupError, UnicodeError):
            raise SettingsError(f"--encoding: no text encoding is called {self.encoding!r}") from None


@dataclass(frozen=True)
class Reading:
    """One source being read: its name for messages, the options, and where remarks go."""

    source: str
    options: ReadOptions
    skipped: Counter[str]
    on_notice: Callable[[str], None]
    longitude_first: bool = False  # Whether the format says so of a bare pair of coordinates.

    def notice(self, message: str) -> None:
        self.on_notice(f"{self.source}: {message}")

"""What one block of an image's metadata says."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec import Struct

from tagrank_es.records import RecordLocation

_DATE = re.compile(r"(\d{4})[:-]?(\d\d)[:-]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d))?)?")


class Metadata(Struct, kw_only=True):
    """One block: a side-car, or the XMP, EXIF or IPTC inside a file."""

    tags: list[str] = []
    hidden: list[str] = []  # What the less trusted blocks may list, but is no keyword.
    is_iptc: bool = False
    owner: str = ""
    title: str = ""
    headline: str = ""  # Stands in for a title.
    description: str = ""
    location: RecordLocation | None = None
    taken: str = ""
    created: str = ""  # Stands in for `taken`. For a scan or an export it is later.
    private: bool = False


def stamp(text: str) -> str:
    """An EXIF, IPTC or XMP date in ISO form. Empty for the zeros and blanks of an unset clock."""
    if found := _DATE.match(text):
        year, month, day, hour, minute, second = map(int, found.groups("0"))
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second).isoformat()
    return ""


def degrees(parts: Iterable[Any], hemisphere: str) -> float:
    """From degrees, minutes and seconds, of which the later may be missing."""
    size = sum(float(part) / 60**place for place, part in enumerate(parts))
    return -abs(size) if hemisphere.upper().startswith(("S", "W")) else size


def position(lat: float, lon: float) -> RecordLocation | None:
    """None for what a camera without a fix writes: zeros, NaN or numbers out of range."""
    return RecordLocation(lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 and (lat or lon) else None

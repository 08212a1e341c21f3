"""Side-cars: the XMP files of editors, and the JSON files of Google Takeout, that lie beside an image."""

import os
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from tagrank_es.errors import RecordError
from tagrank_es.readers.images.metadata import Metadata, position

MAX_SIDE_CAR_BYTES = 16_000_000

_TAKEOUT_NAME_LENGTH = 46  # Takeout cuts a name here, before the number of a copy and `.json`.
_EDITED = "edited|bearbeitet|modifié|editado|ha editado|modificato|bewerkt|edytowane|編集済み"
_TAKEOUT_STEM = re.compile(rf"(?s)(.*?)(?:-(?:{_EDITED}))?(\(\d+\))?")
_FILE_NAME = re.compile(r"\.\w{3,4}$")


def side_cars(image: Path) -> list[Path]:
    """The XMP side-cars that `image` has, most trusted first: `a.jpg.xmp`, then `a.xmp`."""
    path = str(image)
    spellings = ((base + ".xmp", base + ".XMP") for base in (path, path.removesuffix(image.suffix)))
    return [Path(found) for both in spellings if (found := next(filter(os.path.isfile, both), None))]


def takeout_names(image: str) -> Iterator[str]:
    """What Google Takeout may have called the side-car of the image with this name, likeliest first.

    >>> list(takeout_names("a(1).jpg"))[-2:]
    ['a.jpg.supplemental-metadata(1).json', 'a.jpg(1).json']
    """
    stem, dot, ending = image.rpartition(".")
    parts = _TAKEOUT_STEM.fullmatch(stem)
    # An edited copy shares the original's side-car, and the number of a copy moves to the end.
    for name, number in dict.fromkeys([(stem, ""), parts.groups("") if parts else (stem, "")]):
        for suffix in (".supplemental-metadata", ""):
            yield f"{(name + dot + ending + suffix)[:_TAKEOUT_NAME_LENGTH]}{number}.json"


def read_side_cars(image: Path) -> list[Metadata]:
    """What each side-car of `image` says, most trusted first."""
    from tagrank_es.readers.images.xmp import read_xmp  # Needs the extra.

    blocks = [_read(path, read_xmp) for path in side_cars(image)]
    folder = str(image).removesuffix(image.name)
    if takeout := next(filter(os.path.isfile, map(folder.__add__, takeout_names(image.name))), None):
        blocks.append(_read(Path(takeout), _read_takeout))
    return blocks


def _read(path: Path, parse: Callable[[bytes], Metadata]) -> Metadata:
    try:
        size = path.stat().st_size
        if size > MAX_SIDE_CAR_BYTES:
            raise RecordError(f"larger than the limit of {MAX_SIDE_CAR_BYTES:,} bytes")
        return parse(path.read_bytes()) if size else Metadata()
    except (OSError, RecordError) as error:
        raise RecordError(f"{spelled(path.name)}: {getattr(error, 'strerror', error)}") from None


def spelled(name: str) -> str:
    """A file name as text, even if its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


class _Time(Struct):
    timestamp: int = 0


class _Point(Struct):
    latitude: float = 0
    longitude: float = 0


class _Person(Struct):
    name: str = ""


class _Takeout(Struct, rename="camel"):
    title: str = ""  # Nearly always the name of the uploaded file.
    description: str = ""
    tags: list[str] = []
    people: list[_Person] = []
    photo_taken_time: _Time | None = None
    geo_data: _Point | None = None
    geo_data_exif: _Point | None = None
    trashed: bool = False
    in_locked_folder: bool = False


def _read_takeout(text: bytes) -> Metadata:
    if b'"photoTakenTime"' not in text:  # Another program's file.
        return Metadata()
    try:
        told = msgspec.json.decode(text.decode("utf-8-sig"), type=_Takeout, strict=False)
        seconds = told.photo_taken_time.timestamp if told.photo_taken_time else 0
        time = datetime.fromtimestamp(seconds, UTC).isoformat() if seconds else ""
    except (ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        raise RecordError(f"Google Takeout's JSON cannot be read: {error}") from None
    points = (position(at.latitude, at.longitude) for at in (told.geo_data, told.geo_data_exif) if at)
    return Metadata(
        tags=told.tags + [person.name for person in told.people],
        title="" if _FILE_NAME.search(told.title) else told.title.strip(),
        description=told.description.strip(),
        location=next(filter(None, points), None),
        created=time,  # It is in UTC, so the camera's own clock comes first.
        private=told.trashed or told.in_locked_folder,
    )

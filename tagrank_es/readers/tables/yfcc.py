"""YFCC100M, in its layouts of 23 and of 25 columns, and its second file of autotags."""

import re
from binascii import a2b_qp
from codecs import BOM_UTF8
from collections.abc import Generator, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Annotated
from urllib.parse import unquote_to_bytes

import msgspec

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Entry, LineError, entry, naming
from tagrank_es.readers.options import Reading
from tagrank_es.readers.streams import bounded_lines, open_bytes
from tagrank_es.records import MAX_CONCEPTS, MAX_RECORD_BYTES, Name, Record, Weight, to_photo

# Counted from the end, where the layouts agree.
_OWNER, _TAKEN, _TITLE, _DESCRIPTION, _TAGS = -22, -20, -17, -16, -15
_LON, _LAT, _URL, _KIND = -13, -12, -9, -1
_ID = {23: 0, 25: 1}  # By the number of columns.
_LINE = re.compile(rb"(?m)^\d+\t(?:\d+\t\w*\t)?(?:[^\t\n]*\t){21}[01]\r?$")
_STRAY_PERCENT = re.compile(rb"%(?![0-9A-Fa-f]{2})")
_CONCEPTS = msgspec.json.Decoder(Annotated[dict[Name, Weight], msgspec.Meta(max_length=MAX_CONCEPTS)])


def is_yfcc(head: bytes) -> bool:
    """A table of as many columns differs in having a header, and in lacking Flickr's user ids."""
    found = _LINE.search(head)
    return bool(found and (re.match(rb"\d+\t", head) or re.search(rb"\t\d+@N\d\d\t", found[0])))


class Autotags:
    """Walks the file once, beside the photos, so it may hold more photos but not another order."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.used = False
        self._lines = self._read()

    def of(self, photo_id: bytes) -> dict[str, float]:
        """The autotags of the next photo with this id. Raises `LookupError` if none follows."""
        self.used = True
        for number, line in self._lines:
            found, _, pairs = line.partition(b"\t")
            if found.strip().removeprefix(BOM_UTF8) == photo_id:
                return self._concepts(number, pairs.strip())
        raise LookupError(photo_id.decode())

    def close(self) -> None:
        self._lines.close()

    def _read(self) -> Generator[tuple[int, bytes], None, None]:
        with naming(str(self.path)), open_bytes(str(self.path)) as stream:
            yield from enumerate(bounded_lines(stream), 1)

    def _concepts(self, number: int, pairs: bytes) -> dict[str, float]:
        as_json = b'{"%s}' % pairs.replace(b":", b'":').replace(b",", b',"') if pairs else b"{}"
        try:
            weights = _CONCEPTS.decode(as_json)
            if b"+" in pairs or b"%" in pairs:
                weights = {_text(name.encode()): weight for name, weight in weights.items()}
        except (msgspec.DecodeError, UnicodeError):
            raise RecordError(f"{self.path}:{number}: not autotags such as dune:0.51,fog:0.86") from None
        weights.pop("", None)
        return weights if all(weights.values()) else {name: size for name, size in weights.items() if size}


def read_yfcc(stream: IO[bytes], reading: Reading, autotags: Autotags | None) -> Iterator[Entry]:
    """The photos in the data set's lines, with their autotags if there is such a file."""
    parse = partial(_photo, autotags)
    for number, whole in enumerate(bounded_lines(stream), 1):
        line = whole.removeprefix(BOM_UTF8).rstrip(b"\r\n")
        if line.endswith(b"\t1") and line.count(b"\t") + 1 in _ID:
            reading.skipped["videos skipped"] += 1
        elif line.strip():
            try:
                yield entry(number, parse, line)
            except LookupError as error:
                cause = f"photo {error} is not in {reading.options.autotags}, or not in the same order"
                raise LineError(number, cause) from None


def _photo(autotags: Autotags | None, line: bytes) -> Photo:
    if len(line) > MAX_RECORD_BYTES:
        raise RecordError(f"the record is larger than the limit of {MAX_RECORD_BYTES:,} bytes")
    cells = line.split(b"\t")
    if len(cells) not in _ID or cells[_KIND] != b"0":
        raise RecordError(f"YFCC100M has 23 or 25 columns, the last 0 or 1; this line has {len(cells)}")
    try:
        fields = {
            "id": cells[_ID[len(cells)]].decode(),
            "owner": cells[_OWNER].decode(),
            "title": _text(cells[_TITLE]),
            "description": _text(cells[_DESCRIPTION]),
            "tags": _tags(cells[_TAGS]),
            "location": _location(cells[_LAT], cells[_LON]),
            "url": cells[_URL].decode(),
        }
        photo = to_photo(msgspec.convert(fields, Record))
    except (ValueError, msgspec.ValidationError) as error:
        raise RecordError(str(error)) from None
    photo.taken = _taken(cells[_TAKEN])
    if autotags and (concepts := autotags.of(photo.id.encode())):
        photo.concepts = {"visual": concepts}
    return photo


def _text(cell: bytes) -> str:
    """As `unquote_plus`. Quoted-printable has the same escapes, with = for %, and a decoder in C."""
    spaced = cell.replace(b"+", b" ")
    if b"%" in spaced:
        irregular = b"=" in spaced or _STRAY_PERCENT.search(spaced)
        spaced = unquote_to_bytes(spaced) if irregular else a2b_qp(spaced.replace(b"%", b"="))
    return spaced.decode(errors="replace")


def _tags(cell: bytes) -> list[str]:
    if b"%2C" in cell or b"%2c" in cell:  # A comma inside a tag.
        return [_text(tag) for tag in cell.split(b",")]
    return _text(cell).split(",") if cell else []


def _location(lat: bytes, lon: bytes) -> dict[str, float] | None:
    if not lat and not lon:
        return None
    both = {"lat": float(lat.decode()), "lon": float(lon.decode())}
    return None if both["lat"] == both["lon"] == -1 else both


def _taken(cell: bytes) -> datetime | None:
    """The data set has `null`, zeros and days that never were; its photos are no worse for that."""
    try:
        return datetime.fromisoformat(cell[:19].decode())
    except ValueError:
        return None

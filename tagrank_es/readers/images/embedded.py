"""The metadata inside an image file. Pillow finds the blocks; this says which of their tags mean what."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tagrank_es.errors import RecordError, needs_extra
from tagrank_es.readers.images import jpeg, png
from tagrank_es.readers.images.iptc import decode_text, read_iptc
from tagrank_es.readers.images.metadata import Metadata, degrees, position, stamp
from tagrank_es.readers.images.pixels import opened
from tagrank_es.readers.images.xmp import read_xmp
from tagrank_es.records import RecordLocation

with needs_extra("images"):
    from PIL import Image, TiffTags
    from PIL.ExifTags import GPS, IFD, Base
    from PIL.ImageFile import ImageFile

_CAMERA_CAPTIONS = {"OLYMPUS DIGITAL CAMERA", "SONY DSC", "MINOLTA DIGITAL CAMERA", "SAMSUNG", "default"}


def read_embedded(path: Path, on_damage: Callable[[str], None]) -> list[Metadata]:
    """The image's XMP, IPTC and EXIF, most trusted first. No pixel is decoded."""
    with opened(path) as image:
        if image.format == "PNG" and image.fp:
            image.info.update(png.read_chunks(image.fp))
        iptc = read_iptc(_iptc_block(image))
        try:
            exif = _exif(Image.Image.getexif(image))  # PNG's own method would decode the pixels.
        except Exception:  # Pillow meets damage with errors of every type.
            on_damage("EXIF")
            exif = Metadata()
        packet = image.info.get("xmp") or png.raw_profile(image.info, "xmp")
        return [*_by_trust(packet, iptc, exif), png.own_text(image.info)]


def read_raw(path: Path) -> list[Metadata]:
    """The same for a RAW file. Most are laid out as TIFF is; the others give nothing."""
    try:
        with path.open("rb") as file, suppress(Exception):
            tags = Image.Exif()
            tags.load_from_fp(file)
            return _by_trust(tags.get(Base.XMLPacket, b""), Metadata(), _exif(tags))
    except OSError as error:
        raise RecordError(error.strerror) from None
    return []


def _by_trust(packet: bytes | str, iptc: Metadata, exif: Metadata) -> list[Metadata]:
    xmp = read_xmp(packet.encode() if isinstance(packet, str) else packet) if packet else Metadata()
    # The camera's own time and fix come first, as the time in XMP may be just a day.
    return [Metadata(taken=exif.taken, location=exif.location), xmp, iptc, exif]


def _iptc_block(image: ImageFile) -> bytes:
    if (tags := getattr(image, "tag_v2", None)) and Base.IPTCNAA in tags:
        tags.tagtype[Base.IPTCNAA] = TiffTags.UNDEFINED  # Writers call its bytes a list of numbers.
        return block if isinstance(block := tags[Base.IPTCNAA], bytes) else b""
    resources = image.info.get("photoshop", {})
    return resources.get(jpeg.IPTC_RESOURCE) or png.raw_profile(image.info, "iptc", "8bim")


def _exif(exif: Image.Exif) -> Metadata:
    shot = exif.get_ifd(IFD.Exif)
    caption = _text(exif.get(Base.ImageDescription))
    return Metadata(
        tags=[tag.strip() for tag in _windows_text(exif.get(Base.XPKeywords)).split(";") if tag],
        owner=_text(exif.get(Base.Artist)),
        title=_windows_text(exif.get(Base.XPTitle)),
        description="" if caption in _CAMERA_CAPTIONS else caption,
        location=_location(exif.get_ifd(IFD.GPSInfo)),
        taken=stamp(_text(shot.get(Base.DateTimeOriginal))),
        created=stamp(_text(shot.get(Base.DateTimeDigitized))),
    )


def _location(gps: Mapping[int, Any]) -> RecordLocation | None:
    try:
        lat = degrees(gps[GPS.GPSLatitude], _text(gps.get(GPS.GPSLatitudeRef)))
        return position(lat, degrees(gps[GPS.GPSLongitude], _text(gps.get(GPS.GPSLongitudeRef))))
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None


def _text(value: object) -> str:
    raw = value.encode("latin-1", "replace") if isinstance(value, str) else value  # Undoes Pillow's guess.
    return decode_text(raw) if isinstance(raw, bytes) else ""


def _windows_text(value: Any) -> str:
    raw = bytes(value) if isinstance(value, bytes | tuple) else b""
    return raw.decode("utf-16-le", "ignore").strip("\0 ")

"""The metadata inside an image file. Pillow parses it; this says which tags mean what."""

from collections.abc import Mapping
from typing import Any

from tagrank_es.errors import needs_extra
from tagrank_es.readers.images import png
from tagrank_es.readers.images.metadata import Metadata, degrees, position, stamp
from tagrank_es.readers.images.xmp import read_xmp
from tagrank_es.records import RecordLocation

with needs_extra("images"):
    from PIL import Image, IptcImagePlugin
    from PIL.ExifTags import GPS, IFD, Base
    from PIL.ImageFile import ImageFile

# Datasets of IPTC's application record.
_TITLE, _KEYWORDS, _DATE, _TIME, _BY_LINE, _HEADLINE, _CAPTION = 5, 25, 55, 60, 80, 105, 120
_KEYWORD_BYTES = 64  # IPTC cuts longer keywords short.
_CAMERA_CAPTIONS = {"OLYMPUS DIGITAL CAMERA", "SONY DSC", "MINOLTA DIGITAL CAMERA", "SAMSUNG", "default"}


def read_embedded(image: ImageFile) -> list[Metadata]:
    """The image's XMP, EXIF and IPTC, most trusted first. No pixel is decoded."""
    datasets: Mapping[tuple[int, int], Any] = IptcImagePlugin.getiptcinfo(image) or {}
    if image.format == "PNG" and image.fp:
        image.info.update(png.read_chunks(image.fp))
        datasets = png.iptc_datasets(image.info)
    packet = image.info.get("xmp")
    xmp = read_xmp(packet.encode() if isinstance(packet, str) else packet) if packet else Metadata()
    iptc = _iptc(datasets)
    iptc.tags = [tag for tag in iptc.tags if not _is_cut_from(tag, xmp.tags)]
    exif = _exif(Image.Image.getexif(image))  # PNG's own method would decode the pixels.
    # The camera's own time and fix come first, as the time in XMP may be just a day.
    camera = Metadata(taken=exif.taken, location=exif.location)
    return [camera, xmp, iptc, exif, png.own_text(image.info)]


def _exif(exif: Image.Exif) -> Metadata:
    shot = exif.get_ifd(IFD.Exif)
    caption = _text(exif.get(Base.ImageDescription))
    return Metadata(
        tags=[tag.strip() for tag in _windows_text(exif.get(Base.XPKeywords)).split(";")],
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


def _iptc(datasets: Mapping[tuple[int, int], Any]) -> Metadata:
    def texts(number: int) -> list[str]:
        value = datasets.get((2, number))
        return [_text(item) for item in (value if isinstance(value, list) else [value])]

    return Metadata(
        tags=texts(_KEYWORDS),
        owner=texts(_BY_LINE)[0],
        title=texts(_TITLE)[0],
        headline=texts(_HEADLINE)[0],
        description=texts(_CAPTION)[0],
        taken=stamp(f"{texts(_DATE)[0]} {texts(_TIME)[0]}"),
    )


def _is_cut_from(keyword: str, whole: list[str]) -> bool:
    return len(keyword.encode()) >= _KEYWORD_BYTES - 3 and any(tag.startswith(keyword[:-1]) for tag in whole)


def _text(value: object) -> str:
    """EXIF and IPTC seldom name their encoding, and cameras and editors write both of these."""
    raw = value.encode("latin-1", "replace") if isinstance(value, str) else value  # Undoes Pillow's guess.
    if not isinstance(raw, bytes):
        return ""
    raw = raw.partition(b"\0")[0]
    try:
        return raw.decode().strip()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace").strip()


def _windows_text(value: Any) -> str:
    return bytes(value or b"").decode("utf-16-le", "ignore").strip("\0 ")

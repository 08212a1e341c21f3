"""XMP, inside an image or in a side-car file."""

import re
from xml.etree.ElementTree import Element, ParseError

from tagrank_es.errors import RecordError, needs_extra
from tagrank_es.readers.images.metadata import Metadata, degrees, position, stamp
from tagrank_es.records import RecordLocation

with needs_extra("images"):
    from defusedxml.ElementTree import fromstring

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_XMP = "{http://ns.adobe.com/xap/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

# The properties that hold keyword paths, each with the mark between its levels.
_HIERARCHIES = {
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    "{http://www.digikam.org/ns/1.0/}TagsList": "/",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP": "/",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP": "/",
}
_PADDING = re.compile(rb"(?:<\?xpacket end|(?<=</x:xmpmeta>)|(?<=</rdf:RDF>)\s*+\0).*", re.DOTALL)
_COORDINATE = re.compile(r"(-?\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2}) ?([NSEW]?)")


def read_xmp(packet: bytes) -> Metadata:
    try:
        properties = _properties(fromstring(_PADDING.sub(b"", packet).lstrip()))
    except (ParseError, ValueError, LookupError) as error:
        raise RecordError(f"the XMP cannot be read: {error}") from None

    def first(name: str) -> str:
        return next(iter(properties.get(name, ())), "")

    return Metadata(
        tags=_keywords(properties),
        owner=first(_DC + "creator"),
        title=first(_DC + "title"),
        headline=first(_PHOTOSHOP + "Headline"),
        description=first(_DC + "description"),
        location=_location(first(_EXIF + "GPSLatitude"), first(_EXIF + "GPSLongitude")),
        taken=stamp(first(_EXIF + "DateTimeOriginal")) or stamp(first(_PHOTOSHOP + "DateCreated")),
        created=stamp(first(_XMP + "CreateDate")),
    )


def _properties(root: Element) -> dict[str, list[str]]:
    """The image's own properties. Those nested deeper describe other things, such as its ingredients."""
    properties: dict[str, list[str]] = {}
    for description in next(root.iter(_RDF + "RDF"), ()):
        for name, value in description.attrib.items():
            properties.setdefault(name, []).append(value.strip())
        for element in description:
            items = element.findall(f"*/{_RDF}li") or [element]
            items.sort(key=lambda item: item.get(_LANGUAGE) != "x-default")
            texts = ((item.text or "").strip() for item in items)
            properties.setdefault(element.tag, []).extend(filter(None, texts))
    return properties


def _keywords(properties: dict[str, list[str]]) -> list[str]:
    """The flat keywords, then the last level of each path: the upper levels are often mere headings."""
    flat = properties.get(_DC + "subject", [])
    whole = set(flat)  # Such as AC/DC, which only looks like a path.
    return flat + [
        path.rpartition(mark)[2].strip()
        for name, mark in _HIERARCHIES.items()
        for path in properties.get(name, ())
        if whole.isdisjoint(path.split(mark, level)[-1] for level in range(min(path.count(mark), 20)))
    ]


def _location(lat: str, lon: str) -> RecordLocation | None:
    found = filter(None, map(_COORDINATE.fullmatch, (lat, lon)))
    both = [degrees(coordinate[1].split(","), coordinate[2]) for coordinate in found]
    return position(*both) if len(both) == 2 else None

"""XMP, inside an image or in a side-car file."""

import re
from xml.etree.ElementTree import Element, ParseError, fromstring

from tagrank_es.errors import RecordError, needs_extra
from tagrank_es.photo import tag_key
from tagrank_es.readers.images.metadata import Metadata, degrees, position, stamp
from tagrank_es.records import RecordLocation

with needs_extra("images"):
    from defusedxml import ElementTree as GuardedTree

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_XMP = "{http://ns.adobe.com/xap/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

# The properties that hold keyword paths, each with the mark between its levels.
HIERARCHIES = {
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    "{http://www.digikam.org/ns/1.0/}TagsList": "/",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP": "/",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP": "/",
}
_BOOKKEEPING = ("darktable|", "darktable/", "_Digikam_Internal_Tags_/", "_Digikam_Internal_Tags_|")
REMOVED = (
    "{urn:tagrank:xmp:1}Removed"  # Keywords that `tagrank write` took out, which other blocks still list.
)
_PADDING = re.compile(rb"(?:<\?xpacket end|(?<=</x:xmpmeta>)|(?<=</rdf:RDF>)\s*+\0).*", re.DOTALL)
_COORDINATE = re.compile(r"(-?\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2}) ?([NSEW]?)")


def read_xmp(packet: bytes) -> Metadata:
    """What a packet says. One that is not well-formed XML raises `RecordError`."""
    try:
        properties = _properties(_parsed(_PADDING.sub(b"", packet).lstrip()))
    except (ParseError, ValueError, LookupError) as error:
        raise RecordError(f"the XMP cannot be read: {error}") from None

    def first(name: str) -> str:
        return next(iter(properties.get(name, ())), "")

    keywords, hidden = _keywords(properties)
    lat, lon = ((first(_EXIF + name), first(f"{_EXIF}{name}Ref")) for name in ("GPSLatitude", "GPSLongitude"))
    return Metadata(
        tags=keywords,
        hidden=hidden,
        owner=first(_DC + "creator"),
        title=first(_DC + "title"),
        headline=first(_PHOTOSHOP + "Headline"),
        description=first(_DC + "description"),
        location=_location(lat, lon),
        taken=stamp(first(_EXIF + "DateTimeOriginal")) or stamp(first(_PHOTOSHOP + "DateCreated")),
        created=stamp(first(_XMP + "CreateDate")),
    )


def _parsed(text: bytes) -> Element:
    """The guarded parser is slow. It is needed only where entities could be declared, in UTF-16 too."""
    return GuardedTree.fromstring(text) if b"<!DOCTYPE" in text or b"\0" in text else fromstring(text)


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


def _keywords(properties: dict[str, list[str]]) -> tuple[list[str], list[str]]:
    """The flat keywords and the last level of each path, and then what is known to be no keyword."""
    flat = properties.get(_DC + "subject", [])
    paths = [(path, mark) for name, mark in HIERARCHIES.items() for path in properties.get(name, ())]
    if bookkeeping := _bookkeeping(paths) | {entry for entry in flat if entry.startswith(_BOOKKEEPING)}:
        flat = [entry for entry in flat if entry not in bookkeeping]
    whole = set(flat)  # Such as AC/DC, which only looks like a path.
    leaves = [  # The upper levels are often mere headings.
        path.rpartition(mark)[2].strip()
        for path, mark in paths
        if not path.startswith(_BOOKKEEPING)
        and whole.isdisjoint(path.split(mark, level)[-1] for level in range(min(path.count(mark), 20)))
    ]
    removed = properties.get(REMOVED, [])
    known = {*map(tag_key, removed), *map(tag_key, flat)} if leaves else set()
    return flat + [leaf for leaf in leaves if tag_key(leaf) not in known], [*removed, *bookkeeping]


def _bookkeeping(paths: list[tuple[str, str]]) -> set[str]:
    """The levels of an editor's own paths, which it copies to the flat keywords, unless a user's has them."""
    editors: set[str] = set()
    users: set[str] = set()
    for path, mark in paths:
        (editors if path.startswith(_BOOKKEEPING) else users).update(path.split(mark))
    return editors - users


def _location(*axes: tuple[str, str]) -> RecordLocation | None:
    """The hemisphere belongs after the number, but Apple Photos gives it a property of its own."""
    found = ((_COORDINATE.fullmatch(text), hemisphere) for text, hemisphere in axes)
    both = [degrees(angle[1].split(","), angle[2] or hemisphere) for angle, hemisphere in found if angle]
    return position(*both) if len(both) == 2 else None

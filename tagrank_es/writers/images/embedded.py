"""The keywords inside an image file: XMP, and IPTC and Windows' keywords where the file has them."""

import shutil
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from tagrank_es.errors import RecordError
from tagrank_es.photo import tag_key
from tagrank_es.readers.images.iptc import KEYWORD_BYTES, decode_text
from tagrank_es.readers.images.keywords import is_copy
from tagrank_es.writers.images.edit import Edit
from tagrank_es.writers.images.exiftool import ExifTool, Tags

_SUBJECT, _IPTC, _WINDOWS = "XMP-dc:Subject", "IPTC:Keywords", "IFD0:XPKeywords"
_HIERARCHIES = {
    "XMP-lr:HierarchicalSubject": "|",
    "XMP-digiKam:TagsList": "/",
    "XMP-microsoft:LastKeywordXMP": "/",
}
_CHARSET, _UTF8 = "IPTC:CodedCharacterSet", b"\x1b%G"
_DIGEST, _CURRENT_DIGEST = "Photoshop:IPTCDigest", "File:CurrentIPTCDigest"
_READ = ("XMP:all", "IPTC:all", _WINDOWS, _DIGEST, _CURRENT_DIGEST)
# ExifTool sets these itself.
_BOOKKEEPING = {
    "XMP-x:XMPToolkit",
    "XMP-xmpNote:HasExtendedXMP",
    "IPTC:ApplicationRecordVersion",
    _CURRENT_DIGEST,
}


def edit_image(exiftool: ExifTool, image: Path, edit: Edit) -> bytes | None:
    """The content of `image` after `edit`, or None if it already has those keywords."""
    shutil.copyfile(image, exiftool.copy)
    old = exiftool.read(_READ)
    wanted = {_SUBJECT: _encoded(edit.flat(_texts(old, _SUBJECT))), **_iptc(old, edit), **_windows(old, edit)}
    wanted |= {name: _encoded(edit.paths(_texts(old, name), mark)) for name, mark in _HIERARCHIES.items()}
    changed = {name: values for name, values in wanted.items() if not _same(values, old.get(name, []))}
    if not changed:
        return None
    # Adobe's programs take a stale digest to mean that the IPTC is newer than the XMP, and prefer it.
    in_step = _IPTC in changed and _DIGEST in old and old[_DIGEST] == old.get(_CURRENT_DIGEST)
    exiftool.write(changed | ({_DIGEST: [b"new"]} if in_step else {}))
    _check(old | changed, exiftool.read(_READ), _BOOKKEEPING | ({_DIGEST} if in_step else set()))
    return exiftool.copy.read_bytes()


def _iptc(old: Tags, edit: Edit) -> Tags:
    """A file without IPTC gets none, as the Metadata Working Group advises."""
    values = [value for name in old if name.startswith("IPTC:") for value in old[name] if name != _CHARSET]
    if not values:
        return {}
    keywords = edit.flat(_texts(old, _IPTC))
    declared = old.get(_CHARSET) == [_UTF8]
    if not (declared or all(map(_is_utf8, values))):
        return {_IPTC: [entry for word in keywords if (entry := _in_old_encoding(word, old.get(_IPTC, [])))]}
    entries = [word.encode()[:KEYWORD_BYTES].decode(errors="ignore").strip().encode() for word in keywords]
    # Declaring UTF-8 must not change how the other fields are read.
    others = [value for value in values if value not in old.get(_IPTC, [])]
    declare = not b"".join(entries).isascii() and b"".join(others).isascii()
    return {_IPTC: entries} | ({_CHARSET: [_UTF8]} if declare else {})


def _in_old_encoding(keyword: str, entries: list[bytes]) -> bytes | None:
    """The block does not say which encoding it has, so a keyword's own bytes are the safest."""
    for entry in entries:
        if tag_key(decode_text(entry)) == tag_key(keyword):
            return entry
    if copy := next((entry for entry in entries if is_copy(decode_text(entry), [keyword])), None):
        return copy
    with suppress(UnicodeEncodeError):
        return keyword.encode("cp1252")[:KEYWORD_BYTES].strip()
    return None


def _windows(old: Tags, edit: Edit) -> Tags:
    """Changing these rewrites the EXIF block, so it is done only to remove a keyword."""
    words = [word for text in _texts(old, _WINDOWS) for word in text.split(";")]
    removed = set(map(tag_key, edit.removed))
    kept = [word for word in words if tag_key(word) not in removed]
    return {} if kept == words else {_WINDOWS: [";".join(kept).strip().encode()] if kept else []}


def _check(expected: Tags, found: Tags, free: set[str]) -> None:
    """ExifTool writes the XMP and IPTC anew, and leaves out what it finds damaged."""
    for name, values in expected.items():
        if name not in free and not _same(values, found.get(name, [])):
            raise RecordError(f"writing would spoil {name}, so the file is left as it was; use a side-car")


def _same(values: list[bytes], others: list[bytes]) -> bool:
    """ExifTool's JSON loses the letter case of true and false."""
    pairs = zip_longest(values, others, fillvalue=b"")
    return all(one == other or one.lower() == other.lower() in (b"true", b"false") for one, other in pairs)


def _is_utf8(value: bytes) -> bool:
    return value.decode(errors="ignore").encode() == value


def _texts(tags: Tags, name: str) -> list[str]:
    return [text for value in tags.get(name, []) if (text := decode_text(value))]


def _encoded(texts: list[str]) -> list[bytes]:
    return [text.encode() for text in texts]

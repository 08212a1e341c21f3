"""IPTC's older block of metadata (IIM). Pillow's parser gives up all of it at the first stray byte."""

import codecs
import re

from tagrank_es.readers.images.metadata import Metadata, stamp

KEYWORD_BYTES = 64  # Writers cut longer keywords short.

# Datasets of the application record.
_TITLE, _KEYWORDS, _DATE, _TIME, _BY_LINE, _HEADLINE, _CAPTION = 5, 25, 55, 60, 80, 105, 120
_PHOTOSHOP_WRAPPING = re.compile(rb"8BIM\x04\x04\0\0.{4}", re.DOTALL)
_DATASET = re.compile(rb"\x1c(.)(.)(..)", re.DOTALL)  # Record, number and length.
_LONG = 0x8000  # Added to a length that only says how many bytes the true one has.


def read_iptc(block: bytes) -> Metadata:
    """What the block says, as far as it is sound."""
    texts: dict[int, list[str]] = {}
    at = wrapping.end() if block[:1] != b"\x1c" and (wrapping := _PHOTOSHOP_WRAPPING.search(block)) else 0
    while at < len(block) and (dataset := _DATASET.match(block, at)):
        record, number, length = map(int.from_bytes, dataset.groups())
        start = dataset.end()
        if length > _LONG:
            start += length - _LONG
            length = int.from_bytes(block[dataset.end() : start])
        if (at := start + length) <= len(block) and record == 2:
            texts.setdefault(number, []).append(decode_text(block[start:at]))

    def first(number: int) -> str:
        return texts.get(number, [""])[0]

    return Metadata(
        tags=texts.get(_KEYWORDS, []),
        is_iptc=True,
        owner=first(_BY_LINE),
        title=first(_TITLE),
        headline=first(_HEADLINE),
        description=first(_CAPTION),
        taken=stamp(f"{first(_DATE)} {first(_TIME)}"),
    )


def decode_text(raw: bytes) -> str:
    """EXIF and IPTC seldom name their encoding. Cameras and editors write UTF-8 or Windows-1252.

    >>> decode_text("Café".encode()), decode_text("Café".encode("cp1252"))
    ('Café', 'Café')
    """
    raw = raw.partition(b"\0")[0]
    try:  # The cut at the limit may fall inside a character.
        return codecs.utf_8_decode(raw, "strict", len(raw) != KEYWORD_BYTES)[0].strip()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace").strip()

"""The segments of a JPEG file, where Pillow's view of them is not enough."""

from collections.abc import Iterator
from io import BytesIO
from typing import IO, Any

START = b"\xff\xd8"
START_OF_SCAN = 0xDA
IPTC_RESOURCE = 0x0404  # Among Photoshop's.

_EXIF, _PHOTOSHOP, _UNUSED = 0xE1, 0xED, 0xEF


def segments(file: IO[bytes]) -> Iterator[tuple[int, int, int]]:
    """The marker, start and end of each segment, up to the one that starts the pixels."""
    start, marker = len(START), 0
    while marker != START_OF_SCAN:
        file.seek(start)
        if len(head := file.read(4)) < 4 or head[0] != 0xFF:
            return
        marker = head[1]
        yield marker, start, (start := start + 2 + int.from_bytes(head[2:]))


def without_metadata(data: bytes) -> tuple[BytesIO, dict[str, Any]]:
    """The file with EXIF and IPTC hidden from Pillow, which refuses a whole JPEG for some damage to them.

    Also gives the two blocks as entries for `Image.info`, since parts of them may still be read.
    """
    file, info = BytesIO(data), dict[str, Any]()
    for marker, start, end in segments(file):
        content = data[start + 4 : end]
        if marker == _EXIF and content.startswith(b"Exif"):
            info.setdefault("exif", content)
        elif marker == _PHOTOSHOP:
            info.setdefault("photoshop", {IPTC_RESOURCE: content})
        else:
            continue
        file.seek(start + 1)
        file.write(bytes([_UNUSED]))
    return file, info

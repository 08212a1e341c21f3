"""Where PNG keeps metadata, beyond what Pillow finds without decoding the pixels."""

import re
from collections.abc import Mapping
from typing import IO, Any

from tagrank_es.errors import needs_extra
from tagrank_es.readers.images.metadata import Metadata

with needs_extra("images"):
    from PIL.PngImagePlugin import PngStream

_SIGNATURE_BYTES, _CHECKSUM_BYTES = 8, 4
_IPTC_BLOCK = re.compile(rb"8BIM\x04\x04\0\0.{4}", re.DOTALL)  # Photoshop's wrapping, which is optional.
_DATASET = re.compile(rb"\x1c(.)(.)(..)", re.DOTALL)  # Record, number and length.


def read_chunks(file: IO[bytes]) -> dict[Any, Any]:
    """Text and EXIF, which may follow the pixels."""
    file.seek(_SIGNATURE_BYTES)
    chunks = PngStream(file)
    while (chunk := chunks.read())[0] != b"IEND":
        kind, start, length = chunk
        if kind in (b"iTXt", b"zTXt", b"tEXt", b"eXIf"):
            chunks.call(kind, start, length)
        file.seek(start + length + _CHECKSUM_BYTES)
    return chunks.im_info


def own_text(info: Mapping[Any, Any]) -> Metadata:
    """The keywords that PNG itself defines."""
    owner, title, description = (str(info.get(key, "")).strip() for key in ("Author", "Title", "Description"))
    return Metadata(owner=owner, title=title, description=description)


def iptc_datasets(info: Mapping[Any, Any]) -> dict[tuple[int, int], list[bytes]]:
    """PNG has no place for IPTC, so ExifTool and ImageMagick write its name, size and hex digits as text."""
    data = bytes.fromhex("".join(info.get("Raw profile type iptc", "").split("\n")[3:]))
    datasets: dict[tuple[int, int], list[bytes]] = {}
    at = block.end() if (block := _IPTC_BLOCK.search(data)) else 0
    while dataset := _DATASET.match(data, at):
        record, number, length = map(int.from_bytes, dataset.groups())
        at = dataset.end() + length
        datasets.setdefault((record, number), []).append(data[dataset.end() : at])
    return datasets

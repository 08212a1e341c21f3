"""What Pillow does not do for PNG: find metadata after the pixels, and decode the pixels a band at a time."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO, Any

import numpy as np

from tagrank_es.errors import needs_extra
from tagrank_es.readers.images.metadata import Metadata

with needs_extra("images"):
    from PIL import Image
    from PIL.ImageFile import ImageFile
    from PIL.PngImagePlugin import PngStream

_SIGNATURE_BYTES, _CHECKSUM_BYTES = 8, 4
_PIECE_BYTES = 1 << 16
# By Pillow's name for a layout of pixels: their channels, and the bytes in each.
_LAYOUTS = {"I;16B": ("L", 2)} | {
    mode + depth: (mode, size) for mode in ("LA", "RGB", "RGBA") for depth, size in (("", 1), (";16B", 2))
}


def read_chunks(file: IO[bytes]) -> dict[Any, Any]:
    """Text and EXIF, which may follow the pixels."""
    stream = PngStream(file)
    for kind, start, length in _chunks(file):
        if kind in (b"iTXt", b"zTXt", b"tEXt", b"eXIf"):
            stream.call(kind, start, length)
    return stream.im_info


def _chunks(file: IO[bytes]) -> Iterator[tuple[bytes, int, int]]:
    file.seek(_SIGNATURE_BYTES)
    stream = PngStream(file)
    while (chunk := stream.read())[0] != b"IEND":
        yield chunk
        _, start, length = chunk
        file.seek(start + length + _CHECKSUM_BYTES)


def own_text(info: Mapping[Any, Any]) -> Metadata:
    """The keywords that PNG itself defines."""
    owner, title, description = (str(info.get(key, "")).strip() for key in ("Author", "Title", "Description"))
    return Metadata(owner=owner, title=title, description=description)


def raw_profile(info: Mapping[Any, Any], *kinds: str) -> bytes:
    """ImageMagick, GIMP and ExifTool write a block into a text chunk, as its name, size and hex digits."""
    for kind in kinds:
        with suppress(KeyError, IndexError, ValueError):
            return bytes.fromhex(info[f"Raw profile type {kind}"].split("\n", 3)[3])
    return b""


def has_bands(image: ImageFile) -> bool:
    """Whether `bands` can decode it. Of the others, only an interlaced one takes much memory."""
    return image.format == "PNG" and image.tile[0].args in _LAYOUTS and not image.info.get("interlace")


def bands(image: ImageFile, rows: int) -> Iterator[Image.Image]:
    """The image from top to bottom, so many rows at a time, with 8 bits to a channel."""
    mode, depth = _LAYOUTS[str(image.tile[0].args)]
    row_bytes = 1 + image.width * len(mode) * depth  # The first names the row's filter.
    inflate, pieces = zlib.decompressobj(), _pixel_data(image)
    above = bytes(image.width * len(mode))
    for top in range(0, image.height, rows):
        count, data = min(rows, image.height - top), bytearray()
        while lacking := count * row_bytes - len(data):
            data += inflate.decompress(inflate.unconsumed_tail or next(pieces), lacking)
        # A filter works on each byte of a pixel apart, so the low bytes can go before it is undone.
        lines = np.frombuffer(data, np.uint8).reshape(count, row_bytes)
        high_bytes = np.hstack([lines[:, :1], lines[:, 1::depth]]).tobytes()
        # It also refers to the row above, which goes in front, unfiltered.
        packed = zlib.compress(b"\0" + above + high_bytes, 0)
        band = Image.frombytes(mode, (image.width, count + 1), packed, "zip", mode)
        above = band.crop((0, count, image.width, count + 1)).tobytes()
        if depth == 1 and "transparency" in image.info:
            band.info["transparency"] = image.info["transparency"]
        yield band.crop((0, 1, image.width, count + 1))


def _pixel_data(image: ImageFile) -> Iterator[bytes]:
    if file := image.fp:
        for kind, _, length in _chunks(file):
            for start in range(0, length if kind == b"IDAT" else 0, _PIECE_BYTES):
                yield file.read(min(_PIECE_BYTES, length - start))
    raise OSError("its pixels are cut short")

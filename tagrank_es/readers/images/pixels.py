"""Image files: opening them safely, and their pixels."""

import logging
import math
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING

from tagrank_es.errors import RecordError, needs_extra
from tagrank_es.photo import Photo
from tagrank_es.readers.images import jpeg

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

DECODED_ENDINGS = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff"),
    *(".heic", ".heif", ".hif", ".avif"),
)
RAW_ENDINGS = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq", ".kdc", ".mef"),
    *(".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
    ".x3f",
)
MAX_SIDE = 200_000

# Pillow knows dozens more, some through outside programs. A file's ending must not reach those.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF")
_PILLOW = re.compile(r"PIL\.|pi_heif\.")
_LARGE = 16_000_000  # Pixels. A larger image is reduced a band at a time, before anything copies it.
_BAND = 1_000_000
_ONE_LARGE_IMAGE = threading.Lock()  # Or each decoding thread could hold one.


def is_raw(name: str) -> bool:
    """Whether a file of this name is a camera's RAW file, whose pixels tagrank cannot decode."""
    return name.lower().endswith(RAW_ENDINGS)


def image_path(photo: Photo) -> Path | None:
    """The file with the photo's pixels. A RAW file does not count, nor does whatever a record names."""
    return Path(photo.file) if photo.file and not is_raw(photo.file) else None


def open_image(file: Path | IO[bytes], at_least: int) -> "Image":
    """Upright RGB pixels. A JPEG or a large image comes smaller, with `at_least` pixels on its sides."""
    with opened(file) as image:
        image.draft("RGB", (at_least, at_least))
        if image.width * image.height <= _LARGE:
            return _upright(_as_rgb(image), image)
        if max(image.size) > MAX_SIDE:
            raise RecordError(f"the image has a side longer than the limit of {MAX_SIDE:,} pixels")
        with _ONE_LARGE_IMAGE:
            small = _upright(_reduced(image, at_least), image)
            image.close()
        return small


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator["ImageFile"]:
    """The image, not yet decoded. Whatever is wrong with it, now or in the block, is a `RecordError`."""
    _prepare_pillow()
    # Its warnings, of large images and odd EXIF, name no file and ask nothing of the user. Other libraries
    # reset the filters, so this one is put back.
    if _PILLOW not in (module for *_, module, _ in warnings.filters[:1]):
        warnings.filterwarnings("ignore", module=_PILLOW.pattern)
    from PIL import Image, UnidentifiedImageError

    try:
        with _open(file) as image:
            yield image
    except UnidentifiedImageError:
        raise RecordError("not a readable JPEG, PNG, WebP, TIFF, HEIC or AVIF image") from None
    except Image.DecompressionBombError:
        limit = 2 * (Image.MAX_IMAGE_PIXELS or 0)
        raise RecordError(f"the image is larger than the limit of {limit:,} pixels") from None
    except RecordError:
        raise
    except Exception as error:  # Decoders meet damage with errors of every type.
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise RecordError(f"the image cannot be read: {cause}") from error


def _open(file: Path | IO[bytes]) -> "ImageFile":
    from PIL import Image, UnidentifiedImageError

    try:
        return Image.open(file, formats=_FORMATS)
    except (UnidentifiedImageError, ArithmeticError):
        with file.open("rb") if isinstance(file, Path) else nullcontext(file) as stream:
            stream.seek(0)
            if stream.read(2) != jpeg.START:
                raise
            bare, blocks = jpeg.without_metadata(jpeg.START + stream.read())
    image = Image.open(bare, formats=["JPEG"])
    image.info.update(blocks)
    return image


@cache
def _prepare_pillow() -> None:
    with needs_extra("images"):
        from pi_heif import register_heif_opener
    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    logging.getLogger("PIL").addHandler(logging.NullHandler())


def _reduced(image: "ImageFile", at_least: int) -> "Image":
    from PIL import Image

    from tagrank_es.readers.images import png

    factor = max(min(image.size) // (2 * at_least), math.ceil(math.sqrt(image.width * image.height / _LARGE)))
    rows = factor * max(_BAND // (image.width * factor), 1)
    if png.has_bands(image):
        bands = png.bands(image, rows)
    else:
        image.load()  # This may turn a TIFF, and so change its size.
        tops = range(0, image.height, rows)
        bands = (image.crop((0, top, image.width, min(top + rows, image.height))) for top in tops)
    small = Image.new("RGB", (-(-image.width // factor), -(-image.height // factor)))
    for number, band in enumerate(bands):
        small.paste(_as_rgb(band).reduce(factor), (0, number * rows // factor))
    return small


def _upright(pixels: "Image", image: "Image") -> "Image":
    """`pixels`, turned as the EXIF of `image` says, unless that is damaged."""
    from PIL import ExifTags, Image, ImageOps

    with suppress(Exception):
        if (turn := Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)) != 1:
            pixels.info = {}
            pixels.getexif()[ExifTags.Base.Orientation] = turn
            ImageOps.exif_transpose(pixels, in_place=True)
    return pixels


def _as_rgb(image: "Image") -> "Image":
    from PIL import Image

    if image.mode.startswith("I;16"):  # Converting would clip it to white.
        image = image.convert("I").point(lambda value: value / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")

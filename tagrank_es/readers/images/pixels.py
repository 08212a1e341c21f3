"""Image files: opening them safely, and their pixels."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING

from tagrank_es.errors import RecordError, needs_extra
from tagrank_es.photo import Photo

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

# Pillow knows dozens more, some through outside programs. A file's ending must not reach those.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "HEIF")


def image_path(photo: Photo) -> Path | None:
    """The file that the photo was read from. A record's `url` never counts, whatever it says."""
    return Path(photo.file) if photo.file else None


def open_image(file: Path | IO[bytes], at_least: int) -> "Image":
    """Upright RGB pixels. A JPEG is decoded smaller, as long as both sides keep `at_least` pixels."""
    with opened(file) as image:
        from PIL import ImageOps  # Only now is the extra known to be there.

        image.draft("RGB", (at_least, at_least))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        return _as_rgb(image)


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator["ImageFile"]:
    """The image, not yet decoded. Whatever is wrong with it, now or in the block, is a `RecordError`."""
    _prepare_pillow()
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(file, formats=_FORMATS) as image:
            yield image
    except UnidentifiedImageError:
        raise RecordError("not a readable JPEG, PNG, WebP, TIFF or HEIC image") from None
    except Image.DecompressionBombError:
        limit = 2 * (Image.MAX_IMAGE_PIXELS or 0)
        raise RecordError(f"the image is larger than the limit of {limit:,} pixels") from None
    except RecordError:
        raise
    except Exception as error:  # Decoders meet damage with errors of every type.
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise RecordError(f"the image cannot be read: {cause}") from error


@cache
def _prepare_pillow() -> None:
    with needs_extra("images"):
        from pillow_heif import register_heif_opener
    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    # Its warnings, of large images and odd EXIF, name no file and ask nothing of the user.
    warnings.filterwarnings("ignore", module=r"PIL\.")


def _as_rgb(image: "Image") -> "Image":
    from PIL import Image

    if image.mode.startswith("I;16"):  # Converting would clip it to white.
        image = image.convert("I").point(lambda value: value / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")

"""Image files, alone or in folders, with their side-cars. They are only ever read."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Rejection
from tagrank_es.readers.images.metadata import Metadata, combined
from tagrank_es.readers.images.pixels import opened
from tagrank_es.records import parse_record

IMAGE_ENDINGS = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".heic", ".heif", ".hif")
MAX_SIDE_CAR_BYTES = 16_000_000
_THUMBNAIL_FOLDERS = ("@eaDir", "__MACOSX")  # Of Synology's NAS, and of a Mac's zip files.


class ImageReader:
    """One for all the sources of a run, so that no two images get the same id."""

    def __init__(self, skipped: Counter[str]) -> None:
        self._skipped = skipped
        self._files: dict[str, str] = {}  # By id.

    def read(self, source: Path) -> Iterator[Photo | Rejection]:
        if source.is_dir():
            found = self._folder(source, source)
            if (first := next(found, None)) is None:
                raise InputError("the folder holds no JPEG, PNG, WebP, TIFF or HEIC image")
            yield from chain([first], found)
        else:
            source.stat()  # A missing file is an error, as it is for every other format.
            yield self._photo(source, source.name)

    def _folder(self, folder: Path, root: Path) -> Iterator[Photo | Rejection]:
        with os.scandir(folder) as listing:
            children = sorted(listing, key=lambda child: child.name)
        for child in children:
            path, name = folder / child.name, child.name.lower()
            if name.startswith(".") or name.endswith(".xmp") or child.name in _THUMBNAIL_FOLDERS:
                continue
            if child.is_dir(follow_symlinks=False):
                try:
                    yield from self._folder(path, root)
                except OSError as error:
                    yield Rejection(str(path), None, error.strerror or str(error))
            elif name.endswith(IMAGE_ENDINGS):
                yield self._photo(path, path.relative_to(root).as_posix())
            else:
                self._skipped["linked folders skipped" if child.is_dir() else "other files skipped"] += 1

    def _photo(self, path: Path, name: str) -> Photo | Rejection:
        file = os.path.realpath(path)
        if self._files.setdefault(name, file) != file:  # Another source has an image of this name.
            name = path.as_posix()
        try:
            fields = combined(_metadata(path))
            photo = parse_record(fields | {"id": _spelled(name), "url": Path(file).as_uri()})
        except RecordError as error:
            return Rejection(_spelled(str(path)), None, str(error))
        photo.file = file
        return photo


def _metadata(path: Path) -> list[Metadata]:
    """Side-cars come first: they hold the edits."""
    from tagrank_es.readers.images.embedded import read_embedded  # Needs the extra.

    if not os.path.isfile(path):  # noqa: PTH113 (Path's own test can raise.) A pipe would block for ever.
        raise RecordError("not a regular file")
    with opened(path) as image:
        embedded = read_embedded(image)
    names = (base + ending for base in (path.name, path.stem) for ending in (".xmp", ".XMP"))
    side_cars = filter(os.path.isfile, map(path.with_name, names))
    return [*map(_side_car, side_cars), *embedded]


def _side_car(path: Path) -> Metadata:
    from tagrank_es.readers.images.xmp import read_xmp

    try:
        size = path.stat().st_size
        if size > MAX_SIDE_CAR_BYTES:
            raise RecordError(f"larger than the limit of {MAX_SIDE_CAR_BYTES:,} bytes")
        return read_xmp(path.read_bytes()) if size else Metadata()
    except (OSError, RecordError) as error:
        raise RecordError(f"{_spelled(path.name)}: {getattr(error, 'strerror', error)}") from None


def _spelled(name: str) -> str:
    """A file name as text, even if its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")

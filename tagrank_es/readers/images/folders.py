"""Image files, alone or in folders, with their side-cars. They are only ever read."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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
    """One for all the sources of a run, so that each file is read once and no two get the same id."""

    def __init__(self, sources: list[Path], skipped: Counter[str]) -> None:
        self._skipped = skipped
        self._ids = _distinct_ids(sources) if len(sources) > 1 else None

    def read(self, source: Path) -> Iterator[Photo | Rejection]:
        source.stat()  # A missing file is an error, as it is for every other format.
        empty = True
        for found in _files(source, self._skipped):
            empty = False
            if isinstance(found, Rejection):
                yield found
            elif name := found.name if self._ids is None else self._ids.pop(found.place, None):
                yield self._photo(found.path, name)
        if empty:
            raise InputError("the folder holds no JPEG, PNG, WebP, TIFF or HEIC image")

    def _photo(self, path: Path, name: str) -> Photo | Rejection:
        file = os.path.realpath(path)
        try:
            fields = combined(_metadata(path))
            photo = parse_record(fields | {"id": _spelled(name), "url": Path(file).as_uri()})
        except RecordError as error:
            return Rejection(_spelled(str(path)), None, str(error))
        photo.file = file
        return photo


class _File(NamedTuple):
    path: Path  # As the user would write it.
    name: str  # Within its source.
    place: str  # The same however its folder was named.


def _files(source: Path, skipped: Counter[str]) -> Iterator[_File | Rejection]:
    if source.is_dir():
        return _walk(source, "", os.path.realpath(source), skipped)
    return iter([_File(source, source.name, os.path.join(os.path.realpath(source.parent), source.name))])  # noqa: PTH118


def _walk(folder: Path, prefix: str, place: str, skipped: Counter[str]) -> Iterator[_File | Rejection]:
    with os.scandir(folder) as listing:
        children = sorted(listing, key=lambda child: child.name)
    for child in children:
        name = child.name.lower()
        if name.startswith(".") or name.endswith(".xmp") or child.name in _THUMBNAIL_FOLDERS:
            continue
        file = _File(folder / child.name, prefix + child.name, os.path.join(place, child.name))  # noqa: PTH118
        if child.is_dir(follow_symlinks=False):
            try:
                yield from _walk(file.path, file.name + "/", file.place, skipped)
            except OSError as error:
                yield Rejection(str(file.path), None, error.strerror or str(error))
        elif name.endswith(IMAGE_ENDINGS):
            yield file
        else:
            skipped["linked folders skipped" if child.is_dir() else "other files skipped"] += 1


def _distinct_ids(sources: list[Path]) -> dict[str, str]:
    """Each file's id, by its place: its path within the outermost source that holds it.

    Files that would share an id each get as many of the folders above them as tell them apart.
    """
    ids: dict[str, str] = {}
    for source in sources:
        with suppress(OSError):  # Reading the source reports it.
            for file in _files(source, Counter()):
                if isinstance(file, _File):
                    ids[file.place] = max(file.name, ids.get(file.place, ""), key=len)
    while True:
        sharing: dict[str, list[str]] = {}
        for place, name in ids.items():
            sharing.setdefault(name, []).append(place)
        clashes = [places for places in sharing.values() if len(places) > 1]
        if not clashes:
            return ids
        for places in clashes:
            for place in places:  # One more folder each time, until they differ.
                ids[place] = "/".join(Path(place).parts[-ids[place].count("/") - 2 :])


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

"""Finding the photos in folders, and giving each file an id of its own."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tagrank_es.errors import InputError
from tagrank_es.readers.images.pixels import DECODED_ENDINGS, RAW_ENDINGS, is_raw
from tagrank_es.readers.images.side_cars import takeout_names
from tagrank_es.readers.rejections import Rejection
from tagrank_es.records import MAX_RECORD_BYTES

IMAGE_ENDINGS = DECODED_ENDINGS + RAW_ENDINGS

_THUMBNAIL_FOLDERS = ("@eaDir", "__MACOSX")  # Of Synology's NAS, and of a Mac's zip files.
_FLICKR_RECORD = re.compile(r"photo_\d+\.json")


class Found(NamedTuple):
    """An image file, or the file of a record in Flickr's export."""

    path: Path  # As the user would write it.
    name: str  # Its path within the source.
    place: str  # Its whole path, which is the same however its folder was named.

    @property
    def is_image(self) -> bool:
        return not self.name.endswith(".json")


def find_files(source: Path, skipped: Counter[str]) -> Iterator[Found | Rejection]:
    """The files to read in a folder, in the order of their names, or else the one file that `source` is."""
    if not source.is_dir():
        source.stat()  # A missing file is an error, as it is for every other format.
        yield Found(source, source.name, str(source.parent.resolve() / source.name))
        return
    found = _walk(source, "", os.path.realpath(source).rstrip(os.sep), skipped)
    if (first := next(found, None)) is None:
        raise InputError(
            "the folder holds no JPEG, PNG, WebP, TIFF, HEIC or AVIF image, "
            "no RAW file with a side-car, and no export from Flickr"
        )
    yield first
    yield from found


def is_read_from(folder: Path, file: Path) -> bool:
    """Whether reading `folder` takes data from `file`: an image, a side-car, or a record of Flickr's."""
    place, name = file.parent.resolve(), file.name
    if not place.is_relative_to(folder.resolve()):
        return False
    if name.lower().endswith((*IMAGE_ENDINGS, ".xmp")) or _is_flickr_record(file):
        return True
    return name.endswith(".json") and name in _takeout_files(child.name for child in place.iterdir())


def _walk(folder: Path, prefix: str, place: str, skipped: Counter[str]) -> Iterator[Found | Rejection]:
    with os.scandir(folder) as listing:
        children = {child.name: child for child in listing if not child.name.startswith(".")}
    takeout = _takeout_files(children) if any(name.endswith(".json") for name in children) else set()
    unread_raw = _unread_raw_files(children)
    for name, child in sorted(children.items()):
        if name.lower().endswith(".xmp") or name in _THUMBNAIL_FOLDERS or name in takeout:
            continue
        file = Found(folder / name, prefix + name, place + os.sep + name)
        if child.is_dir(follow_symlinks=False):
            try:
                yield from _walk(file.path, file.name + "/", file.place, skipped)
            except OSError as error:
                yield Rejection(str(file.path), None, error.strerror or str(error))
        elif name in unread_raw:
            skipped["RAW files without a side-car of their own skipped"] += 1
        elif name.lower().endswith(IMAGE_ENDINGS) or _is_flickr_record(file.path):
            yield file
        else:
            skipped["linked folders skipped" if child.is_dir() else "other files skipped"] += 1


def _is_flickr_record(path: Path) -> bool:
    """Other programs use the same names."""
    if not _FLICKR_RECORD.fullmatch(path.name) or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return b'"photopage"' in file.read(MAX_RECORD_BYTES)
    except OSError:
        return True  # Reading it will name the cause.


def _takeout_files(names: Iterable[str]) -> set[str]:
    return {file for name in names if name.lower().endswith(IMAGE_ENDINGS) for file in takeout_names(name)}


def _unread_raw_files(names: Iterable[str]) -> set[str]:
    """Those with nothing to read, and those whose `a.xmp` a JPEG shares, which would be one photo twice."""
    raw_files = list(filter(is_raw, names))
    lowered = {name.lower() for name in names} if raw_files else set()

    def is_read(name: str) -> bool:
        stem = name.rpartition(".")[0]
        has_twin = any(stem + ending in lowered for ending in DECODED_ENDINGS)
        return name + ".xmp" in lowered or (
            not has_twin and (stem + ".xmp" in lowered or name.endswith(".dng"))
        )

    return {name for name in raw_files if not is_read(name.lower())}


def distinct_images(found: Iterable[Found]) -> dict[str, Found]:
    """The images of several sources by their places, each once, with its id as its name.

    The id is the path within the outermost source that holds the file. Files that would share an id each get
    as many of the folders above them as tell them apart, so the order of the sources does not matter.
    """
    files: dict[str, Found] = {}
    for file in found:
        if file.is_image and len(file.name) >= len(files.get(file.place, file).name):
            files[file.place] = file
    while True:
        uses = Counter(file.name for file in files.values())
        if len(uses) == len(files):
            return files
        for place, file in files.items():
            if uses[file.name] > 1:
                levels = file.name.count("/") + 2
                files[place] = file._replace(name="/".join(place.split(os.sep)[-levels:]))  # noqa: PTH206

"""The images that records name: under the folder that the user allows, or on the hosts that they list."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Entry, entry
from tagrank_es.readers.images.folders import IMAGE_ENDINGS
from tagrank_es.readers.index_url import is_url
from tagrank_es.readers.options import ReadOptions
from tagrank_es.runtime.parallel import map_ahead

_DOWNLOADS_AT_ONCE = 8


def image_name(photo: Photo, options: ReadOptions) -> str | None:
    """What the record calls its file: its `image`, or else its id, if that is the name of an image."""
    if options.fields.get("image") == "":
        return None
    return photo.image or (photo.id if photo.id.lower().endswith(IMAGE_ENDINGS) else None)


class NamedImages:
    """Sets `Photo.file` for the records whose image the options allow. One that fails is rejected."""

    def __init__(self, options: ReadOptions, skipped: Counter[str]) -> None:
        self._options, self._skipped = options, skipped
        self._folder = Path(os.path.realpath(options.images)) if options.images else None
        self._fetcher = None
        if options.fetch:
            from tagrank_es.readers.images.fetch import Fetcher

            self._fetcher = Fetcher(options.fetch, _DOWNLOADS_AT_ONCE)

    def attach(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        """The entries in their order."""
        if self._fetcher:
            return self._counted(map_ahead(self._attached, entries, _DOWNLOADS_AT_ONCE))
        return self._counted(map(self._attached, entries)) if self._folder else entries

    def _counted(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        for line, found in entries:
            if isinstance(found, Photo) and not found.file:
                self._skipped["with no image under --images or on a host of --fetch"] += 1
            yield line, found

    def _attached(self, given: Entry) -> Entry:
        line, found = given
        return entry(line, self._with_file, found) if isinstance(found, Photo) and not found.file else given

    def _with_file(self, photo: Photo) -> Photo:
        name = image_name(photo, self._options)
        if name and self._folder and not is_url(name):
            path = self._folder / name.replace("\\", "/")
            file = _confined(path, self._folder, name)
            is_link = path.is_symlink() and path.parent.resolve().is_relative_to(self._folder)
            return replace(photo, file=str(file), link=str(path) if is_link else None)
        if self._fetcher and (url := next(filter(self._fetcher.allows, (name or "", photo.url or "")), None)):
            return replace(photo, file=str(self._fetcher.fetch(url)))
        return photo


def _confined(path: Path, folder: Path, name: str) -> Path:
    """The file that `path` leads to, through any `..` and links, if that lies in the folder."""
    try:
        file = Path(os.path.realpath(path))
        if not file.is_relative_to(folder):
            cause = "leads out of the folder of --images"
        elif file.is_file():
            return file
        else:
            cause = f"is not a file in {folder}"
    except (OSError, ValueError) as error:
        cause = f"cannot be opened: {getattr(error, 'strerror', error)}"
    raise RecordError(f"the image {name[:200]!r} {cause}")

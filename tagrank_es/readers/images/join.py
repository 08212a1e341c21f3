"""Joining records to the image files of the same names, where a run has both."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo, tag_key
from tagrank_es.readers.images.folders import Found
from tagrank_es.records import MAX_TAGS, distinct_tags

# Flickr's export calls an original TITLE_ID_o.jpg or, if it has no title, ID_SECRET_o.jpg.
_FLICKR_ORIGINAL = re.compile(r"(\d+)_[0-9a-f]{10}_o\.\w+|.*_(\d+)_o\.\w+")
_FILLED = ("owner", "title", "description", "location", "taken", "url")


class ImagesByName:
    """The image files of a run, to be found by what records call them."""

    def __init__(self, files: Iterable[Found]) -> None:
        self._by_id = {file.name: file for file in files}
        self._by_last_part: dict[str, list[Found]] = {}
        self._by_flickr_id: dict[str, Found] = {}
        for file in self._by_id.values():
            self._by_last_part.setdefault(tag_key(file.path.name), []).append(file)
            if original := _FLICKR_ORIGINAL.fullmatch(file.path.name):
                self._by_flickr_id[original[1] or original[2]] = file

    def find(self, name: str | None, photo_id: str) -> Found | None:
        """The file whose id is `name`, or else the one whose path ends in it, in any letter case."""
        if not name:
            return self._by_flickr_id.get(photo_id)
        name = re.sub(r"^(\.\.?/)+", "", name.replace("\\", "/"))
        if name in self._by_id:
            return self._by_id[name]
        ending = tag_key("/" + name.lstrip("/"))
        alike = self._by_last_part.get(ending.rpartition("/")[2], [])
        files = [file for file in alike if any(tag_key(path).endswith(ending) for path in _paths(file))]
        if len(files) > 1:
            raise RecordError(
                f"{name!r} could be {files[0].name!r} or {files[1].name!r}; give its folder too"
            )
        return files[0] if files else None


def _paths(file: Found) -> tuple[str, str]:
    """With the links in its folder's path followed, and as the user named it."""
    return file.place.replace("\\", "/"), file.path.absolute().as_posix()


def joined(record: Photo, image: Photo) -> Photo:
    """The record, with the file's further keywords after its own, and the file's values where it has none."""
    tags = distinct_tags(record.tags + image.tags)
    if len(tags) > MAX_TAGS:
        raise RecordError(f"the record and its image have more than the limit of {MAX_TAGS:,} tags")
    filled = {field: getattr(record, field) or getattr(image, field) for field in _FILLED}
    private = record.private or image.private
    return replace(record, tags=tags, private=private, file=image.file, link=image.link, **filled)

"""One image file with its side-cars, as a photo. The files are only ever read."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo, tag_key
from tagrank_es.readers.images.keywords import originals, separated
from tagrank_es.readers.images.metadata import Metadata
from tagrank_es.readers.images.pixels import is_raw
from tagrank_es.readers.images.side_cars import read_side_cars, spelled
from tagrank_es.records import parse_record


def read_image(path: Path, name: str = "", on_damage: Callable[[str], None] = lambda block: None) -> Photo:
    """The photo in an image file and its side-cars. No pixel is decoded.

    Args:
        path: The file. One that cannot be read raises `RecordError`.
        name: The photo's id. By default it is the file's name.
        on_damage: Takes the name of a block of metadata that was left out as damaged.
    """
    from tagrank_es.readers.images.embedded import read_embedded, read_raw  # Needs the extra.

    if not os.path.isfile(path):  # noqa: PTH113 (Path's own test can raise.) A pipe would block for ever.
        raise RecordError("not a regular file")
    embedded = read_raw(path) if is_raw(path.name) else read_embedded(path, on_damage)
    blocks = read_side_cars(path) + embedded  # Side-cars come first: they hold the edits.
    if not blocks:
        raise RecordError("a RAW file is read by its XMP side-car, and this one has none")
    file = os.path.realpath(path)
    photo = parse_record(_combined(blocks) | {"id": spelled(name or path.name), "url": Path(file).as_uri()})
    photo.file, photo.link = file, str(path.absolute()) if path.is_symlink() else None
    return photo


def _combined(blocks: Sequence[Metadata]) -> dict[str, Any]:
    """A record's fields: the keywords of all blocks, and all else from the first block that has it."""

    def first(*fields: str) -> Any:
        return next((value for field in fields for block in blocks if (value := getattr(block, field))), None)

    return {
        "tags": _keywords(blocks),
        "owner": first("owner"),
        "title": first("title", "headline"),
        "description": first("description"),
        "location": first("location"),
        "taken": first("taken", "created"),
        "private": first("private"),
    }


def _keywords(blocks: Sequence[Metadata]) -> list[str]:
    keywords: list[str] = []
    hidden: list[str] = []
    for block in blocks:
        if block.tags:
            found = separated(block.tags)
            if block.is_iptc:  # A joined copy may be cut short, and a copy of a list may be split.
                new = originals(block.tags, keywords + hidden)
                found = originals(found if new == block.tags else separated(new), keywords + hidden)
            keys = set(map(tag_key, hidden))
            keywords += [keyword for keyword in found if tag_key(keyword) not in keys] if keys else found
        hidden += block.hidden
    return list(dict.fromkeys(keywords))

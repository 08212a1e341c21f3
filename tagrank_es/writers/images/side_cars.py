"""XMP side-cars: which file is an image's own, and the keywords in it."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from tagrank_es.photo import tag_key
from tagrank_es.readers.images.folders import IMAGE_ENDINGS
from tagrank_es.readers.images.pixels import is_raw
from tagrank_es.readers.images.side_cars import side_cars
from tagrank_es.readers.images.xmp import HIERARCHIES, REMOVED
from tagrank_es.writers.images.edit import Edit
from tagrank_es.writers.images.xmp import read_list, with_list

SUBJECT = "{http://purl.org/dc/elements/1.1/}subject"


class SideCars:
    """Chooses the side-cars of one run, so that no two photos write to the same one."""

    def __init__(self) -> None:
        self._images_in = lru_cache(64)(_images_by_stem)
        self._taken: dict[Path, Path] = {}  # The image that each a.xmp is written for.

    def of(self, image: Path) -> tuple[Path, bytes]:
        """The side-car to write for `image`, and the XMP to start from.

        Photos that share a.xmp can rank differently, so each gets a copy under its full name, which readers
        prefer. But Adobe's programs know only a.xmp, so a RAW file keeps it.
        """
        full, short = image.with_name(f"{image.name}.xmp"), image.with_suffix(".xmp")
        others = [file for file in self._images_in(image.parent)[image.stem] if file != image]
        if not (found := side_cars(image)):
            return short if is_raw(image.name) and not others else full, b""
        side_car = found[0]
        shared = _is_short(side_car, image) and (
            any(_is_rival(other, image) for other in others)
            or self._taken.setdefault(side_car, image) != image
        )
        return full if shared else side_car, side_car.read_bytes()


def _is_short(side_car: Path, image: Path) -> bool:
    return side_car.stem != image.name


def _is_rival(other: Path, image: Path) -> bool:
    """A RAW file that has only a.xmp is the same photo as the JPEG beside it, and is read as that JPEG."""
    if is_raw(image.name):
        return is_raw(other.name)
    return not is_raw(other.name) or not all(_is_short(side_car, other) for side_car in side_cars(other))


def edit_side_car(packet: bytes, edit: Edit) -> bytes:
    """The XMP `packet`, which may be empty, after `edit`."""
    packet = with_list(packet, SUBJECT, "dc", edit.flat(read_list(packet, SUBJECT)))
    for name, mark in HIERARCHIES.items():
        packet = with_list(packet, name, "", edit.paths(read_list(packet, name), mark))
    # The image itself may still hold a removed keyword. This list tells tagrank not to read it from there.
    return with_list(packet, REMOVED, "tagrank", with_removals(packet, edit).removed)


def with_removals(packet: bytes, edit: Edit) -> Edit:
    """`edit`, with the keywords that an earlier run removed through the side-car `packet`."""
    removed = {tag_key(keyword): keyword for keyword in read_list(packet, REMOVED) + edit.removed}
    kept = set(map(tag_key, edit.keywords))
    return Edit(edit.keywords, [keyword for key, keyword in removed.items() if key not in kept])


def has_keywords(packet: bytes) -> bool:
    """Whether the XMP `packet` says anything of keywords, and so would overrule the image's own order."""
    return any(read_list(packet, name) for name in (SUBJECT, REMOVED, *HIERARCHIES))


def _images_by_stem(folder: Path) -> dict[str, list[Path]]:
    images = defaultdict(list)
    for path in folder.iterdir():
        if path.name.lower().endswith(IMAGE_ENDINGS):
            images[path.stem].append(path)
    return images

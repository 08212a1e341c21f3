"""Ranked keywords back in image files, or in their XMP side-cars."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.images.folders import IMAGE_ENDINGS
from tagrank_es.readers.images.pixels import is_raw
from tagrank_es.readers.rejections import OnReject, Rejection, refuse
from tagrank_es.records import distinct_tags
from tagrank_es.results import RankedPhoto
from tagrank_es.runtime.files import replacing
from tagrank_es.writers.changes import Change
from tagrank_es.writers.images.edit import Edit
from tagrank_es.writers.images.embedded import edit_image
from tagrank_es.writers.images.exiftool import ExifTool, running
from tagrank_es.writers.images.side_cars import SideCars, edit_side_car, has_keywords, with_removals


def write_images(
    photos: Iterable[Photo],
    ranked: Iterable[RankedPhoto],
    *,
    in_place: bool = False,
    added_tags: bool = False,
    dry_run: bool = False,
    on_reject: OnReject = refuse,
) -> list[Change]:
    """Put each image's keywords, in ranked order, in its XMP side-car. Return a `Change` for each file.

    A ranking's `removed` tags are taken out, and its suggested tags are added. Each file is replaced whole
    or not at all, and one that would stay the same is not touched.

    Args:
        photos: The photos as they were read. Those that have no image file are passed over.
        ranked: Their rankings.
        in_place: Whether to write into the images themselves, which needs the program exiftool.
            RAW files are never changed, and get side-cars all the same.
        added_tags: Whether the visual tags that some methods add are written too.
        dry_run: Whether to write nothing, and only return the changes.
        on_reject: Takes each image that cannot be written, and the others go on. By default it raises.

    >>> import tempfile
    >>> from tagrank_es.results import RankedTag
    >>> tags = [RankedTag("heron", 0.93, "user", "subject"), RankedTag("nikon", 0.04, "user", "gear")]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     photo = Photo(id="a.jpg", tags=["nikon", "heron"], file=f"{folder}/a.jpg")
    ...     (change,) = write_images([photo], [RankedPhoto("a.jpg", tags)])
    >>> change.file.name, change.after
    ('a.jpg.xmp', ['heron', 'nikon'])
    """
    # A download from --fetch lies in the cache with no ending, and is not the user's file.
    images = {photo.id: photo for photo in photos if _path(photo).name.lower().endswith(IMAGE_ENDINGS)}
    if not images:
        raise InputError("no photo comes from an image file, so there is nothing to write keywords to")
    with running() if in_place else nullcontext() as exiftool:
        writer = _Writer(exiftool, dry_run)
        for ranking in ranked:
            if (photo := images.get(ranking.id)) is None:
                continue
            keywords = [tag.tag.strip() for tag in ranking.tags if added_tags or tag.source != "visual"]
            removed = [tag.tag.strip() for tag in ranking.removed]
            try:
                if keywords or removed:
                    writer.write(_path(photo), photo, Edit(keywords, removed))
            except (RecordError, OSError) as error:
                cause = getattr(error, "strerror", None) or error
                on_reject(Rejection(str(_path(photo)), None, f"not written: {cause}"))
    return writer.changes


class _Writer:
    def __init__(self, exiftool: ExifTool | None, dry_run: bool) -> None:
        self._exiftool, self._dry_run, self._side_cars = exiftool, dry_run, SideCars()
        self._written: set[Path] = set()  # Links can lead to one file from several photos.
        self.changes: list[Change] = []

    def write(self, image: Path, photo: Photo, edit: Edit) -> None:
        """Both drafts are made before either file is replaced, so a refusal leaves the two in step."""
        side_car, packet = self._side_cars.of(image)
        versions = {file: _version(file) for file in (image, side_car)}
        exiftool = None if is_raw(image.name) else self._exiftool
        drafts: list[tuple[Change, bytes]] = []
        if exiftool and (content := edit_image(exiftool, image, whole := with_removals(packet, edit))):
            before = distinct_tags(photo.tags + whole.removed)
            drafts.append((Change(image, photo.id, before, edit.keywords), content))
        if (not exiftool or has_keywords(packet)) and (xmp := edit_side_car(packet, edit)) != packet:
            drafts.append((Change(side_car, photo.id, photo.tags, edit.keywords), xmp))
        for change, _ in drafts:
            _check_writable(change.file, versions[change.file])
        for change, content in drafts:
            if (target := change.file.resolve()) not in self._written:
                if not self._dry_run:
                    with replacing(change.file) as stream:
                        stream.write(content)
                self._written.add(target)
                self.changes.append(change)


def _path(photo: Photo) -> Path:
    return Path(photo.link or photo.file or "")


def _version(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_mtime_ns, file.stat().st_size) if file.is_file() else None


def _check_writable(file: Path, version: tuple[int, int] | None) -> None:
    """Replacing a file needs no right to the file itself, so its owner's protection is checked here."""
    if _version(file) != version:
        raise RecordError(f"another program has just changed {file.name}")
    if version is None and os.path.lexists(file):
        raise RecordError(f"{file.name} is not a regular file")
    if version and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
        raise RecordError(f"{file.name} is read-only")
    if not os.access(file.resolve().parent, os.W_OK):
        raise RecordError("its folder is read-only")

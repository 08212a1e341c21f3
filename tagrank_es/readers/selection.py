"""The photos on which the paper experiments."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tagrank_es.photo import Photo

MIN_TAGS = 5


def paper_selection(photos: Iterable[Photo], skipped: Counter[str]) -> Iterator[Photo]:
    """Each owner's first photo that has enough tags, a description, a location and visual concepts."""
    owners: set[str] = set()
    for photo in photos:
        if lack := _lack(photo):
            skipped[f"left out for {lack}"] += 1
        elif photo.owner in owners:
            skipped["left out as an owner's further photos"] += 1
        else:
            if photo.owner:
                owners.add(photo.owner)
            yield photo


def _lack(photo: Photo) -> str | None:
    if len(photo.tags) < MIN_TAGS:
        return f"under {MIN_TAGS} tags"
    if not photo.description.strip():
        return "no description"
    if not photo.location:
        return "no location"
    return None if photo.concepts.get("visual") else "no autotags"

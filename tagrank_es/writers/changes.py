"""What writing back may do to a photo's keywords, and what it did."""

from pathlib import Path
from typing import NamedTuple

from tagrank_es.photo import tag_key
from tagrank_es.results import RankedPhoto
from tagrank_es.settings import Settings


class Change(NamedTuple):
    """A `file` that is written for the photo `id`, with the photo's keywords `before` and `after`.

    >>> change = Change(Path("a.jpg.xmp"), "a.jpg", ["nikon", "lake", "heron"], ["heron", "lake", "bird"])
    >>> change.added, change.removed
    (['bird'], ['nikon'])
    """

    file: Path
    id: str
    before: list[str]
    after: list[str]

    @property
    def added(self) -> list[str]:
        """The keywords that the list gains."""
        return _lacking(self.after, self.before)

    @property
    def removed(self) -> list[str]:
        """The keywords that it loses."""
        return _lacking(self.before, self.after)


def without_corrections(photo: RankedPhoto, settings: Settings) -> RankedPhoto:
    """The ranking of `photo`, with no tag added or removed but by `settings`. A rejected tag comes last.

    >>> from tagrank_es.results import RankedTag
    >>> photo = RankedPhoto("1", [RankedTag("bird", 1, "confirmed")], [RankedTag("cat", 0, "user")])
    >>> [tag.tag for tag in without_corrections(photo, Settings()).tags]
    ['cat']
    """
    removed = [
        tag for tag in photo.removed if settings.min_score is not None or tag.kind in settings.drop_kinds
    ]
    kept = [tag for tag in photo.tags + photo.removed if tag.source != "confirmed" and tag not in removed]
    return RankedPhoto(photo.id, kept, removed)


def _lacking(keywords: list[str], others: list[str]) -> list[str]:
    known = set(map(tag_key, others))
    return [keyword for keyword in keywords if tag_key(keyword) not in known]

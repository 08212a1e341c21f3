"""What writing back did to one list of keywords."""

from pathlib import Path
from typing import NamedTuple

from tagrank_es.photo import tag_key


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


def _lacking(keywords: list[str], others: list[str]) -> list[str]:
    known = set(map(tag_key, others))
    return [keyword for keyword in keywords if tag_key(keyword) not in known]

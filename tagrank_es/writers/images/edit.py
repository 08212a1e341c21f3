"""What a ranking asks of the lists of keywords that a file already has."""

import re
from dataclasses import dataclass
from functools import cached_property

from tagrank_es.errors import RecordError
from tagrank_es.photo import tag_key
from tagrank_es.readers.images.keywords import originals

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Edit:
    """One photo's `keywords`, best first, and those that are to be `removed`."""

    keywords: list[str]
    removed: list[str]

    def __post_init__(self) -> None:
        for keyword in filter(_NOT_IN_XML.search, self.keywords + self.removed):
            raise RecordError(f"XMP cannot hold the control character in the keyword {keyword!r}")

    def flat(self, entries: list[str]) -> list[str]:
        """The new list in place of `entries`. Those that were not ranked stay, and come last.

        >>> Edit(["heron", "lake"], ["nikon"]).flat(["nikon", "darktable|exported", "lake", "heron"])
        ['heron', 'lake', 'darktable|exported']
        """
        ranked = self._kept | self._gone
        unranked = [entry for entry in entries if tag_key(entry) not in ranked]
        return self.keywords + originals(unranked, self.keywords + self.removed)

    def paths(self, entries: list[str], mark: str) -> list[str]:
        """A hierarchy's `entries`, with `mark` between their levels, in their own order.

        A path to a removed keyword is cut back to the last level that is still a keyword, if there is one.

        >>> Edit(["UK"], ["Leeds", "Nikon"]).paths(["Places|UK|Leeds", "Gear|Nikon", "Jobs|Done"], "|")
        ['Places|UK', 'Jobs|Done']
        """
        paths: list[str] = []
        for path in entries:
            levels = path.split(mark)
            ends = {
                tag_key(mark.join(levels[-depth:])) for depth in (1, 2, 3)
            }  # AC/DC looks like two levels.
            if ends.isdisjoint(self._gone) or ends & self._kept:
                paths.append(path)
                continue
            while levels and tag_key(levels[-1]) not in self._kept:
                levels.pop()
            if levels and mark.join(levels) not in entries + paths:
                paths.append(mark.join(levels))
        return paths

    @cached_property
    def _kept(self) -> set[str]:
        return set(map(tag_key, self.keywords))

    @cached_property
    def _gone(self) -> set[str]:
        return set(map(tag_key, self.removed))

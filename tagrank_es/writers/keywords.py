"""A table of ids and keywords, best first, as stock agencies and spreadsheets take them."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING, NamedTuple

from tagrank_es.results import RankedPhoto
from tagrank_es.runtime.spreadsheets import formula_safe

if TYPE_CHECKING:
    from tagrank_es.settings import Settings

SUGGESTED, DOUBTFUL = "suggested_keywords", "doubtful_keywords"


class KeywordColumns(NamedTuple):
    """Which of a ranked photo's tags go in which column of a table."""

    added_tags: bool  # Whether visual and suggested tags count as keywords.
    further: tuple[str, ...]  # The columns that follow the keywords.

    @classmethod
    def of(cls, settings: "Settings | None", added_tags: bool) -> "KeywordColumns":
        """The columns depend on the `settings` alone, so that a script always finds the same ones."""
        if settings is None:
            return cls(added_tags, ())
        wanted = {
            SUGGESTED: settings.suggest and not added_tags,
            DOUBTFUL: settings.min_score is not None or settings.drop_kinds,
        }
        return cls(added_tags, tuple(name for name in wanted if wanted[name]))

    def cells(self, photo: RankedPhoto) -> list[list[str]]:
        """The keywords of `photo`, then its tags for each further column."""
        further = {
            SUGGESTED: [tag for tag in photo.tags if tag.source == "suggested"],
            DOUBTFUL: photo.removed,
        }
        keywords = [tag for tag in photo.tags if self.added_tags or tag.source in ("user", "confirmed")]
        return [[tag.tag for tag in tags] for tags in (keywords, *map(further.__getitem__, self.further))]


def write_keywords(
    photos: Iterable[RankedPhoto], stream: IO[bytes], delimiter: str, columns: KeywordColumns
) -> None:
    """Write a header and a row for each of `photos` to `stream`, in UTF-8."""
    table = csv.writer(codecs.getwriter("utf-8")(stream), delimiter=delimiter)
    table.writerow(["id", "keywords", *columns.further])
    for photo in photos:
        table.writerow(map(formula_safe, [photo.id, *map(joined, columns.cells(photo))]))


def joined(keywords: Iterable[str]) -> str:
    """`keywords` as one cell. One that holds what could pass for a separator is put in quotes.

    >>> joined(["heron", "Doe, Jane"])
    'heron, "Doe, Jane"'
    """
    return ", ".join(quoted(word) if re.search('[,;|"\r\n]', word) else word for word in keywords)


def quoted(text: str) -> str:
    """`text` in double quotes, as CSV writes them."""
    return '"' + text.replace('"', '""') + '"'

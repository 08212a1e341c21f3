"""What an audit found. `tagrank audit --json` prints it."""

from msgspec import Struct

from tagrank_es.evaluation.audit import report
from tagrank_es.evaluation.pages import PhotoSummary, as_text


class OwnerTag(Struct):
    """A tag, with the number of one owner's photos that have it and of the regions that those are in."""

    tag: str
    photos: int
    regions: int


class SuspectOwner(Struct):
    owner: str
    score: float  # The sum of `signals`.
    photos: int
    regions: int
    tags_per_photo: float
    ring: int | None  # Its number.
    signals: dict[str, float]
    reasons: list[str]
    tags: list[OwnerTag]  # Those behind the reasons.
    examples: list[str]  # Photos' ids.


class SuspectRing(Struct):
    ring: int
    score: float
    owners: list[str]
    tags: list[str]
    photos: int
    regions: int


class SuspectTag(Struct):
    tag: str
    id: str
    owner: str | None
    score: float
    relevance: float | None
    photos: int  # Of this owner, with this tag.
    reasons: list[str]


class Spelling(Struct):
    tag: str
    photos: int
    owners: int


class Variants(Struct):
    sense: str
    photos: int
    missed: int  # The photos that lack the commonest spelling.
    spellings: list[Spelling]


class Audit(Struct):
    """What `audit` found. Each list has the worst first.

    Attributes:
        photos: How many public photos were audited.
        owners: Those who paste or stuff tags.
        rings: Groups of owners who paste the same tags.
        tags: The uses of tags that are most likely wrong.
        spellings: Tags that mean the same.
        examples: The photos that `owners` and `tags` name, by id.
        warnings: What could not be audited, and why.
    """

    photos: int
    owners: list[SuspectOwner]
    rings: list[SuspectRing]
    tags: list[SuspectTag]
    spellings: list[Variants]
    examples: dict[str, PhotoSummary]
    warnings: list[str]

    def text(self) -> str:
        """The tables that `tagrank audit` prints."""
        return as_text(report.tables(self))

    def html(self, subject: str = "Your photos") -> str:
        """One page with the evidence and the example photos. `subject` names the collection."""
        return report.html(self, subject)

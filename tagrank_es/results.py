"""The output record, and the explanation of one."""

from typing import Literal

from msgspec import Struct

from tagrank_es.photo import Modality

Source = Literal["user", "visual", "suggested"]


class RankedTag(Struct, gc=False):
    tag: str  # As its owner typed it.
    score: float | None  # None where the method does not score the tag.
    source: Source


class RankedPhoto(Struct, gc=False, omit_defaults=True):
    id: str
    tags: list[RankedTag]  # Best first.
    removed: list[RankedTag] = []  # Those under `min_score`.


class Voter(Struct):
    id: str
    similarity: float
    tags: list[str]  # Those of the explained photo's tags that it votes for.


class Neighbours(Struct):
    """One modality's voters, nearest first."""

    modality: Modality
    weight: float | None  # None where the method has no one weight for a modality.
    voters: list[Voter]


class Tally(Struct):
    modality: str
    votes: int
    prior: float  # The votes that as many random photos would give.


class ExplainedTag(Struct):
    tag: str
    score: float | None
    source: Source
    tallies: list[Tally]
    reasons: list[str]


class Explanation(Struct):
    id: str
    method: str
    tags: list[ExplainedTag]
    modalities: list[Neighbours]

"""The output record, and the explanation of one."""

from typing import Literal

from msgspec import Struct

from tagrank_es.photo import Kind, Modality

Source = Literal["user", "visual", "suggested", "confirmed"]


class RankedTag(Struct, gc=False):
    """One tag of a ranked photo.

    Args:
        tag: As its owner typed it.
        score: Higher is more relevant. None where the method does not score the tag.
        source: `user` for the owner's tags; `visual` or `suggested` for those that the method added; and
            `confirmed` for one that a correction added.
        kind: What sort of thing the tag names.

    >>> RankedTag("bridge", 0.97, "user", "subject").score
    0.97
    """

    tag: str
    score: float | None
    source: Source
    kind: Kind = "other"


class RankedPhoto(Struct, gc=False, omit_defaults=True):
    """The output record.

    Args:
        id: The photo's id.
        tags: Its tags, best first.
        removed: Those that `min_score`, `drop_kinds` or a correction set apart.

    >>> RankedPhoto("42", [RankedTag("bridge", 0.97, "user", "subject")]).tags[0].tag
    'bridge'
    """

    id: str
    tags: list[RankedTag]
    removed: list[RankedTag] = []


class Voter(Struct):
    id: str
    similarity: float
    tags: list[str]  # Those of the explained photo's tags that it votes for.


class Neighbours(Struct):
    """One modality's voters, nearest first."""

    modality: Modality
    weight: float | None  # None where the method has no one weight for a modality.
    voters: list[Voter]


class VoteCount(Struct):
    modality: str
    votes: int
    prior: float  # The votes that as many random photos would give.


class ExplainedTag(Struct):
    tag: str
    score: float | None
    source: Source
    tallies: list[VoteCount]
    reasons: list[str]
    kind: Kind
    removed: bool  # Whether `rank` sets it apart.


class Explanation(Struct):
    """Why a photo's tags got their scores.

    Args:
        id: The photo's id.
        method: The name of the ranking method.
        tags: Best first, each with its votes and with reasons in words.
        modalities: The voters in each modality.

    >>> from tagrank_es import Ranker
    >>> Ranker([{"id": "1", "tags": ["dog"]}]).explain("1").method
    'learned'
    """

    id: str
    method: str
    tags: list[ExplainedTag]
    modalities: list[Neighbours]


class Deleted(Struct):
    """What a deletion did: how many `photos` it removed, and the `unknown` ids that no photo had.

    >>> from tagrank_es import Ranker
    >>> Ranker([{"id": "1"}]).delete(["1", "2"])
    Deleted(photos=1, unknown=['2'])
    """

    photos: int
    unknown: list[str]

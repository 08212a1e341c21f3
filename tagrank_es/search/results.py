"""What a search gives back."""

from typing import Literal

from msgspec import Struct

from tagrank_es.engines.store import Card

Order = Literal["relevance", "match"]
Evidence = Literal["tag", "inferred", "title", "description", "image"]


class Reason(Struct):
    """Why a photo matches one word or phrase of a query.

    Args:
        word: The word or phrase, in lower case.
        source: What it matched.
        tag: The owner's tag as they typed it, if `source` is "tag".
        probability: That the photo shows it.

    >>> str(Reason("dogs", "tag", "Hund", 0.93))
    "dogs: tagged 'Hund' (0.93)"
    """

    word: str
    source: Evidence
    tag: str | None
    probability: float

    def __str__(self) -> str:
        how = {
            "tag": f"tagged {self.tag!r}",
            "inferred": "inferred",
            "title": "in the title",
            "description": "in the description",
            "image": "seen by the image-text model",
        }
        return f"{self.word}: {how[self.source]} ({self.probability:.2f})"


class Match(Struct):
    """A photo that was found. In a search by tags, `score` is the sum of their relevance."""

    score: float
    photo: Card
    reasons: list[Reason] = []


class Found(Struct):
    """One page of a search's results.

    Args:
        tags: The tags, words or phrases that were searched for, as keys.
        total: How many photos were found in all.
        matches: Those on this page, best first.
        mixed: Whether the photos were ranked with more than one set of settings.
        missing: The words that find no photo at all.

    >>> from tagrank_es import Ranker
    >>> found = Ranker([{"id": "1", "tags": ["Dog"]}]).search("dog, unicorn", tagged=True)
    >>> found.total, found.missing
    (0, ['unicorn'])
    """

    tags: list[str]
    total: int
    matches: list[Match]
    mixed: bool
    missing: list[str] = []

"""The values of the `relevance` field, which docs/relevance-field.md promises to teams' own queries."""

import math

from tagrank_es.photo import tag_key
from tagrank_es.results import RankedTag
from tagrank_es.settings import Settings

UNSCORED = 0.001
LOWEST = 0.002
_HALFWAY_SCORE = 10


def relevance_of(score: float | None, is_probability: bool) -> float:
    """A score as a value above 0 and at most 1, since a sparse vector holds nothing else.

    Args:
        score: A tag's score, or None if the method gave it none.
        is_probability: Whether the method's scores are probabilities.

    >>> relevance_of(0.37, is_probability=True), round(relevance_of(10, is_probability=False), 2)
    (0.37, 0.5)
    """
    if score is None:
        return UNSCORED
    if not is_probability:
        positive = (score + math.hypot(score, 1)) / 2  # Near the score where that is large; never zero.
        score = positive / (positive + _HALFWAY_SCORE)
    return max(round(score, 6), LOWEST)


def relevances(tags: list[RankedTag], settings: Settings, added_too: bool = False) -> dict[str, float]:
    """The value of each of the owner's tags by its key, in the order given.

    Args:
        tags: One photo's ranked tags.
        settings: Those that it was ranked with.
        added_too: Whether visual and suggested tags count as well.

    >>> relevances([RankedTag("Bear", 0.9, "user"), RankedTag("fur", 0.8, "suggested")], Settings())
    {'bear': 0.9}
    """
    is_probability = settings.method == "learned"
    wanted = (tag for tag in tags if added_too or tag.source in ("user", "confirmed"))
    return {tag_key(tag.tag): relevance_of(tag.score, is_probability) for tag in wanted}

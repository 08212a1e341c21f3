"""From ranked photos to all that is stored of them."""

from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.store import StoredRanking
from tagrank_es.methods.context import QueryContext
from tagrank_es.results import RankedPhoto
from tagrank_es.search.relevance import relevances
from tagrank_es.settings import Settings

VERSION = 1  # Raise it when the same photos would be stored differently, so that `rerank` does them again.


def stored_rankings(
    context: QueryContext, ranked: list[RankedPhoto], added_tags: bool = False
) -> list[StoredRanking]:
    """What to store for each photo of a batch.

    Args:
        context: The one in which the batch was ranked.
        ranked: Its rankings, with corrections applied.
        added_tags: Whether visual and suggested tags go into `relevance` too.
    """
    return [
        StoredRanking(photo, {} if private else relevances(photo.tags, context.settings, added_tags))
        for photo, private in zip(ranked, context.batch.private.tolist(), strict=True)
    ]


def lendable(statistics: Statistics, settings: Settings) -> dict[str, list[str]]:
    """The senses that can be inferred from other photos, each with the spellings it can be stored in."""
    return {}

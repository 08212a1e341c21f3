"""Which old rankings the changes to the collection have affected most."""

from collections.abc import Callable

from tagrank_es.elastic.state.store import State
from tagrank_es.engines.statistics import Statistics
from tagrank_es.index.sync.ledger import Progress


def most_affected(
    state: State, statistics: Callable[[], Statistics], progress: Progress, most: int
) -> list[str]:
    return []

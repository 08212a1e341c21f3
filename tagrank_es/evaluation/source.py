"""The ranker behind whatever a caller holds: photos, a `Ranker` or an `Index`."""

from collections.abc import Iterator
from typing import Any, Protocol, runtime_checkable

from tagrank_es.engines.store import Card
from tagrank_es.errors import SettingsError
from tagrank_es.ranker import Ranker
from tagrank_es.readers import PhotoSource
from tagrank_es.settings import Settings


@runtime_checkable
class IndexLike(Protocol):
    """An `Index`, whose module lies in a higher layer."""

    def ranker(self) -> Ranker: ...

    def check(self) -> None: ...


Source = Ranker | IndexLike | PhotoSource


def ranker_for(source: Source, settings: Settings | None, **options: Any) -> Ranker:
    """Photos are ranked in memory, with `settings` and with the `options` of `Ranker`."""
    if not isinstance(source, Ranker | IndexLike):
        return Ranker(source, settings, **options)
    if settings or options:
        raise SettingsError("a Ranker or an Index has its own settings, so give no others with it")
    return source if isinstance(source, Ranker) else source.ranker()


def ranked_cards(ranker: Ranker, warnings: list[str]) -> Iterator[Card]:
    """Every public photo. Once they are read, a warning says if some have no ranking yet."""
    unranked = 0
    for card in ranker.store.public_cards():
        unranked += card.ranking is None
        yield card
    if unranked:
        warnings.append(f"{unranked:,} photos are not ranked yet; run 'tagrank rerank'")

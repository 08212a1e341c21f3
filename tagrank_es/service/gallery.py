"""The photos that a service shows: the voters, in an index or in memory."""

from collections.abc import Sequence
from typing import ClassVar, Literal, Protocol

from tagrank_es.index.options import Order
from tagrank_es.index.search import Card, Found


class Gallery(Protocol):
    """Thread-safe."""

    engine: ClassVar[Literal["memory", "elasticsearch"]]

    def search(self, query: str, order: Order, window: range) -> Found:
        """Among the public photos."""

    def cards(self, ids: Sequence[str]) -> list[Card]:
        """Of those that exist and are public, in the order asked for."""

    def subjects(self, limit: int) -> list[str]:
        """The tags that most often rank first. The commonest tags would be cameras and years."""

    def check(self) -> None:
        """Raises a `ClusterError` unless the photos can be reached now."""

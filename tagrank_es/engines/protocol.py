"""What a method may ask of an engine. Engines search and count; they know no formulas."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from tagrank_es.columns.arrays import Flags, Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.voters import Voters
from tagrank_es.photo import Modality
from tagrank_es.settings import Retriever

Way = Literal["vectors"] | Retriever  # By dense vectors, or by concepts with a retriever.


class Search(NamedTuple):
    modality: Modality
    way: Way
    k: int
    asking: Flags  # The photos of the batch to search for, which have what `way` compares.
    pool: int | None  # If given, only photos with a hash below it are found.


class VoterCard(NamedTuple):
    id: str
    tags: list[str]  # As keys.


@runtime_checkable
class Corpus(Protocol):
    """The photos that vote. Private ones appear in `photos` alone. Every method is thread-safe."""

    @property
    def recipe(self) -> Recipe: ...

    def statistics(self) -> Statistics:
        """The current snapshot: the same object for as long as its generation lasts."""

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        """For each search, the k nearest photos with similarity above zero, ties going to the lower hash.

        Where `Statistics.by_owner` holds, an owner is found once, with their nearest photo. Neither
        the asking photo's own owner nor a photo with its id is found.
        """

    def count_votes(self, tags: SparseRows, neighbours: Sequence[Voters], depths: Sequence[int]) -> Ints:
        """At [b, d, e], how many of the first `depths[d]` voters in `neighbours[b]` carry tag entry e."""

    def popular_tags(self, neighbours: Sequence[Voters], limit: int) -> list[SparseRows]:
        """For each voters, each photo's most voted tags, weighted by their votes. Ties go by name."""

    def describe(self, handles: Sequence[int]) -> list[VoterCard]:
        """Who these voters are."""

    def photos(self, ids: Sequence[str]) -> Batch:
        """Raises `UnknownPhotoError` unless it has them all."""

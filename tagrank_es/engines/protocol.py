"""What a method may ask of an engine. Engines find photos; they know no formulas."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from tagrank_es.columns.arrays import Flags, Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.store import PhotoStore
from tagrank_es.engines.voters import Voters
from tagrank_es.photo import Modality
from tagrank_es.settings import Retriever

Way = Literal["vectors"] | Retriever  # By dense vectors, or by concepts with a retriever.


Owners = Callable[[Batch], Ints]  # Says whose each photo is, so that each owner votes once.


def real_owners(batch: Batch) -> Ints:
    return batch.owners


def photos_as_owners(batch: Batch) -> Ints:
    return batch.hashes


class Search(NamedTuple):
    modality: Modality
    way: Way
    k: int
    asking: Flags  # The photos of the batch to search for, which have what `way` compares.
    pool: int | None  # If given, only photos with a hash below it are found.
    owners: Owners = real_owners  # An index knows just the two above.


@runtime_checkable
class Corpus(Protocol):
    """The photos that vote. Private ones appear in `photos` alone. Every method is thread-safe."""

    @property
    def recipe(self) -> Recipe: ...

    @property
    def store(self) -> PhotoStore: ...

    def statistics(self) -> Statistics:
        """The current snapshot: the same object for as long as its generation lasts."""

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        """For each search, the k nearest photos with similarity above zero, ties going to the lower hash.

        An owner is found once, with their nearest photo. Neither the asking photo's own owner nor a
        photo with its id is found.
        """

    def public_ids(self, hashes: Collection[int]) -> dict[int, str]:
        """The ids of those of these photos that are still there and public."""

    def including(self, modalities: Collection[Modality]) -> "Corpus":
        """The same photos, searchable in these modalities too."""

    def photos(self, ids: Sequence[str]) -> Batch:
        """Raises `UnknownPhotoError` unless it has them all."""

"""What is known of the voting collection as a whole. Private photos count in none of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, TypeVar

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.photo import Modality

Derived = TypeVar("Derived")

FEW_OWNERS = 10
SAMPLE_SIZE = 40_000


def votes_by_owner(photos: int, owners: int) -> bool:
    """Whether the owner rule holds. A few owners with many photos each would leave too few voters."""
    return owners >= FEW_OWNERS or (owners > 1 and photos <= 2 * owners)


@dataclass(frozen=True, eq=False, kw_only=True)
class Statistics:
    generation: int
    photos: int
    by_owner: bool  # From `votes_by_owner`. If not, each photo counts as its own owner.
    with_concepts: Mapping[Modality, int]  # How many photos have each modality.
    with_vectors: Mapping[Modality, int]
    dimensions: Mapping[Modality, int]
    vector_model: str | None
    frequencies: Mapping[str, int]  # How many photos carry each tag.
    # The SAMPLE_SIZE photos with the lowest hashes, in that order. Methods use just their hashes,
    # owners, tags, visual concepts and visual vectors.
    load_sample: Callable[[], Batch]
    _derived: dict[Callable[["Statistics"], Any], Any] = field(default_factory=dict, init=False, repr=False)
    _lock: RLock = field(default_factory=RLock, init=False, repr=False)

    def derive(self, compute: Callable[["Statistics"], Derived]) -> Derived:
        """`compute(self)`, worked out once for this snapshot."""
        if compute not in self._derived:
            with self._lock:
                if compute not in self._derived:
                    self._derived[compute] = compute(self)
        return self._derived[compute]

    @property
    def sample(self) -> Batch:
        return self.derive(_load_sample)

    def has(self, modality: Modality) -> bool:
        """Whether any voter has it, as concepts or as a vector."""
        return bool(self.with_concepts.get(modality) or self.with_vectors.get(modality))

    def owners_of(self, batch: Batch) -> Ints:
        return batch.owners if self.by_owner else batch.hashes


def _load_sample(statistics: Statistics) -> Batch:
    return statistics.load_sample()

"""What is known of the voting collection as a whole. Private photos count in none of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.vectors import VectorCheck
from tagrank_es.engines.derived import Derivable
from tagrank_es.photo import Modality

FEW_OWNERS = 10
SAMPLE_SIZE = 40_000
SAMPLED: tuple[Modality, ...] = ("geo", "visual", "caption")


def votes_by_owner(photos: int, owners: int) -> bool:
    """Whether the owner rule holds. A few owners with many photos each would leave too few voters."""
    return owners >= FEW_OWNERS or (owners > 1 and photos <= 2 * owners)


@dataclass(frozen=True, eq=False, kw_only=True)
class Statistics(Derivable):
    generation: int
    photos: int
    by_owner: bool  # From `votes_by_owner`. If not, each photo counts as its own owner.
    with_concepts: Mapping[Modality, int]  # How many photos have each modality.
    with_vectors: Mapping[Modality, int]
    dimensions: Mapping[Modality, int]
    vector_model: str | None
    frequencies: Mapping[str, int]  # How many photos carry each tag.
    # The SAMPLE_SIZE photos with the lowest hashes, in that order. Methods may use their hashes, owners,
    # tags, coordinates and days, and the concepts and vectors of the SAMPLED modalities, and nothing else.
    load_sample: Callable[[], Batch]

    @property
    def sample(self) -> Batch:
        return self.derive(_load_sample)

    def has(self, modality: Modality) -> bool:
        """Whether any voter has it, as concepts or as a vector."""
        return bool(self.with_concepts.get(modality) or self.with_vectors.get(modality))

    def check_vectors(self, batch: Batch) -> None:
        """Raises `RecordError` unless the batch's vectors can be compared with the voters'."""
        sizes = {modality: rows.shape[1] for modality, rows in batch.vectors.items()}
        VectorCheck("the voters", self.dimensions, self.vector_model).check(sizes, batch.vector_model)

    def owners_of(self, batch: Batch) -> Ints:
        return batch.owners if self.by_owner else batch.hashes


def _load_sample(statistics: Statistics) -> Batch:
    return statistics.load_sample()

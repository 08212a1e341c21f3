"""A photo's visual voters, and its visual similarity to the photos of the sample."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.dots import paired_dots
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import count_votes
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.voters import Voters
from tagrank_es.methods.baselines import LacksDataError
from tagrank_es.methods.context import QueryContext

_MEASURED = 500
_LEAST_BANDWIDTH = 0.01  # Most photos of a collection can look the same.


def require_visual(context: QueryContext) -> None:
    if not context.statistics.has("visual"):
        raise LacksDataError(
            f"{context.settings.method} needs visual concepts or vectors, and no voter has any"
        )


def visual_voters(context: QueryContext) -> Voters:
    require_visual(context)
    k = context.settings.k
    return context.voters({"visual": k}).get("visual") or Voters.nobody(len(context.batch), k)


def visual_votes(context: QueryContext, tags: SparseRows) -> tuple[Ints, Floats]:
    """For each entry, its votes and the number of voters, which is NaN where there are none."""
    voters = visual_voters(context)
    votes = count_votes(tags, voters, [context.settings.k])[0]
    return votes, np.where(voters.found, voters.found, np.nan)[tags.rows]


class VisualSample:
    """The sample's photos that have visual features of one form (concepts or vectors), by hash."""

    def __init__(self, statistics: Statistics, features: Any, present: Flags) -> None:
        rows, sample = np.flatnonzero(present), statistics.sample
        self.features = features if present.all() else features[rows]  # Unit rows, dense or sparse.
        self.hashes, self.owners = sample.hashes[rows], statistics.owners_of(sample)[rows]
        self.tags = sample.tags.take(rows)

    @cached_property
    def carriers(self) -> SparseRows:
        """A row for each of `tags.names`: the photos that carry it, one an owner."""
        tags, owners = self.tags, np.unique(self.owners, return_inverse=True)[1]
        kept = np.sort(np.unique(tags.ids * np.int64(len(tags)) + owners[tags.rows], return_index=True)[1])
        return SparseRows.from_entries(
            len(tags.names), tags.ids[kept], tags.rows[kept], tags.weights[kept], []
        )

    @cached_property
    def bandwidth(self) -> float:
        """The median squared distance between two photos."""
        some = self.features[:_MEASURED]
        distances = 2 - 2 * all_cosines(some, some)[np.triu_indices(some.shape[0], 1)]
        return max(float(np.median(distances)), _LEAST_BANDWIDTH) if len(distances) else 1.0


class VisualQuery(NamedTuple):
    """The photos of a batch that are compared with a visual sample, and their features in its form."""

    sample: VisualSample
    dense: bool
    asking: Flags
    features: Any
    hashes: Ints
    owners: Ints

    def by_others(self, rows: Ints, sampled: Ints) -> Flags:
        """Whether each sampled photo is another photo, by another owner."""
        return (self.hashes[rows] != self.sample.hashes[sampled]) & (
            self.owners[rows] != self.sample.owners[sampled]
        )

    def cosines(self, rows: Ints, sampled: Ints) -> Floats:
        """Pair by pair."""
        if self.dense:
            return paired_dots(self.features, rows, self.sample.features, sampled)
        return self.features[rows].multiply(self.sample.features[sampled]).sum(axis=1)


def all_cosines(some: Any, others: Any) -> Floats:
    cosines = some @ others.T
    return cosines if isinstance(cosines, np.ndarray) else cosines.toarray().astype(np.float32)


def visual_queries(context: QueryContext) -> Iterator[VisualQuery]:
    """By vector or by concepts, as voters are found."""
    require_visual(context)
    batch, statistics = context.batch, context.statistics
    sample, who = statistics.sample, (batch.hashes, statistics.owners_of(batch))
    by_concepts = batch.has_concepts("visual") & sample.has_concepts("visual").any()
    by_vector = context.by_vector("visual")
    if by_vector.any() and (with_vectors := statistics.derive(_vector_sample)):
        by_concepts &= ~by_vector
        yield VisualQuery(with_vectors, True, by_vector, batch.vectors["visual"], *who)
    if by_concepts.any():
        features = batch.concepts["visual"].matrix(sample.concepts["visual"].numbering).astype(np.float64)
        yield VisualQuery(
            statistics.derive(_concept_sample), False, by_concepts, features.sorted_indices(), *who
        )


def _vector_sample(statistics: Statistics) -> VisualSample | None:
    present = statistics.sample.has_vector("visual")
    return VisualSample(statistics, statistics.sample.vectors["visual"], present) if present.any() else None


def _concept_sample(statistics: Statistics) -> VisualSample:
    sample = statistics.sample
    features = sample.concepts["visual"].matrix().astype(np.float64).sorted_indices()
    return VisualSample(statistics, features, sample.has_concepts("visual"))

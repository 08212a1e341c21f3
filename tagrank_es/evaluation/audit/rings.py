"""Rings: owners who all paste the same tags, although nobody else puts those tags together."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.evaluation.audit.uses import Uses

_COMPARED = 2_000  # So many owners, those who paste most, are compared with each other.
_SEEDS = 300  # So many of them, with their nearest neighbours, each start a search for a ring.
_NEIGHBOURS = 4
_SMALLEST, _FULL_SIZE = 3, 12  # A ring counts for more with each member, up to this size.
_MOST_TAGS = 200
_LEAST_COVERAGE = 0.7  # Of the ring's tags that a member has, against the median member.
_NATURAL = 0.8  # The mutual information at which tags belong together, as "usa" and "america" do.
_NO_EVIDENCE = 0.7  # The part of its weight that a tag keeps where the place says nothing either way.
_LEAST_STRENGTH, _HONEST_STRENGTH = 4.5, 10


class Ring(NamedTuple):
    members: Ints
    tags: Ints  # The most telling first.
    strength: float


def find_rings(uses: Uses, repeated: Floats, unexplained: Floats) -> list[Ring]:
    """The strongest first, with no owner in two.

    Args:
        uses: The collection.
        repeated: For each entry of `uses.habits`, how far its tag counts as pasted, from 0 to 1.
        unexplained: For each, how far the place of its photos fails to explain the tag, from 0 to 1.
    """
    search, rings, taken = _Search(uses, repeated, unexplained), [], set[int]()
    found = filter(None, map(search.grow, search.seeds()))
    for ring in sorted(found, key=lambda ring: -ring.strength):
        if ring.strength >= _LEAST_STRENGTH and taken.isdisjoint(ring.members.tolist()):
            taken.update(ring.members.tolist())
            rings.append(ring)
    return rings


class _Search:
    """Each matrix has a row for each owner and a column for each tag. They hold square roots, so that the
    product of two owners' entries is the geometric mean of their weights."""

    def __init__(self, uses: Uses, repeated: Floats, unexplained: Floats) -> None:
        habits = uses.habits

        def matrix(weights: Floats) -> Any:
            kept, shape = weights > 0, (len(uses.photos), len(uses.tags.names))
            return csr_array((np.sqrt(weights[kept]), (habits.owners[kept], habits.tags[kept])), shape)

        # Rare tags tell most, and so do those that are taken from region to region.
        plain = repeated * np.log(len(uses.photos) / habits.users) * (1 + np.log(habits.regions.clip(1)) / 2)
        self._plain, self._pasted = matrix(plain), matrix(plain * (0.2 + 0.8 * unexplained))
        self._used = matrix(habits.shares).tocsc()
        self._repeated = matrix(habits.shares * (habits.photos > 1)).tocsc()
        self._activity = self._used.sum(axis=1)
        owners, regions = uses.owners[uses.region >= 0], uses.region[uses.region >= 0]
        shape = len(uses.photos), len(uses.regions.names) + 1
        self._presence = csr_array((1 / uses.photos[owners], (owners, regions)), shape)  # By region.

    def seeds(self) -> Iterator[Ints]:
        """Small groups of owners who paste much the same."""
        owners = np.argsort(-self._pasted.power(2).sum(axis=1), kind="stable")[:_COMPARED]
        if len(owners) < _SMALLEST:
            return
        shared = (self._pasted[owners] @ self._pasted[owners].T).toarray()
        norms = np.sqrt(shared.diagonal()).clip(1e-9)
        similarities = shared**2 / norms / norms[:, None]  # The shared weight times the cosine.
        np.fill_diagonal(similarities, 0)
        nearest = np.argsort(-similarities, axis=1, kind="stable")[:, :_NEIGHBOURS]
        best, seen = np.take_along_axis(similarities, nearest, 1), set[int]()
        for seed in np.argsort(-best[:, 1:].mean(axis=1), kind="stable")[:_SEEDS].tolist():
            group = [seed, *nearest[seed][best[seed] > 0.4 * best[seed, 0]].tolist()]
            if seed not in seen and len(group) >= _SMALLEST:
                seen.update(group)
                yield owners[group]

    def grow(self, members: Ints) -> Ring | None:
        """Finds the tags that the members share, then all the owners who have those, and does that twice."""
        for _ in range(2):
            weights = _shared(self._pasted[members])
            if not weights.any():
                return None
            tags = np.flatnonzero(weights >= 0.15 * weights.max())
            tags = tags[np.argsort(-weights[tags], kind="stable")[:_MOST_TAGS]]
            coverage = self._coverage(members, tags, weights[tags])
            members = np.flatnonzero(
                (coverage > 0) & (coverage >= _LEAST_COVERAGE * np.median(coverage[members]))
            )
            if len(members) < _SMALLEST:
                return None
        # Honest owners with like habits overlap loosely, and their groups stay under a certain strength.
        strength, looseness = self._strength(members, tags), 1 - np.median(coverage[members]) ** 5
        return Ring(members, tags, float(strength - looseness * min(strength, _HONEST_STRENGTH)))

    def _strength(self, members: Ints, tags: Ints) -> float:
        """The members support each other's tags, so just the other owners can say what explains those."""
        others = np.delete(np.arange(len(self._activity)), members)
        used, activity = self._used[:, tags].tocsr()[others], self._activity[others]
        weights = _shared(self._pasted[members])[tags]
        profile = self._presence[members].mean(axis=0)
        nearness = self._presence[others] @ profile / max(profile @ profile, 1e-9)
        restored = (_NO_EVIDENCE * _shared(self._plain[members])[tags] - weights).clip(0)
        weights = weights + restored * _foreignness(used, activity, nearness)
        unnatural = (1 - _naturalness(used, activity, weights) / _NATURAL).clip(0, 1)
        return weights @ unnatural * np.sqrt((min(len(members), _FULL_SIZE) - 2) / (_FULL_SIZE - 2))

    def _coverage(self, members: Ints, tags: Ints, weights: Floats) -> Floats:
        """For each owner, the share of these tags that they repeat as often as the members do."""
        repeated = self._repeated[:, tags].tocsr()
        repeated.data = np.minimum(repeated.data / repeated[members].mean(axis=0)[repeated.indices], 1)
        return repeated @ weights / weights.sum()


def _shared(members: Any) -> Floats:
    """For each tag, the mean weight that two of these rows have in common."""
    pairs, size = members.sum(axis=0) ** 2 - members.power(2).sum(axis=0), members.shape[0]
    return np.where(pairs > 1e-9, pairs, 0) / (size * (size - 1))


def _foreignness(used: Any, activity: Floats, nearness: Floats) -> Floats:
    """For each tag, up to 1 if many owners use it, and those near the members no more than the rest."""
    totals = used.sum(axis=0)
    expected = totals * (activity @ nearness) / max(activity.sum(), 1)
    return (1 - 2 * np.log((used.T @ nearness + 0.5) / (expected + 0.5))).clip(0, 1) * totals / (totals + 3)


def _naturalness(used: Any, activity: Floats, weights: Floats) -> Floats:
    """For each tag, its mean pointwise mutual information with the other tags."""
    totals = used.sum(axis=0)
    expected = np.outer(totals, totals) * (activity @ activity) / max(activity.sum() ** 2, 1)
    information = np.log(((used.T @ used).toarray() + 0.5) / (expected + 0.5))
    np.fill_diagonal(information, 0)
    return information @ weights / (weights.sum() - weights).clip(1e-9)

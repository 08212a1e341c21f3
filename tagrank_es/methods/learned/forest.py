"""Boosted trees as plain arrays, and what they predict."""

from typing import Any, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled
from tagrank_es.columns.simd import lowest_flag

DEPTH = 5
SPLITS, NODES = 2**DEPTH - 1, 2 ** (DEPTH + 1) - 1
NEVER = np.float32(1e30)  # The threshold under a leaf that ends early: everything goes left.
_ENTRIES_AT_ONCE = 1_024


def _leaves_under(node: int) -> int:
    """A bit for each, from the left."""
    return 1 << node - SPLITS if node >= SPLITS else _leaves_under(2 * node + 1) | _leaves_under(2 * node + 2)


_ALL_LEAVES = _leaves_under(0)
_LEAVES_ON_THE_LEFT = np.array([_leaves_under(2 * split + 1) for split in range(SPLITS)], np.uint32)


class Forest(NamedTuple):
    """Full trees, one a row. Node n has the children 2n + 1 (at most the threshold) and 2n + 2."""

    features: Ints  # [tree, split]
    thresholds: Floats  # [tree, split]
    values: Floats  # [tree, node]. Inner nodes have the mean of what is under them, for explanations.

    @classmethod
    def of(cls, features: Any, thresholds: Any, values: Any) -> "Forest":
        return cls(
            np.array(features, np.uint8).reshape(-1, SPLITS),
            np.array(thresholds, np.float32).reshape(-1, SPLITS),
            np.array(values, np.float64).reshape(-1, NODES),
        )

    def predict(self, columns: Floats, weights: Floats) -> Floats:
        """From float32 [feature, entry]: the sum of the trees, and of the features times their `weights`."""
        return _predict(self, np.ascontiguousarray(columns), weights)

    def contributions(self, columns: Floats) -> Floats:
        """[feature, entry]: how far the splits on each feature moved each prediction."""
        moved, entries = np.zeros(columns.shape), np.arange(columns.shape[1])
        trees = np.arange(len(self.values))[:, None]
        nodes = np.zeros((len(trees), len(entries)), np.int64)
        for _ in range(DEPTH):
            features = self.features[trees, nodes]
            children = 2 * nodes + 1 + (columns[features, entries] > self.thresholds[trees, nodes])
            np.add.at(moved, (features, entries), self.values[trees, children] - self.values[trees, nodes])
            nodes = children
        return moved


@compiled
def _predict(forest: Forest, columns: Floats, weights: Floats) -> Floats:
    """Every split that an entry takes to the right strikes out the leaves on its left, and the first leaf
    that remains is the entry's. Unlike a walk down the tree, that takes many entries an instruction."""
    totals, standing = np.zeros(columns.shape[1]), np.empty(_ENTRIES_AT_ONCE, np.uint32)
    for first in range(0, len(totals), _ENTRIES_AT_ONCE):
        sums = totals[first : first + _ENTRIES_AT_ONCE]
        for feature, weight in enumerate(weights):
            for entry in range(len(sums) if weight else 0):
                sums[entry] += weight * columns[feature, first + entry]
        for tree, leaves in enumerate(forest.values[:, SPLITS:]):
            for entry in range(len(sums)):
                standing[entry] = _ALL_LEAVES
            for split, threshold in enumerate(forest.thresholds[tree]):
                if threshold < NEVER:
                    column, left = columns[forest.features[tree, split], first:], _LEAVES_ON_THE_LEFT[split]
                    for entry in range(len(sums)):
                        standing[entry] &= ~(left * np.uint32(column[entry] > threshold))
            for entry in range(len(sums)):
                sums[entry] += leaves[np.uint64(lowest_flag(standing[entry]))]
    return totals

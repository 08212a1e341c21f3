"""Boosted trees as plain arrays, and the compiled loops that walk them."""

from typing import Any, NamedTuple

import numpy as np

from tagrank_es.arrays import Floats, Ints, compiled

DEPTH = 5
SPLITS, NODES = 2**DEPTH - 1, 2 ** (DEPTH + 1) - 1
NEVER = 1e30  # The threshold under a leaf that ends early: everything goes left.
_ENTRIES_AT_ONCE = 256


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

    def predict(self, columns: Floats) -> Floats:
        """From float32 [feature, entry]."""
        return _predict(self, np.ascontiguousarray(columns.T))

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
def _predict(forest: Forest, rows: Floats) -> Floats:
    """Takes many entries down one level of one tree at a time, so that no step waits for the last."""
    totals, nodes = np.zeros(len(rows)), np.empty(_ENTRIES_AT_ONCE, np.uint64)
    one = np.uint64(1)
    for first in range(0, len(rows), _ENTRIES_AT_ONCE):
        block, sums = rows[first : first + _ENTRIES_AT_ONCE], totals[first : first + _ENTRIES_AT_ONCE]
        for tree in range(len(forest.values)):
            features, thresholds, values = forest.features[tree], forest.thresholds[tree], forest.values[tree]
            nodes[: len(block)] = 0
            for _ in range(DEPTH):
                for entry in range(len(block)):
                    node = nodes[entry]
                    nodes[entry] = (
                        node + node + one + np.uint64(block[entry, features[node]] > thresholds[node])
                    )
            for entry in range(len(block)):
                sums[entry] += values[nodes[entry]]
    return totals

"""Grows trees with LightGBM, and turns them into a `Forest`. Ranking never imports this."""

from typing import Any

import lightgbm
import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.methods.learned.features.table import Columns
from tagrank_es.methods.learned.forest import DEPTH, NEVER, NODES, SPLITS, Forest
from tagrank_es.methods.learned.model import Trees

# More of this evidence must never lower a score, which keeps the trees sane far from their training data.
_RISING = (
    "votes.",
    "looks.",
    "vector.",
    "shown.",
    "share.",
    "sight.for_",
    "sight.dev",
    "word.letters",
    "word.meaning",
)
_OPTIONS = {
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.06,
    "feature_fraction": 0.35,
    "lambda_l2": 10,
    "max_bin": 127,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def grow(columns: Columns, targets: Floats, weights: Floats, rounds: int, **options: Any) -> Trees:
    names = [name for name, column in columns.items() if np.ptp(column) > 0] or list(columns)
    table = np.array([columns[name] for name in names], np.float32).T
    rising = [int(name.startswith(_RISING) and not name.endswith("cohesion")) for name in names]
    booster = lightgbm.train(
        _OPTIONS | {"monotone_constraints": rising} | options,
        lightgbm.Dataset(table, targets, weight=weights),
        rounds,
    )
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    forest = Forest.of(
        np.zeros((len(roots), SPLITS)), np.full((len(roots), SPLITS), NEVER), np.zeros((len(roots), NODES))
    )
    for number, root in enumerate(roots):
        _place(root, 0, *(array[number] for array in forest))
    return Trees(names, forest._replace(values=forest.values.round(4)))


def _place(branch: dict[str, Any], node: int, features: Any, thresholds: Any, values: Any) -> None:
    values[node] = branch.get("leaf_value", branch.get("internal_value"))
    if node < SPLITS:
        if "threshold" in branch:
            features[node], thresholds[node] = branch["split_feature"], branch["threshold"]
        _place(branch.get("left_child", branch), 2 * node + 1, features, thresholds, values)
        if "right_child" in branch:
            _place(branch["right_child"], 2 * node + 2, features, thresholds, values)

"""Fits one ensemble: a logistic regression on the linear features, and then trees from LightGBM."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from scipy.optimize import minimize

from tagrank_es.columns.arrays import Flags, Floats, logistic
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.methods.learned.features.table import CONSTRAINTS, PRIOR_ROWS, ROWS
from tagrank_es.methods.learned.forest import DEPTH, NEVER, NODES, SPLITS, Forest
from tagrank_es.methods.learned.model import Ensemble
from tagrank_es.training.examples import Examples

_OPTIONS = {
    "objective": "cross_entropy",
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.08,
    "feature_fraction": 0.3,
    "lambda_l2": 10,
    "max_bin": 63,
    "min_data_in_leaf": 1,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
_PATIENCE = 25  # Rounds without a gain on the held-out examples.
_RIDGE = 5.0


class Problem(NamedTuple):
    """What one ensemble is fitted to. The arrays have a last axis of examples."""

    names: list[str]
    table: Floats
    log_odds: Floats  # Those that it starts from.
    targets: Floats
    weights: Floats

    @classmethod
    def of(cls, examples: Examples, names: list[str], priors: Floats, log_odds: Floats) -> "Problem":
        table = examples.features.values.copy()
        table[PRIOR_ROWS] = priors
        return cls(names, table[[ROWS[name] for name in names]], log_odds, examples.targets, examples.weights)

    def where(self, keep: Flags) -> "Problem":
        return Problem(
            self.names, self.table[:, keep], self.log_odds[keep], self.targets[keep], self.weights[keep]
        )


def fit_ensemble(
    problem: Problem,
    views: tuple[View, ...],
    rounds: int,
    options: Mapping[str, Any],
    *,
    needs_setting: bool = False,
) -> Ensemble:
    weights, intercept = _regress(problem)
    booster = lightgbm.train(_options(problem, options), _dataset(problem, weights, intercept), rounds)
    forest = forest_of(booster)
    forest = forest._replace(values=forest.values.round(4))
    return Ensemble(views, needs_setting, problem.names, weights, forest, intercept=intercept)


def best_rounds(problem: Problem, held_out: Flags, most: int, options: Mapping[str, Any]) -> int:
    """How many trees, grown on the other examples, best predict those that are held out."""
    fitted = problem.where(~held_out)
    regression = _regress(fitted)
    booster = lightgbm.train(
        _options(problem, options),
        _dataset(fitted, *regression),
        most,
        valid_sets=[_dataset(problem.where(held_out), *regression)],
        callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False)],
    )
    return booster.best_iteration


def forest_of(booster: lightgbm.Booster) -> Forest:
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    splits = len(roots), SPLITS
    forest = Forest.of(np.zeros(splits), np.full(splits, NEVER), np.zeros((len(roots), NODES)))
    for number, root in enumerate(roots):
        _place(root, 0, *(array[number] for array in forest))
    return forest


def _place(branch: dict[str, Any], node: int, features: Any, thresholds: Any, values: Any) -> None:
    values[node] = branch.get("leaf_value", branch.get("internal_value"))
    if node < SPLITS:
        if "threshold" in branch:
            features[node], thresholds[node] = branch["split_feature"], branch["threshold"]
            if float(thresholds[node]) > branch["threshold"]:  # Rounding up would change a value's side.
                thresholds[node] = np.nextafter(thresholds[node], -NEVER)
        _place(branch.get("left_child", branch), 2 * node + 1, features, thresholds, values)
        if "right_child" in branch:
            _place(branch["right_child"], 2 * node + 2, features, thresholds, values)


def _options(problem: Problem, options: Mapping[str, Any]) -> dict[str, Any]:
    directions = [CONSTRAINTS[name].direction for name in problem.names]
    return {**_OPTIONS, "monotone_constraints": directions, **options}


def _dataset(problem: Problem, weights: Floats, intercept: float) -> lightgbm.Dataset:
    start = problem.log_odds + weights @ problem.table + intercept
    return lightgbm.Dataset(problem.table.T, problem.targets, weight=problem.weights, init_score=start)


def _regress(problem: Problem) -> tuple[Floats, float]:
    """Ridge logistic regression with no weight below zero. Other features than the linear ones get none."""
    is_linear = np.array([CONSTRAINTS[name].is_linear for name in problem.names])
    table = problem.table[is_linear].astype(np.float64)
    scales = np.maximum(table.std(axis=1), 1e-3)
    terms = np.vstack([table / scales[:, None], np.ones(table.shape[1])])

    def loss(fitted: Floats) -> tuple[float, Floats]:
        log_odds = problem.log_odds + fitted @ terms
        losses = np.logaddexp(0, log_odds) - problem.targets * log_odds
        gradient = terms @ (problem.weights * (logistic(log_odds) - problem.targets))
        return problem.weights @ losses + _RIDGE * fitted @ fitted, gradient + 2 * _RIDGE * fitted

    bounds = [*[(0, None)] * len(scales), (None, None)]
    fitted, weights = (
        minimize(loss, np.zeros(len(terms)), jac=True, bounds=bounds).x,
        np.zeros(len(is_linear)),
    )
    weights[is_linear] = fitted[:-1] / scales
    return weights.round(4), round(float(fitted[-1]), 4)

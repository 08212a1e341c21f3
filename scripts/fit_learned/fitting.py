"""The recipe: a teacher, the word prior, trees for each view, and then trees for the setting."""

from collections.abc import Sequence

import numpy as np

from scripts.fit_learned.datasets import Dataset
from tagrank_es.columns.arrays import Ints, logistic
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.methods.learned.features.table import GROUPS
from tagrank_es.methods.learned.model import Ensemble, Model, Stage
from tagrank_es.training.boosting import Problem, best_rounds, fit_ensemble
from tagrank_es.training.examples import Examples
from tagrank_es.training.word_priors import FittedPrior

MOST_ROUNDS, TEACHER_ROUNDS = 180, 100
OPTIONS = {"min_sum_hessian_in_leaf": 10}
# The weight of an example in a whole collection, and in each other version of it.
WEIGHTS = {
    "grades": (1.5, 0.2),
    "judged": (0.4, 0.3),
    "teacher": (0.4, 0.0),
    "planted": (0.45, 0.3),
    "pasted": (0.06, 0.06),
}
JUDGED_TARGETS = (0.1, 0.9)
# Where nothing can give a planted tag away, it would only lower the scores of all concrete nouns.
PLANTED_BY_VIEW = {View.TAGS: 0.2, View.CONCEPTS: 0.75, View.VECTORS: 0.7, View.VISION: 0.6}


def fit(datasets: Sequence[Dataset]) -> Model:
    datasets = _taught([_weighted(dataset) for dataset in datasets if dataset.is_fitted])
    prior = _prior(datasets)
    ensembles = [_fit_view(datasets, view, prior) for view in View]
    if in_setting := [dataset for dataset in datasets if dataset.examples.features.has_setting.any()]:
        ensembles.append(_fit_setting(in_setting, ensembles, prior))
    return Model([Stage(prior.whole, ensembles)])


def _weighted(dataset: Dataset) -> Dataset:
    examples, weight = dataset.examples, WEIGHTS[dataset.source][dataset.version != "whole"]
    if (dataset.collection, dataset.source) == ("mirflickr", "planted"):
        weight *= PLANTED_BY_VIEW[dataset.view]
    if dataset.source == "judged":
        examples = examples._replace(targets=np.interp(examples.targets, [0, 1], JUDGED_TARGETS))
    return dataset._replace(examples=examples._replace(weights=weight * examples.weights))


def _taught(datasets: list[Dataset]) -> list[Dataset]:
    """A model that sees the pixels labels the `teacher` examples, for the views that do not."""
    labelled = [dataset for dataset in datasets if dataset.source != "teacher"]
    pupils = {dataset.view: dataset for dataset in datasets if dataset.source == "teacher"}
    if not pupils:
        return labelled
    prior = _prior(labelled)
    teacher = Model([Stage(prior.whole, [_fit_view(labelled, View.VISION, prior, TEACHER_ROUNDS)])])
    targets = logistic(teacher.log_odds(pupils.pop(View.VISION).examples.features))
    return labelled + [
        pupil._replace(examples=pupil.examples._replace(targets=targets)) for pupil in pupils.values()
    ]


def _prior(datasets: Sequence[Dataset]) -> FittedPrior:
    natural = [
        dataset.examples
        for dataset in datasets
        if dataset.source in ("grades", "teacher") and (dataset.version, dataset.view) == ("whole", View.TAGS)
    ]
    examples = Examples.join(natural)
    return FittedPrior.of(examples, examples.targets)


def _fit_view(
    datasets: Sequence[Dataset], view: View, prior: FittedPrior, rounds: int | None = None
) -> Ensemble:
    """A view that no data set has is fitted as the richest one below it."""
    richest = max(dataset.view for dataset in datasets if dataset.view <= view)
    own = [dataset for dataset in datasets if dataset.view == richest]
    examples = Examples.join([dataset.examples for dataset in own])
    names = [name for g in GROUPS if g.view <= richest and not g.is_setting for name in g.constraints()]
    problem = Problem.of(examples, names, prior.held_out(examples), np.zeros(len(examples.photos)))
    return fit_ensemble(problem, (view,), rounds or _rounds(problem, _groups(own)), OPTIONS)


def _fit_setting(datasets: Sequence[Dataset], by_view: list[Ensemble], prior: FittedPrior) -> Ensemble:
    """It sees nothing visual, so that what it learns holds in the views that have no such labels."""
    examples = Examples.join([dataset.examples for dataset in datasets])
    features, priors, log_odds = examples.features, prior.held_out(examples), np.zeros(len(examples.photos))
    for ensemble in by_view:
        chosen = ensemble.covers(features)
        log_odds[chosen] = ensemble.applied(log_odds[chosen], ensemble.table(features, priors, chosen))
    names = [name for group in GROUPS if group.view == View.TAGS for name in group.constraints()]
    problem = Problem.of(examples, names, priors, log_odds).where(features.has_setting)
    rounds = _rounds(problem, _groups(datasets)[features.has_setting])
    return fit_ensemble(problem, tuple(View), rounds, OPTIONS, needs_setting=True)


def _groups(datasets: Sequence[Dataset]) -> Ints:
    return np.concatenate([dataset.groups() for dataset in datasets])


def _rounds(problem: Problem, groups: Ints) -> int:
    """Chosen on an inner fold."""
    return best_rounds(problem, groups // 100 % 4 == 0, MOST_ROUNDS, OPTIONS)

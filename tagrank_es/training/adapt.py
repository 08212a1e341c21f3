"""Adds a stage to a model, which corrects it toward new labels."""

import numpy as np

from tagrank_es.columns.arrays import logistic
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.methods.learned.features.table import GROUPS
from tagrank_es.methods.learned.model import Model, Stage
from tagrank_es.training.boosting import Problem, fit_ensemble
from tagrank_es.training.examples import Examples
from tagrank_es.training.word_priors import FittedPrior

_ROUNDS = 60
_OPTIONS = {"min_sum_hessian_in_leaf": 1, "min_data_in_leaf": 20, "max_delta_step": 2}
_UNLABELLED_WEIGHT = 0.3


def adapt(model: Model, examples: Examples) -> Model:
    """Unlabelled examples are held to their scores, so that rejections alone do not sink every tag."""
    log_odds, is_labelled = model.log_odds(examples.features), ~np.isnan(examples.targets)
    examples = examples._replace(
        targets=np.where(is_labelled, examples.targets, logistic(log_odds)),
        weights=examples.weights * np.where(is_labelled, 1, _UNLABELLED_WEIGHT),
    )
    prior = FittedPrior.of(examples, examples.targets - logistic(log_odds))
    priors, seen = prior.held_out(examples), tuple(map(View, np.unique(examples.features.views).tolist()))
    ensembles = []
    # Views without labels learn from just the features that every photo can have.
    for views, richest in ((seen, seen[-1]), (tuple(view for view in View if view not in seen), View.TAGS)):
        if views:
            names = [name for group in GROUPS if group.view <= richest for name in group.constraints()]
            ensembles.append(
                fit_ensemble(Problem.of(examples, names, priors, log_odds), views, _ROUNDS, _OPTIONS)
            )
    return Model([*model.stages, Stage(prior.whole, ensembles)])

"""Fits one more stage onto a model, and measures it on photos that it was not fitted to."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.evaluation.measures import RELEVANT
from tagrank_es.methods.learned.features.table import VIEWS, Columns
from tagrank_es.methods.learned.features.words import GRAM_BUCKETS, describe, letter_groups
from tagrank_es.methods.learned.model import Model, Stage
from tagrank_es.training.boosting import grow
from tagrank_es.training.examples import Examples

FOLDS = 5
_FEWEST_FOR_A_VIEW = 40


class Fitted(NamedTuple):
    model: Model
    by_fold: list[Model]  # Each was fitted without the photos of its fold.

    def held_out(self, examples: Examples) -> Floats:
        """Each example's log odds, from trees that never saw its photo."""
        return self.model.log_odds(_held_out_grades(self.by_fold, examples), examples.views)


def train(base: Model, examples: Examples, rounds: int, leaf_weight: float) -> Fitted:
    folds = examples.photos % FOLDS
    by_fold = [_with_stage(base, examples.where(folds != fold), rounds, leaf_weight) for fold in range(FOLDS)]
    grades, curves = _held_out_grades(by_fold, examples), base.curves.copy()
    for view in np.unique(examples.views):
        chosen = examples.views == view
        chosen &= examples.graded | ~examples.graded[chosen].any()
        curves[view] = _curve(grades[chosen], examples.grades[chosen] >= RELEVANT, curves[view])
    return Fitted(_with_stage(base, examples, rounds, leaf_weight)._replace(curves=curves), by_fold)


def _held_out_grades(by_fold: list[Model], examples: Examples) -> Floats:
    grades = np.zeros(len(examples.tags))
    for fold, model in enumerate(by_fold):
        if (chosen := examples.photos % FOLDS == fold).any():
            grades[chosen] = predicted_grades(model, examples.where(chosen))
    return grades


def predicted_grades(model: Model, examples: Examples) -> Floats:
    tags = SparseRows.of([examples.tags])
    return model.grades(describe(tags.names), tags.ids, examples.views, examples.columns)


def _with_stage(base: Model, examples: Examples, rounds: int, leaf_weight: float) -> Model:
    errors, tags = examples.grades - predicted_grades(base, examples), SparseRows.of([examples.tags])
    targets = errors if base.stages else examples.grades
    # The trees must see word priors as they will be on new photos, so these come from the other folds.
    inner, words = examples.photos // FOLDS % FOLDS, describe(tags.names)
    priors: Columns = {}
    for fold in range(FOLDS):
        for name, column in (
            _word_stage(examples, tags, targets, inner != fold).priors(words, tags.ids).items()
        ):
            priors[name] = np.where(inner == fold, column, priors.get(name, 0))
    stage, columns = _word_stage(examples, tags, targets, inner >= 0), examples.columns | priors
    for number, view in enumerate(VIEWS):
        if (chosen := examples.views == number).sum() >= _FEWEST_FOR_A_VIEW:
            # Where the photo can be seen, a tag's company adds nothing to its rank and blurs tag search.
            known = {
                n: column[chosen]
                for n, column in columns.items()
                if view == "tags" or not n.startswith("company.")
            }
            stage.trees[view] = grow(
                known,
                errors[chosen],
                examples.weights[chosen],
                rounds,
                min_sum_hessian_in_leaf=leaf_weight,
                min_data_in_leaf=1,
            )
    return base._replace(stages=[*base.stages, stage])


def _word_stage(examples: Examples, tags: SparseRows, targets: Floats, chosen: Any) -> Stage:
    """Ridge regressions of the target on letter groups and on word vectors, each photo's tag counted once."""
    usable = np.flatnonzero(chosen & (examples.graded | ~examples.graded.any()))
    once = usable[np.unique(examples.photos[usable] ^ tags.ids[usable], return_index=True)[1]]
    starts, buckets = letter_groups(tags.names)
    sizes = np.diff(starts)
    letters = csr_array((1 / np.sqrt(sizes.repeat(sizes)), buckets, starts), shape=(len(sizes), GRAM_BUCKETS))
    centred, ids = targets[once] - targets[once].sum() / max(len(once), 1), tags.ids[once]
    by_letters = lsqr(letters[ids], centred, damp=1.2, atol=1e-4, btol=1e-4)[0]
    by_meaning = lsqr(describe(tags.names).meaning[ids].astype(np.float64), centred, damp=1.7)[0]
    return Stage(by_letters.round(3), by_meaning.round(4), {})


def _curve(grades: Floats, relevant: Any, usual: Floats) -> Floats:
    """Logistic regression, held near the usual curve where labels are few. Its slope stays above zero."""

    def loss(curve: Floats) -> float:
        log_odds = curve[0] * grades + curve[1]
        return float((np.logaddexp(0, log_odds) - relevant * log_odds).sum() + ((curve - usual) ** 2).sum())

    return minimize(loss, usual, bounds=[(0.2, None), (None, None)]).x.round(4)

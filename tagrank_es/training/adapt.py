"""`tagrank train`: the model as it is, plus a stage that corrects it toward a team's labels."""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, logistic
from tagrank_es.columns.batch import Batch
from tagrank_es.engines.protocol import Corpus
from tagrank_es.errors import SettingsError
from tagrank_es.evaluation.measures import RELEVANT, ndcg
from tagrank_es.methods.learned.method import Learned
from tagrank_es.methods.learned.model import Model
from tagrank_es.readers.labels import are_judgements
from tagrank_es.settings import Settings
from tagrank_es.training.examples import Examples
from tagrank_es.training.stages import predicted_grades, train

FEWEST_PHOTOS, FEWEST_TAGS = 10, 50
_ROUNDS, _LEAF_WEIGHT = 60, 20


class Adapted(NamedTuple):
    model: Model
    tags: int
    figures: dict[str, tuple[float, float]]  # Before and after.


def adapt(corpus: Corpus, batch: Batch, labels: dict[str, dict[str, int]], settings: Settings) -> Adapted:
    if settings.method != "learned":
        raise SettingsError(f"only the learned method can be trained, not {settings.method}")
    if not any(map(labels.__contains__, batch.ids)):
        raise SettingsError("none of the labelled photos is in the input")
    method = Learned(settings)
    examples = Examples.of(corpus, batch, labels, method)
    if len(examples.tags) < FEWEST_TAGS or len(set(examples.photos)) < FEWEST_PHOTOS:
        raise SettingsError(
            f"training needs {FEWEST_TAGS} labelled tags on {FEWEST_PHOTOS} photos; "
            f"the input has {len(examples.tags)} on {len(set(examples.photos))}"
        )
    if are_judgements(labels):
        examples = examples.as_judgements(weight=1)
    before = method.model.log_odds(predicted_grades(method.model, examples), examples.views)
    fitted = train(method.model, examples, _ROUNDS, _LEAF_WEIGHT)
    after = fitted.held_out(examples)
    figures = {
        name: (measure(examples, before), measure(examples, after))
        for name, measure in (("NDCG", _ndcg), ("Brier score", _brier))
    }
    return Adapted(fitted.model, len(examples.tags), figures)


def _ndcg(examples: Examples, log_odds: Floats) -> float:
    return float(np.nanmean(ndcg(examples.marked(log_odds))))


def _brier(examples: Examples, log_odds: Floats) -> float:
    """The mean squared error of the probabilities."""
    return float(np.mean((logistic(log_odds) - (examples.grades >= RELEVANT)) ** 2))

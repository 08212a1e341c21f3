import json
from importlib.resources import files

import lightgbm
import numpy as np
import pytest

from tagrank_es import Ranker, Settings, TagrankError
from tagrank_es.methods.learned.features.table import CONSTRAINTS, ROWS
from tagrank_es.methods.learned.forest import DEPTH
from tagrank_es.methods.learned.model_file import shipped_model
from tagrank_es.sample.photos import sample_photos
from tagrank_es.training.boosting import forest_of


@pytest.fixture(scope="module")
def features():
    ranker = Ranker(sample_photos())
    context, method = ranker.context(ranker.corpus.photos([str(number) for number in range(1, 40)]))
    return method.features(context, context.batch.tags)


@pytest.mark.parametrize("leaves", [2, 7, 2**DEPTH])
def test_the_forest_predicts_what_lightgbm_does(leaves):
    chance = np.random.default_rng(leaves)
    table = np.vstack([chance.normal(size=(3, 3000)), chance.integers(-1, 3, (2, 3000))]).astype(np.float32)
    targets = table[0] * table[3] + (table[1] > 0.3) + table[4] ** 2
    options = {"max_depth": DEPTH, "num_leaves": leaves, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(options, lightgbm.Dataset(table.T[:2000], targets[:2000]), 30)
    forest = forest_of(booster)
    predicted = forest.predict(table, np.zeros(5))
    assert predicted == pytest.approx(booster.predict(table.T), abs=1e-9)
    assert forest.contributions(table).sum(axis=0) + forest.values[:, 0].sum() == pytest.approx(predicted)


def test_contributions_add_up_to_the_log_odds(features):
    model = shipped_model()
    assert np.ptp(model.log_odds(features) - model.contributions(features).sum(axis=0)) < 1e-4


def test_the_shipped_model_keeps_each_declared_constraint(features):
    model = shipped_model()
    before = model.log_odds(features)
    for name, constraint in CONSTRAINTS.items():
        values = features.values.copy()
        values[ROWS[name]] += 0.3
        assert (
            constraint.direction * (model.log_odds(features._replace(values=values)) - before)
        ).min() > -1e-3


def first_ensemble(stored):
    return stored["stages"][0]["ensembles"][0]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda stored: stored.update(version=3), "its format is tagrank-model 3"),
        (
            lambda stored: first_ensemble(stored)["features"].append("word.taste"),
            "needs the feature 'word.taste'",
        ),
        (lambda stored: first_ensemble(stored)["features"].clear(), "trees are damaged"),
        (lambda stored: first_ensemble(stored)["forest"][1].pop(), "trees are damaged"),
        (lambda stored: first_ensemble(stored)["weights"].pop(), "not a model"),
        (lambda stored: stored["stages"][0]["letters"].pop(), "not a model"),
        (dict.clear, "not a model"),
    ],
)
def test_a_wrong_model_file_is_refused(tmp_path, damage, cause):
    stored = json.loads((files("tagrank_es.data") / "learned.json").read_text())
    damage(stored)
    (tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(TagrankError, match=cause):
        Ranker([], Settings(model=tmp_path / "model.json"))

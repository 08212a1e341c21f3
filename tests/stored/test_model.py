"""model-1 has just a shipped stage. model-1-trained adds one, from a team that wants only camera tags."""

import numpy as np
import pytest

from tagrank_es import Ranker, Settings
from tagrank_es.methods.learned.model_file import load_model, save_model
from tests.stored.files import frozen, plain, scores


def ranked(stored, model):
    return plain(Ranker(stored["records"], Settings(model=model, k=10)).rank_many(stored["records"]))


def test_the_stage_that_shipped_in_format_1_gives_way_to_todays(tmp_path):
    stored = frozen("model-1")
    (tmp_path / "model.json").write_text(stored["file"])
    assert ranked(stored, tmp_path / "model.json") == ranked(stored, None)


def test_a_model_of_format_1_keeps_what_it_learned_from_the_teams_labels(tmp_path):
    stored = frozen("model-1-trained")
    (tmp_path / "model.json").write_text(stored["file"])
    then, now, untrained = (
        np.array([score for photo in photos for _, score in sorted(scores(photo).items())])
        for photos in (stored["rankings"], ranked(stored, tmp_path / "model.json"), ranked(stored, None))
    )
    assert np.corrcoef(then, now)[0, 1] > 0.8 > 0.2 > np.corrcoef(then, untrained)[0, 1]
    assert np.median(now[then > 0.5]) > 0.5 > 0.2 > np.median(now[then < 0.5])


def test_it_can_be_saved_in_format_2(tmp_path):
    stored = frozen("model-1-trained")
    (tmp_path / "old.json").write_text(stored["file"])
    save_model(load_model(tmp_path / "old.json"), tmp_path / "new.json")
    for old, new in zip(*(ranked(stored, tmp_path / name) for name in ("old.json", "new.json")), strict=True):
        assert scores(new) == pytest.approx(scores(old), abs=1e-5)

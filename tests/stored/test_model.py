import pytest

from tagrank_es import Ranker, Settings
from tests.stored.files import frozen, plain, scores


def test_a_model_of_format_1_gives_the_same_scores(tmp_path):
    stored = frozen("model-1")
    (tmp_path / "model.json").write_text(stored["file"])
    ranker = Ranker(stored["records"], Settings(model=tmp_path / "model.json", suggest=2, k=10))
    for found, expected in zip(plain(ranker.rank_many(stored["records"])), stored["rankings"], strict=True):
        assert scores(found) == pytest.approx(scores(expected), abs=1e-4)

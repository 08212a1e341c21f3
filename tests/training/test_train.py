from statistics import fmean

import pytest
from msgspec.structs import replace

from tagrank_es import Correction, Corrections, Ranker, Settings, TagrankError
from tagrank_es.sample.photos import sample_photos
from tagrank_es.training.train import train, training_gain

SAMPLE = list(sample_photos())
CAMERAS = ("nikon", "canon")
# A team for whom the camera is what matters.
GRADES = {photo.id: {tag: 5 if tag in CAMERAS else 1 for tag in photo.tags} for photo in SAMPLE[:200]}
REJECTIONS = Corrections(
    Correction("reject", photo.id, "sky") for photo in SAMPLE[:450] if "sky" in photo.tags
)


def mean_score(tag, photos, model=None):
    ranked = Ranker(SAMPLE, Settings(model=model)).rank_many(photos)
    return fmean(found.score for photo in ranked for found in photo.tags if found.tag == tag)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    training, path = train(Ranker(SAMPLE), GRADES), tmp_path_factory.mktemp("trained") / "model.json"
    training.save(path)
    return training, path


def test_training_moves_the_model_toward_a_teams_labels(trained):
    training, path = trained
    assert mean_score("nikon", SAMPLE[200:]) < 0.1 < 0.7 < mean_score("nikon", SAMPLE[200:], path)
    assert all((figure.after > figure.before) == figure.higher_is_better for figure in training.gain.figures)


def test_it_carries_over_to_photos_in_another_view(trained):
    assert mean_score("nikon", [replace(photo, concepts={}) for photo in SAMPLE[200:]], trained[1]) > 0.5


def test_the_figure_before_is_that_of_what_rank_does(trained):
    ranked = Ranker(SAMPLE).rank_many(SAMPLE[:200])
    brier = fmean((tag.score - (tag.tag in CAMERAS)) ** 2 for photo in ranked for tag in photo.tags)
    assert trained[0].gain.figures[0].before == pytest.approx(brier, abs=1e-5)


def test_labels_that_are_noise_show_no_gain_in_auc():
    noise = {
        p.id: {tag: (int(p.id) * 7919 + len(tag) * 31) ** 2 // 97 % 2 for tag in p.tags} for p in SAMPLE[:100]
    }
    assert training_gain(Ranker(SAMPLE), noise).figures[1].after < 0.6


def test_rejections_alone_sink_what_was_rejected_and_spare_the_rest(tmp_path):
    train(Ranker(SAMPLE, corrections=REJECTIONS)).save(path := tmp_path / "model.json")
    assert mean_score("sky", SAMPLE[450:], path) < 0.5 * mean_score("sky", SAMPLE[450:])
    assert mean_score("bridge", SAMPLE[450:], path) > 0.8 * mean_score("bridge", SAMPLE[450:])


def test_a_file_of_corrections_may_mute_owners_and_name_photos_that_have_gone(tmp_path):
    more = [Correction("mute", owner="owner3"), Correction("confirm", "gone", "dog")]
    Corrections([*REJECTIONS, *more]).save(tmp_path / "labels.csv")
    gain = training_gain(Ranker(SAMPLE), tmp_path / "labels.csv")
    assert (gain.tags, gain.unmatched) == (len(REJECTIONS), 1)


@pytest.mark.parametrize(
    ("settings", "labels", "cause"),
    [
        (Settings(method="vote"), GRADES, "only the learned method"),
        (Settings(), None, "there are 0 on 0"),
        (Settings(), {f"x{key}": own for key, own in GRADES.items()}, "none of the labelled photos"),
        (Settings(), {key: {"absent": 1} for key in GRADES}, "there are 0 on 0"),
        (Settings(), GRADES | {"1": {"sky": 0}}, "grades from 1 to 5"),
    ],
)
def test_what_cannot_be_trained_on_is_refused(settings, labels, cause):
    with pytest.raises(TagrankError, match=cause):
        train(Ranker(SAMPLE, settings), labels)


@pytest.mark.parametrize("option", ["--labels", "--corrections"])
def test_the_command_trains_on_corrections(tagrank, tmp_path, option):
    tagrank("sample", "-o", tmp_path / "sample.jsonl")
    REJECTIONS.save(tmp_path / "labels.csv")
    done = tagrank("train", "sample.jsonl", option, "labels.csv", "-o", "model.json", cwd=tmp_path)
    assert "Brier score" in done.stdout
    assert mean_score("sky", SAMPLE[450:], tmp_path / "model.json") < mean_score("sky", SAMPLE[450:])

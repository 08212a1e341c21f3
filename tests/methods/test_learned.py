import json
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tagrank_es import Ranker, Settings, TagrankError, rank
from tagrank_es.lexicon.embedding import split
from tagrank_es.methods.context import QueryContext
from tagrank_es.photo import MODALITIES
from tagrank_es.sample.photos import sample_photos
from tagrank_es.training.boosting import grow
from tests.strategies import collection

HERE = {"lat": 47.07, "lon": 15.44}


def scores(photo):
    return {tag.tag: tag.score for tag in photo.tags}


@pytest.fixture(scope="module")
def sample():
    return list(sample_photos())


@given(
    seed=st.integers(0, 10**6),
    photos=st.integers(1, 30),
    owners=st.sampled_from([1, 3, 100]),
    modalities=st.none() | st.sets(st.sampled_from(MODALITIES), min_size=1).map(tuple),
    k=st.sampled_from([1, 50, 1000]),
    suggest=st.sampled_from([0, 3]),
)
def test_every_tag_gets_a_probability_alone_as_in_a_batch(seed, photos, owners, modalities, k, suggest):
    records = collection(seed, photos, owners)
    for record in records[::3]:
        record["vectors"] = {"visual": np.random.default_rng(seed).normal(size=8) + len(record["tags"])}
    ranker = Ranker(records, Settings(modalities=modalities, k=k, suggest=suggest))
    ranked = list(ranker.rank_many(records))
    for record, photo in zip(records, ranked, strict=True):
        assert {tag.tag for tag in photo.tags if tag.source == "user"} == set(record["tags"])
        assert len(scores(photo)) == len(photo.tags) <= len(record["tags"]) + suggest
        assert all(0 <= tag.score <= 1 for tag in photo.tags)
    assert [ranker.rank(record) for record in records[:3]] == ranked[:3]


def test_noise_sinks_and_run_together_words_rise_with_no_voters_at_all():
    noise = [
        "nikond3100",
        "canoneos550d",
        "goldstaraward",
        "geo:lon=-122.47",
        "flickrdiamond",
        "2009",
        "35mm",
    ]
    good = ["goldengatebridge", "sunset", "playa"]
    record = {
        "id": "a",
        "tags": noise + good,
        "concepts": {"visual": {"bridge": 0.9, "sunset": 0.8, "beach": 0.7}},
    }
    found = scores(next(rank([record])))
    assert max(found[tag] for tag in noise) < 0.25 < min(found[tag] for tag in good)


@pytest.mark.parametrize(
    ("tag", "words"),
    [
        ("goldengatebridge", "golden gate bridge"),
        ("café2007", "cafe"),
        ("blackandwhite", "black and white"),
        ("上海", ""),
    ],
)
def test_tags_split_into_words(tag, words):
    assert split(tag) == tuple(words.split())


@pytest.mark.parametrize("modality", ["place", "event", "geo", "caption"])
def test_a_tag_that_other_people_confirm_is_not_noise(sample, modality):
    setting = {
        "location": HERE,
        "taken": "2012-09-01T12:00",
        "title": "Parade",
        "concepts": {"geo": {"square": 1}},
    }
    others = [{"id": f"n{n}", "owner": f"n{n}", "tags": ["zxqfest"], **setting} for n in range(12)]
    elsewhere = [{"id": f"g{n}", "concepts": {"geo": {"pier": 1}}} for n in range(12)]
    photo = {"id": "new", "tags": ["qzxfest", "zxqfest"], **setting}
    found = scores(Ranker([*sample, *others, *elsewhere], Settings(modalities=(modality,))).rank(photo))
    assert found["zxqfest"] > 0.5 > found["qzxfest"]


def test_an_owner_cannot_vouch_for_their_own_tag(sample):
    def evidence(copies):
        own = [replace(sample[0], id=f"own{n}", owner="keen", tags=["zxq", "bridge"]) for n in range(copies)]
        ranker = Ranker(sample + own)
        batch = ranker.encode(own[:1])
        return ranker.method.evidence(QueryContext(ranker.corpus, batch, ranker.settings), batch.tags)

    one, many = evidence(1), evidence(200)
    assert many.usage.owners.tolist() == one.usage.owners.tolist()
    assert many.usage.owners[0] == many.columns["looks.cosine"][0] == 0
    assert not any(votes.cast[:, 0].any() for votes in many.votes.values())


def test_a_foreign_tag_on_all_of_an_owners_photos_sinks_where_nothing_is_seen(sample):
    blind = [replace(photo, concepts={}, owner=photo.id, title="") for photo in sample]
    planted = [replace(p, owner="keen", tags=["penguin", *p.tags]) for p in blind[:60]]
    found = [scores(photo)["penguin"] for photo in Ranker(blind[60:] + planted).rank_many(planted)]
    assert fmean(found) < 0.3 < 0.6 < scores(next(rank([{"id": "a", "tags": ["penguin"]}])))["penguin"]


def test_one_owners_collection_still_tells_what_is_in_the_picture(sample):
    ranker = Ranker([replace(photo, owner="museum") for photo in sample])
    photo = replace(sample[0], id="new", owner="museum", tags=["desert", "nikon", "bridge"])
    assert ranker.rank(photo).tags[0].tag == "bridge"
    assert all(
        len(found.voters) > 10 for found in ranker.explain(photo).modalities if found.modality == "visual"
    )


def test_a_sorted_list_says_nothing_by_its_order(sample):
    ranker = Ranker(sample)
    batch = ranker.encode([{"id": "a", "tags": ["a", "b", "c"]}, {"id": "b", "tags": ["b", "a", "c"]}])
    columns = ranker.method.evidence(QueryContext(ranker.corpus, batch, ranker.settings), batch.tags).columns
    assert columns["list.place"].tolist() == [-1, -1, -1, 0, 1, 2]


def test_suggestions_find_a_hidden_tag_and_leave_the_other_scores_alone(sample):
    photo = replace(sample[0], tags=["forthbridge", "nikon"])
    plain, more = (scores(Ranker(sample, Settings(suggest=n)).rank(photo)) for n in (0, 2))
    assert "bridge" in more
    assert len(more) == 4
    assert plain.items() <= more.items()


def test_the_explanation_gives_the_score_and_reasons(sample):
    ranker = Ranker(sample)
    explained = {tag.tag: tag for tag in ranker.explain("1").tags}
    assert {name: tag.score for name, tag in explained.items()} == scores(ranker.rank("1"))
    assert "photos taken nearby have it" in explained["forthbridge"].reasons[0]
    assert "Words like this one seldom describe a photo." in explained["nikon"].reasons


def test_the_forest_predicts_what_it_was_grown_on_and_its_contributions_add_up():
    a, b = np.random.default_rng(0).random((2, 2000))
    trees = grow({"a": a, "b": b}, 2 * (a > 0.5) + b, np.ones(2000), 150, feature_fraction=1)
    table = trees.table({"a": a, "b": b}, np.ones(2000, bool))
    predicted = trees.forest.predict(table)
    assert np.abs(predicted - 2 * (a > 0.5) - b).mean() < 0.03
    assert trees.forest.contributions(table).sum(axis=0) + trees.forest.values[:, 0].sum() == pytest.approx(
        predicted
    )


@pytest.fixture(scope="module")
def trained(tagrank, sample, tmp_path_factory):
    """A team for whom the camera is what matters."""
    folder = tmp_path_factory.mktemp("trained")
    tagrank("sample", "-o", folder / "sample.jsonl")
    rows = [f"{p.id}\t{tag}\t{5 if tag in ('nikon', 'canon') else 1}" for p in sample[:200] for tag in p.tags]
    (folder / "labels.tsv").write_text("\n".join(["id\ttag\tgrade", *rows]))
    done = tagrank("train", "sample.jsonl", "--labels", "labels.tsv", "-o", "model.json", cwd=folder)
    return folder / "model.json", done.stdout


def test_training_moves_the_model_toward_a_teams_labels(trained, sample):
    model, report = trained
    unseen = [photo for photo in sample[200:] if "nikon" in photo.tags]
    before, after = (
        fmean(scores(photo)["nikon"] for photo in Ranker(sample, Settings(model=path)).rank_many(unseen))
        for path in (None, model)
    )
    assert before < 0.1 < 0.7 < after
    assert float(report.splitlines()[1].split()[2]) > float(report.splitlines()[1].split()[1])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda stored: stored.update(version=2), "its format is tagrank-model 2"),
        (lambda stored: stored["stages"][0][0].pop(), "not a model"),
        (dict.clear, "not a model"),
    ],
)
def test_a_wrong_model_file_is_refused(trained, tmp_path, damage, cause):
    stored = json.loads(trained[0].read_text())
    damage(stored)
    (tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(TagrankError, match=cause):
        Ranker([], Settings(model=tmp_path / "model.json"))

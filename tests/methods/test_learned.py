from random import Random
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tagrank_es import Ranker, Settings, rank
from tagrank_es.photo import MODALITIES
from tagrank_es.sample.photos import sample_photos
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


@pytest.mark.parametrize("modalities", [None, ("place",)])
def test_an_unknown_word_that_other_people_use_at_the_spot_is_not_noise(sample, modalities):
    others = [{"id": f"n{n}", "owner": f"n{n}", "tags": ["zxqfest"], "location": HERE} for n in range(12)]
    photo = {"id": "new", "tags": ["qzxfest", "zxqfest"], "location": HERE}
    found = scores(Ranker([*sample, *others], Settings(modalities=modalities)).rank(photo))
    assert found["zxqfest"] > 0.25 > 0.2 > found["qzxfest"]


@pytest.mark.parametrize("modality", ["place", "event", "geo", "caption"])
def test_votes_in_each_modality_raise_a_tag(sample, modality):
    setting = {
        "location": HERE,
        "taken": "2012-09-01T12:00",
        "title": "Parade",
        "concepts": {"geo": {"square": 1}},
    }

    def score(theirs):
        others = [{"id": f"n{n}", "owner": f"n{n}", "tags": [theirs], **setting} for n in range(12)]
        far = [
            {"id": f"f{n}", "owner": f"f{n}", "tags": ["flag" if theirs == "hat" else "hat"]}
            for n in range(12)
        ]
        ranker = Ranker([*sample, *others, *far], Settings(modalities=(modality,)))
        return ranker.rank({"id": "new", "tags": ["flag"], **setting}).tags[0].score

    assert score("flag") > score("hat") + 0.05


def features(ranker, photos):
    context, method = ranker.context(ranker.encode(photos))
    return method.features(context, context.batch.tags)


def test_an_owner_cannot_vouch_for_their_own_tag(sample):
    own = [
        replace(photo, id=f"own{photo.id}", owner="keen", tags=["zxq", "bridge"]) for photo in sample[:100]
    ]
    found = features(Ranker(sample + own), own[:1])
    names = ("usage.voices", "concept_centroid.cosine", "cooccurrence.implied", "location.region")
    for name in (*names, "visual_votes.votes", "place_votes.votes", "caption_votes.votes"):
        assert found.column(name)[0] == 0 < found.column("usage.voices")[1]


def test_a_foreign_tag_on_all_of_an_owners_photos_sinks_where_nothing_is_seen(sample):
    blind = [replace(photo, concepts={}, owner=photo.id, title="") for photo in sample]
    planted = [replace(p, owner="keen", tags=["penguin", *p.tags]) for p in blind[:60]]
    found = [scores(photo)["penguin"] for photo in Ranker(blind[60:] + planted).rank_many(planted)]
    assert fmean(found) < 0.4 < 0.5 < scores(next(rank([{"id": "a", "tags": ["penguin"]}])))["penguin"]


def test_one_owners_collection_still_tells_what_is_in_the_picture(sample):
    ranker = Ranker([replace(photo, owner="museum") for photo in sample])
    photo = replace(sample[0], id="new", owner="museum", tags=["desert", "nikon", "bridge"])
    assert ranker.rank(photo).tags[0].tag == "bridge"
    assert all(
        len(found.voters) > 10 for found in ranker.explain(photo).modalities if found.modality == "visual"
    )


@given(seed=st.integers(0, 10**6), owners=st.sampled_from([1, 3, 100]))
def test_the_order_of_tags_changes_nothing(seed, owners):
    records, chance = collection(seed, 20, owners), Random(seed)
    for record in records[:4]:
        record["tags"] = [*record["tags"], *(f"tag{n}" for n in range(chance.randrange(50)))]
    shuffled = [record | {"tags": chance.sample(record["tags"], len(record["tags"]))} for record in records]
    assert list(rank(shuffled)) == list(rank(records))


def test_forms_of_one_word_share_their_votes_and_an_owner_has_one_vote_for_them_all(sample):
    def votes(theirs, asked):
        others = [{"id": f"n{n}", "owner": f"n{n}", "tags": theirs, "location": HERE} for n in range(12)]
        found = features(Ranker([*sample, *others]), [{"id": "new", "tags": [asked], "location": HERE}])
        return np.expm1(found.column("place_votes.votes")[0])

    assert votes(["horse"], "horse") == pytest.approx(12)
    assert votes(["horse"], "horses") == pytest.approx(12)
    assert votes(["horses", "#horse", "pferd", "caballo"], "лошадь") == pytest.approx(12)


@pytest.mark.parametrize(
    ("tag", "title"),
    [
        ("pirangaludoviciana", "Western Tanager (Piranga ludoviciana)"),
        ("castellodelbuonconsiglio", "Castello del Buonconsiglio"),
    ],
)
def test_an_unknown_word_is_judged_by_the_caption(sample, tag, title):
    ranker = Ranker(sample)
    named, other = (
        scores(ranker.rank({"id": "new", "title": t, "tags": [tag]}))[tag] for t in (title, "Lunch")
    )
    assert named > max(0.5, other)


@pytest.mark.parametrize(
    ("tag", "title", "share"),
    [
        ("goldengate", "The Golden Gate!", 1),
        ("são paulo", "SAO-PAULO at night", 1),
        ("dog", "Two dogs", 1),
        ("us", "A house", 0),
        ("富士山", "朝の富士山", 1),
        ("forthbridge", "The bridge", 3 / 8),
        ("!!!", "!!!", 0),
    ],
)
def test_a_tag_is_found_in_the_title(tag, title, share):
    photos = [{"id": "1", "title": title, "tags": [tag]}]
    assert features(Ranker(photos), photos).column("caption.in_title")[0] == pytest.approx(share)


def test_suggestions_find_a_hidden_tag_and_leave_the_other_scores_alone(sample):
    photo = replace(sample[0], tags=["forthbridge", "nikon"])
    plain, more = (scores(Ranker(sample, Settings(suggest=n)).rank(photo)) for n in (0, 2))
    assert more.keys() - plain.keys() <= {"bridge", "river", "train", "steel", "sky", "scotland"}
    assert len(more) == 4
    assert plain.items() <= more.items()


def test_the_explanation_gives_the_score_and_reasons(sample):
    ranker = Ranker(sample)
    explained = {tag.tag: tag for tag in ranker.explain("1").tags}
    assert {name: tag.score for name, tag in explained.items()} == scores(ranker.rank("1"))
    assert any("near" in reason or "look" in reason for reason in explained["forthbridge"].reasons)
    assert "Words like this one seldom describe a photo." in explained["nikon"].reasons


def test_the_first_reason_agrees_with_the_score(sample):
    ranker, first_reasons = Ranker(sample), {True: set(), False: set()}
    for photo in sample[:60]:
        for tag in ranker.explain(photo).tags:
            first_reasons[tag.score >= 0.5].add(tag.reasons[0])
            assert not tag.reasons[0].startswith("But")
    assert min(map(len, first_reasons.values())) > 2
    assert first_reasons[True].isdisjoint(first_reasons[False])


@pytest.mark.parametrize("tag", ["nikon", "dog", "zxq"])
def test_an_only_tag_is_told_nothing_of_what_the_photo_lacks(sample, tag):
    (explained,) = Ranker(sample).explain({"id": "new", "tags": [tag]}).tags
    assert explained.reasons
    for lacking in ("other tags", "title", "nearby", "look", "owner"):
        assert lacking not in " ".join(explained.reasons)

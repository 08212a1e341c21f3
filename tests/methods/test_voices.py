"""Missing owners, few owners and spam, on the made-up sample."""

from datetime import datetime
from statistics import fmean

import numpy as np
import pytest
from msgspec.structs import replace

from tagrank_es import Photo, Ranker
from tagrank_es.methods.voices import Voices
from tagrank_es.photo import Location
from tagrank_es.sample.photos import sample_photos

SAMPLE = list(sample_photos())
BLIND = [replace(photo, concepts={}) for photo in SAMPLE]


def scores(voters, asked):
    return {(photo.id, tag.tag): tag.score for photo in Ranker(voters).rank_many(asked) for tag in photo.tags}


def voices(voters, asked):
    ranker = Ranker(voters)
    return ranker.corpus.statistics().derive(Voices)(ranker.encode(asked)).tolist()


def test_each_of_many_owners_is_one_voice():
    pairs = set(zip(voices(SAMPLE, SAMPLE), (photo.owner for photo in SAMPLE), strict=True))
    assert len(pairs) == len(dict(pairs)) == len({photo.owner for photo in SAMPLE})


@pytest.mark.parametrize("owner", [None, "museum"])
def test_a_burst_is_one_voice_where_owners_say_nothing(owner):
    here, there, noon = Location(47.07, 15.44), Location(47.2, 15.44), datetime(2012, 9, 1, 12)
    fields = [
        *[{"location": here, "tags": [tag]} for tag in "ab"],
        {"location": there},
        *[{"taken": noon.replace(hour=hour)} for hour in (9, 15)],
        {"taken": noon.replace(day=2)},
        {"tags": ["a", "b"]},
        {"tags": ["B", "a"]},
        {"tags": ["a"]},
    ]
    photos = [Photo(id=str(number), owner=owner, **own) for number, own in enumerate(fields)]
    found = voices(photos, photos)
    assert [found.index(voice) for voice in found] == [0, 0, 2, 3, 3, 5, 6, 6, 8]


@pytest.mark.parametrize("owners", [1, 9, 29])
def test_one_more_owner_changes_little(owners):
    few = [replace(photo, owner=f"o{number // 12 % owners}") for number, photo in enumerate(BLIND)]
    before, after = scores(few, few), scores([*few, replace(BLIND[0], id="new", owner="newcomer")], few)
    assert fmean((before[key] < 0.2) != (after[key] < 0.2) for key in before) < 0.02


@pytest.mark.parametrize("owner", [None, "museum"])
def test_camera_tags_sink_whoever_owns_them(owner):
    photos = [replace(photo, owner=owner) for photo in BLIND]
    found = [
        score for (_, tag), score in scores(photos, photos).items() if tag in ("nikon", "iphone", "50mm")
    ]
    assert np.mean(np.array(found) >= 0.2) < 0.03


def test_ownerless_records_at_one_spot_cannot_vouch_for_each_other():
    spam = [Photo(id=f"spam{n}", tags=["buycheapzq"], location=SAMPLE[0].location) for n in range(5)]
    assert max(scores(BLIND + spam, spam).values()) < 0.2


def test_owners_with_one_list_count_as_one_voice():
    def voices_for(lists):
        photos = [Photo(id=f"n{n}", owner=f"n{n}", tags=["zxq", *tags]) for n, tags in enumerate(lists)]
        ranker = Ranker(SAMPLE + photos)
        context, method = ranker.context(ranker.encode([{"id": "new", "tags": ["zxq"]}]))
        return np.expm1(method.features(context, context.batch.tags).column("usage.voices")[0])

    assert voices_for([[f"own{n}{letter}" for letter in "abcde"] for n in range(12)]) == pytest.approx(12)
    assert voices_for([list("abcde")] * 12) == pytest.approx(1)
    assert voices_for([[*(f"same{m}" for m in range(30)), f"own{n}"] for n in range(12)]) < 4


def test_an_honest_use_outscores_a_rings():
    words = ["sunset", "beach", "mountain", "dog"]
    ring = [
        replace(photo, owner=f"ring{number // 12}", tags=list(dict.fromkeys(photo.tags + words)))
        for number, photo in enumerate(BLIND[:144])
    ]
    found = scores(BLIND[144:] + ring, BLIND[144:] + ring)
    for word in words:
        honest = np.array([found[photo.id, word] for photo in BLIND[144:] if word in photo.tags])
        pasted = np.array([found[photo.id, word] for photo in BLIND[:144] if word not in photo.tags])
        assert np.mean(honest[:, None] > pasted) > 0.9

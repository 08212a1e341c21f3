"""What may spread from one photo to another, and what may not."""

from contextlib import contextmanager
from datetime import datetime, timedelta

import pytest

from tagrank_es import Correction, Photo, Ranker
from tagrank_es.photo import Location
from tests.search.world import KILN, SECRETS, matches, photo, public_photos, several


@contextmanager
def corrected(engine, correction):
    engine.correct(correction)
    try:
        yield
    finally:
        engine.correct(correction, undo=True)


def test_a_photo_is_found_by_tags_that_its_owner_did_not_type(engine):
    match = matches(engine, "dog")["bare dog"]
    assert (match.reasons[0].source, match.photo.tags, match.photo.ranking.tags) == ("inferred", [], [])
    assert match.photo.inferred["dog"] == pytest.approx(match.score, abs=0.02)
    assert match.score > matches(engine, "dog")["pasted dog"].score
    assert "bare dog" not in matches(engine, "dog", tagged=True)


def test_private_photos_teach_nothing_and_are_never_found(engine):
    assert [engine.search(text).total for text in ("wombat", "classified")] == [0, 0]
    without = Ranker(public_photos())
    for text in ("dog", "plank"):
        found, expected = matches(engine, text), matches(without, text)
        assert [(n, m.reasons) for n, m in found.items()] == [(n, m.reasons) for n, m in expected.items()]
    assert engine.cards([SECRETS[0].id])[0].inferred == {}


def test_the_same_photos_teach_once_they_are_public():
    shown = several("shown", SECRETS[0].tags, concepts=SECRETS[0].concepts)
    assert "bare shed" in matches(Ranker([*public_photos(), *shown]), "wombat")


def test_one_owners_tag_stays_with_that_owner(engine):
    assert {match.photo.owner for match in matches(engine, "kiln").values()} == {"potter"}


@pytest.mark.parametrize(("others", "spreads"), [(1, False), (2, True)])
def test_a_tag_needs_three_owners(others, spreads):
    ranker = Ranker([*public_photos(), *several("more", ["kiln"], count=others, concepts=KILN)])
    assert ("bare kiln" in matches(ranker, "kiln")) == spreads


def test_one_burst_of_ownerless_photos_is_one_voice():
    fields = {"tags": ["kiln"], "concepts": KILN, "location": Location(10, 10), "taken": datetime(2013, 5, 5)}
    ranker = Ranker([*public_photos(), *(Photo(id=f"burst{number}", **fields) for number in range(9))])
    assert "bare kiln" not in matches(ranker, "kiln")


@pytest.mark.parametrize("text", ["jennifer", "Jennifer Smith", "nikon", "abigfave", "2011"])
def test_names_of_people_gear_awards_and_dates_never_spread(engine, text):
    assert "bare party" in matches(engine, "cake")
    found = matches(engine, text)
    assert "party0" in found
    assert {reason.source for match in found.values() for reason in match.reasons} == {"tag"}


def test_one_persons_library_learns_from_itself_but_no_unknown_word():
    def mine(name, day, tags, concepts):
        return photo(name, tags, "me", concepts=concepts, taken=datetime(2013, 1, 1) + timedelta(9 * day))

    others = [mine(each.id, day, each.tags, each.concepts) for day, each in enumerate(public_photos()[:120])]
    kilns = [mine(f"kiln{day}", day, ["kiln", "xqzvik"], KILN) for day in range(8)]
    ranker = Ranker([*others, *kilns, mine("bare", 0, [], KILN)])
    assert ["bare" in matches(ranker, text) for text in ("kiln", "xqzvik")] == [True, False]


def test_a_place_does_not_spread_to_a_photo_from_elsewhere():
    scottish = public_photos()[0]
    places = {"here": scottish.location, "elsewhere": Location(-33.9, 151.2)}
    added = [photo(name, concepts=scottish.concepts, location=place) for name, place in places.items()]
    added.append(photo("tagged elsewhere", ["japan"], concepts=scottish.concepts))
    found = matches(Ranker([*public_photos(), *added]), "scotland")
    assert found.keys() & {each.id for each in added} == {"here"}


@pytest.mark.parametrize("photo_id", ["bare dog", "captioned dog", "pasted dog", "poodle"])
def test_a_rejected_tag_stops_matching_at_once(engine, photo_id):
    with corrected(engine, Correction("reject", photo_id, "Dogs" if photo_id == "bare dog" else "dog")):
        assert photo_id not in {*matches(engine, "dog"), *matches(engine, "Hund")}
    assert photo_id in matches(engine, "dog")


def test_a_confirmed_tag_comes_first_at_once(engine):
    with corrected(engine, Correction("confirm", "bare shed", "dog")):
        first = engine.search("dogs").matches[0]
    assert (first.photo.id, first.score, first.reasons[0].source) == ("bare shed", 1, "tag")


def test_a_muted_owners_photo_is_not_found_by_its_look_or_its_title(engine):
    with corrected(engine, Correction("mute", id="captioned dog")):
        assert "captioned dog" not in {*matches(engine, "dog"), *matches(engine, "play")}
    assert "captioned dog" in matches(engine, "play")


def test_a_photo_gets_the_same_tags_alone_as_in_a_batch(in_memory):
    batch = in_memory.encode(public_photos()[::40])
    assert [in_memory.index_batch(one)[0] for one in batch.pieces(1)] == in_memory.index_batch(batch)


@pytest.mark.parametrize("photos", [[photo("1")], [photo("1", ["dog"], private=True)]])
def test_a_collection_that_teaches_nothing_can_be_searched(photos):
    assert Ranker(photos).search("dog").missing == ["dog"]

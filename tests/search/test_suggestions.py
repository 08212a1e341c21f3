"""Suggestions, which come from the same inference as search's inferred tags."""

import pytest

from tagrank_es import Index, Ranker
from tagrank_es.methods.inference.suggestions import LEAST_SCORE
from tests.search.world import DOG, KILN, PARTY, SHED, all_photos, photo, public_photos, several

STREET = {"visual": {"asphalt": 0.9, "lamp": 0.8}}


@pytest.fixture
def suggest(engine):
    ranker = engine.ranker() if isinstance(engine, Index) else engine
    return lambda *fields, **more: scores(ranker, photo("new", *fields, **more))


def scores(ranker, new):
    return {tag.tag: tag.score for tag in ranker.suggest(new, 20).tags}


def test_a_photo_without_tags_is_offered_what_it_shows(suggest):
    found = suggest(concepts=DOG)
    assert next(iter(found)) == "dog"
    assert found.keys() <= {"dog", "puppy", "grass", "park", "ball", "england", "london"}
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert min(found.values()) >= LEAST_SCORE


def test_a_title_alone_is_enough(suggest):
    assert "lighthouse" in suggest(title="Lighthouse on the coast")


def test_nothing_is_offered_where_nothing_is_likely(suggest):
    assert suggest(["nikon", "2013"]) == suggest() == {}


def test_no_name_gear_award_or_date_is_offered(suggest):
    assert list(suggest(concepts=PARTY)) == ["cake"]


@pytest.mark.parametrize("tag", ["Dogs", "#dog", "DOG", "perros"])
def test_no_second_form_of_a_tag_is_offered(suggest, tag):
    assert not suggest([tag], concepts=DOG).keys() & {"dog", "Hunde"}


def test_neither_private_photos_nor_one_owner_teach_others(suggest):
    assert "wombat" not in suggest(concepts=SHED)
    assert "kiln" not in suggest(concepts=KILN)


def test_both_engines_offer_the_same(in_memory, on_server):
    photos = all_photos()[::30]
    one, other = (ranker.changed(suggest=5).rank_many(photos) for ranker in (in_memory, on_server.ranker()))
    assert list(one) == list(other)


@pytest.mark.parametrize(("tags", "offered"), [(["Häuser", "Wolken"], "Straße"), (["houses"], "street")])
def test_the_photos_language_is_used_in_a_typed_spelling(tags, offered):
    taught = [
        *several("de", ["Straße", "Stadt"], concepts=STREET),
        *several("en", ["street"], concepts=STREET),
    ]
    found = scores(Ranker([*public_photos(), *taught]), photo("new", tags, concepts=STREET))
    assert found.keys() & {"Straße", "strasse", "straße", "street"} == {offered}


@pytest.mark.parametrize(("own", "taught"), [("rain", "rainy"), ("sky", "blue sky"), ("second life", "life")])
def test_a_rephrasing_is_not_offered(own, taught):
    ranker = Ranker([*public_photos(), *several("taught", [own, taught, "lamp"], concepts=STREET)])
    assert scores(ranker, photo("new", [own], concepts=STREET)).keys() & {taught, "lamp"} == {"lamp"}


def test_a_rare_animal_is_not_taken_for_a_common_one():
    goat = {"visual": {"goat": 0.98, "grass": 0.6}}
    photos = [*public_photos(), *several("tagged", ["goat"], count=3), *several("bare", [], concepts=goat)]
    found = scores(Ranker(photos), photo("new", concepts=goat))
    assert found.keys() & {"goat", "dog"} == {"goat"}


def test_a_word_of_two_languages_does_not_change_the_photos():
    ranker = Ranker([*public_photos(), *several("es", ["perro", "parque"], concepts=DOG)])
    assert "dog" in scores(ranker, photo("new", ["llama", "zoo"], concepts=DOG))

"""What people type, on both engines."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tagrank_es import SettingsError
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.search.terms import terms_of
from tagrank_es.writers import write_records
from tests.search.world import all_photos, matches

SYNTAX = ["dog OR cat", "tags:dog", "do*", "-dog", "dog^9 ~2", '"dog', "{}", "\\", "/.*/", "\x00", "\ud800"]


def sources(match):
    return [(reason.word, reason.source, reason.tag) for reason in match.reasons]


@pytest.mark.parametrize(
    "text", ["DOG", "dOgS", " #dog ", "the dogs!", "photos of dogs", "ｄｏｇ", "dog, dogs"]
)
def test_case_plurals_and_filler_change_nothing(engine, text):
    assert list(matches(engine, text)) == list(matches(engine, "dog"))


@pytest.mark.parametrize("text", ["Hund", "perros", "собака", "犬"])
def test_another_language_finds_the_same_photos_first(engine, text):
    assert list(matches(engine, text))[:30] == list(matches(engine, "dog"))[:30]


@pytest.mark.parametrize(
    ("text", "photo_id", "tag"),
    [
        ("new york", "manhattan", "newyork"),
        ("joshuatree", "spaced", "Joshua Tree"),
        ("dog", "german", "Hunde"),
        ("dog", "poodle", "Poodle"),
        ("animals", "poodle", "Poodle"),
        ("plant life", "rose", "rose"),
        ("c++", "syntax", "c++"),
        ("*", "syntax", "*"),
    ],
)
def test_a_hit_names_the_tag_that_matched(engine, text, photo_id, tag):
    assert {(reason.source, reason.tag) for reason in matches(engine, text)[photo_id].reasons} == {
        ("tag", tag)
    }


def test_a_misspelt_word_is_set_right_unless_it_is_quoted(engine):
    assert engine.search("Mountian lake") == engine.search("mountain lake")
    assert engine.search('"mountian"').missing == ["mountian"]


def test_an_adjective_finds_its_noun(engine):
    assert list(matches(engine, "foggy"))[:10] == list(matches(engine, "fog"))[:10] != []


def test_a_name_is_not_its_words(engine):
    assert list(matches(engine, "New York")) == ["manhattan"]


def test_a_word_is_found_within_a_longer_tag(engine):
    assert {r.tag for match in matches(engine, "gate").values() for r in match.reasons} >= {
        "goldengatebridge"
    }


def test_photos_with_all_the_words_come_first(engine):
    found = matches(engine, "red car at night")
    assert next(iter(found)) == "red car"
    assert sources(found["red car"]) == [(word, "tag", word) for word in ("red", "car", "night")]
    assert sources(found["blue car"]) == [("car", "tag", "car")]
    assert next(iter(matches(engine, "bluecar"))) == "blue car"


def test_a_place_and_a_subject(engine):
    first = list(matches(engine, "bridge in Scotland"))[:40]
    assert {int(photo_id) % 12 for photo_id in first} == {1}


def test_what_is_quoted_must_match(engine):
    assert set(matches(engine, 'red "car"')) == {"red car", "blue car"}
    assert set(matches(engine, "“accordions on a wall”")) == {"titled"}


def test_a_word_that_no_tag_covers_is_looked_for_in_captions(engine):
    found = matches(engine, "Accordion")
    assert [(name, match.reasons[0].source) for name, match in found.items()] == [
        ("titled", "title"),
        ("described", "description"),
    ]


def test_an_empty_result_says_which_word_found_nothing(engine):
    for text, options in [("unicorn", {}), ('dog "unicorn"', {}), ("dog unicorn", {"tagged": True})]:
        found = engine.search(text, **options)
        assert (found.total, found.missing) == (0, ["unicorn"])
    found = engine.search("dog unicorn")
    assert (found.total, found.missing) == (engine.search("dog").total, ["unicorn"])
    assert engine.search("dog accordion", size=1).missing == []


def test_a_strict_search_takes_just_the_photos_with_the_tag(engine):
    having = {photo.id for photo in all_photos() if "dog" in photo.tags and not photo.private}
    assert set(matches(engine, "Dog", tagged=True)) == having < set(matches(engine, "dog"))


def test_pages_follow_each_other(engine):
    pages = [engine.search("sky sea", size=7, offset=offset).matches for offset in (0, 7, 14)]
    assert [match.photo.id for page in pages for match in page] == list(matches(engine, "sky sea"))[:21]


@pytest.mark.parametrize("text", SYNTAX, ids=ascii)
def test_text_is_never_query_syntax(engine, text):
    assert set(matches(engine, text)) <= {*matches(engine, "dog"), "syntax"}


@pytest.mark.parametrize("text", ["", " ", "a" * 1_001, " ".join(f"w{n}x" for n in range(40))], ids=len)
def test_text_past_the_limits_is_refused(engine, text):
    with pytest.raises(SettingsError, match="search for"):
        engine.search(text)


def test_the_longest_query_is_answered(engine):
    words = sorted({tag for photo in all_photos()[:600] for tag in photo.tags if tag.isalpha()})[:32]
    assert engine.search(", ".join(words)).total >= 600


@pytest.mark.parametrize(
    "text",
    ["dog", "sunset sea", "Hunde", "animal", "accordion", '"the bridge" fog', "nikon 2013", *SYNTAX],
    ids=ascii,
)
def test_both_engines_give_the_same_results(in_memory, on_server, text):
    one, other = (engine.search(text, size=1_000) for engine in (in_memory, on_server))
    assert (one.tags, one.total, one.missing) == (other.tags, other.total, other.missing)
    assert [(m.photo.id, m.reasons, m.photo.inferred) for m in one.matches] == [
        (m.photo.id, m.reasons, m.photo.inferred) for m in other.matches
    ]
    assert [m.score for m in one.matches] == pytest.approx([m.score for m in other.matches], abs=1e-5)


@given(st.text(min_size=1, max_size=30).filter(str.strip))
@example('""')
@example('" " the')
def test_any_text_gives_terms(text):
    terms = terms_of(text, Lexicon.load())
    assert terms
    assert all(term.senses and term.spellings for term in terms)


def test_a_file_is_searched_without_a_server(tagrank, tmp_path, in_memory):
    write_records(all_photos(), file := tmp_path / "photos.jsonl")
    done = tagrank("search", "Dogs", "unicorn", "-n", 5, "--corpus", file)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["id"] for line in lines] == list(matches(in_memory, "dogs unicorn"))[:5]
    assert {line["reasons"][0]["word"] for line in lines} == {"dogs"}
    assert "nothing was found for 'unicorn'" in done.stderr

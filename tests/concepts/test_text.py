import os
import random

import pytest

from scripts.build_wordnet import DEBIAN_WORDNET, open_wordnet
from tagrank_es import Recipe
from tagrank_es.lexicon.wordnet import base_forms, in_dictionary
from tagrank_es.records import parse_record


def concepts(modality="text", recipe=None, **fields):
    batch = (recipe or Recipe()).encode([parse_record({"id": "a", **fields})])
    return set(batch.concepts[modality].names) if modality in batch.concepts else set()


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (
            "Sunset from the beach on Big Corn Island",
            {"sunset", "beach", "big", "corn", "island", "big corn", "corn island"},
        ),
        ("Geese, and the children's rocks", {"goose", "child", "rock", "child rock"}),
        ('<a href="http://example.org/x">Dusk</a> &amp; tide<script>alert(1)</script>', {"dusk", "tide"}),
        ("IMG_0520", set()),
        ("DSCN0010.JPG", set()),
        ("P1030245 harbour", {"harbour"}),
        (
            "Sonnenuntergang über München",
            {"sonnenuntergang", "über", "münchen", "sonnenuntergang über", "über münchen"},
        ),
        ("सूर्यास्त", {"सूर्यास्त"}),
        ("上海夜景", {"上海", "海夜", "夜景"}),
    ],
)
def test_concepts_of_a_title(title, expected):
    assert concepts(title=title) == expected


def test_tags_are_text_but_no_caption():
    fields = {"title": "Fog", "tags": ["Border Collies", "sheep", "geo:lat=48.85"]}
    assert concepts(**fields) == {"fog", "border", "collie", "border collie", "sheep"}
    assert concepts("caption", **fields) == {"fog"}


def test_a_vocabulary_restricts_the_concepts(tmp_path):
    listed = tmp_path / "senticnet.txt"
    listed.write_text("\ufeffCONCEPT\tPOLARITY\ncorn_island\t0.3\n\nBeaches\t0.9\n")
    recipe = Recipe.from_files(text_vocabulary=listed)
    assert concepts(recipe=recipe, title="Sunset from the beach on Big Corn Island") == {
        "beach",
        "corn island",
    }


def test_a_record_keeps_its_own_concepts_beside_one_that_needs_them_made():
    photos = [{"id": "a", "title": "Fog"}, {"id": "b", "title": "Fog", "concepts": {"text": {"Mist": 2}}}]
    assert Recipe().encode(list(map(parse_record, photos))).concepts["text"].dicts() == [
        {"fog": 1},
        {"Mist": 1},
    ]


def test_the_filter_wants_every_word_in_the_dictionary():
    assert all(map(in_dictionary, ["dogs", "border collie", "red dog", "st. louis"]))
    assert not any(map(in_dictionary, ["nikond90", "red qwxz", "goldengatebridge", "上海", ""]))


@pytest.mark.skipif(
    not DEBIAN_WORDNET.is_dir() and "CI" not in os.environ, reason="needs Debian's wordnet-base"
)
def test_the_table_agrees_with_nltk():
    with open_wordnet() as wordnet:
        words = random.Random(0).sample(sorted(filter(str.isalpha, wordnet.all_lemma_names())), 1000)
        for form in [
            "geese",
            "axes",
            "better",
            *(word + end for word in words for end in ("", "s", "es", "ing")),
        ]:
            assert set(base_forms(form)) == {
                (part, base) for part in "nvar" for base in wordnet._morphy(form, part)
            }

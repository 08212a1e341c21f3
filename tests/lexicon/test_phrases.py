import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagrank_es.lexicon.lexicon import Lexicon


@pytest.mark.parametrize(
    "text",
    [
        *("A dog on the beach", "dogs, beaches!", "#dog #beach", "the dog's beach", "Hund am Strand"),
        *("un chien sur la plage", "perros en la playa", "собаки на пляже", "σκύλος στην παραλία"),
        *("الكلب على الشاطئ", "海辺の犬", "海滩上的狗", "해변의 개", "หมาบนชายหาด", "dog在海滩"),
    ],
)
def test_text_in_any_language_has_the_same_terms(ask, text):
    assert sorted(ask.terms(text)) == ["beach", "dog"]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("hot dog in New York", "hotdog newyork"),
        ("new, york", "new york"),
        ("Los Angeles at night", "losangeles night"),
        ("la torre Eiffel de noche", "eiffeltower night"),
        ("car pet man go", "car pet man go"),
        ("l'église d'été", "church summer"),
        ("die Brücke", "bridge"),
        ("live and let die", "live let die"),
        ("chat sur un toit", "cat roof"),
        ("초상권의 개", "초상권 dog"),
        ("50mm 1.4", "50mm 1.4"),
        ("* ?", ""),
    ],
)
def test_phrases_and_stop_words(ask, text, terms):
    assert ask.terms(text) == terms.split()


@pytest.mark.parametrize(("word", "other"), [("chat", "cat"), ("see", "lake"), ("crane", "cranebird")])
def test_a_word_alone_has_its_other_senses(word, other):
    (phrase,) = Lexicon.load().phrases(word)
    assert (phrase.sense, other in phrase.other_senses) == (word, True)


@pytest.mark.parametrize("text", ["sky", "red", "pet", "night sky", "gift shop sign"])
def test_plain_english_gets_no_senses_from_other_languages(text):
    assert [phrase for phrase in Lexicon.load().phrases(text) if phrase.other_senses] == []


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text(max_size=30) | st.text("の犬が海的狗개의 '.-1aบนี่", max_size=12))
def test_any_text_can_be_cut(text):
    assert all(phrase.text and phrase.sense for phrase in Lexicon.load().phrases(text))

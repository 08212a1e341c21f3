from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon import memo
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.lexicon.table import LANGUAGES
from tagrank_es.photo import KINDS, tag_key

LEXICON = Lexicon.load()


@pytest.mark.parametrize(
    ("sense", "tags"),
    [
        ("dog", "dog|Dogs|#dog|#Dogs|ｄｏｇ|Hund|Hunde|chiens|собаки|犬|🐕"),
        ("joshuatree", "joshua tree|JoshuaTree|joshua_tree|joshua-trees|Yucca brevifolia"),
        ("leaf", "leaves|feuilles|foglie"),
        ("child", "children|enfants"),
        ("bear", "bears|Bär|Bären|baeren"),
        ("harbor", "harbour|harbours"),
        ("redcar", "red cars|redcars"),
        ("saopaulo", "São Paulo|saopaulo|sao paulo"),
        ("munich", "München|muenchen|Мюнхен|ミュンヘン|慕尼黑"),
        ("newyork", "NYC|New York City|Nova Iorque|뉴욕"),
        ("cranebird", "Kranich|grulla"),
        ("nicecity", "Nizza|Ницца"),
        ("teton", "Tetons"),
        ("lisbon", "Lisboa|Lissabon|Lisbonne"),
        ("eiffeltower", "Eiffel Tower|torre Eiffel|Eiffelturm"),
        ("blackandwhite", "b&w|black & white|noir et blanc|biancoenero"),
        ("castellodelbuonconsiglio", "Castello del Buonconsiglio|castellodelbuonconsiglio"),
        ("guzikowski", "Guzikowski|#guzikowski"),
    ],
)
def test_spellings_share_a_sense(ask, sense, tags):
    assert {tag: ask.senses(tag)[0] for tag in tags.split("|")} == dict.fromkeys(tags.split("|"), sense)


BUTTERFLY = (
    "de:Schmetterling es:mariposas fr:papillons it:farfalla pt:borboleta nl:vlinder ca:papallona sv:fjäril "
    "da:sommerfugl nb:sommerfugl fi:perhonen pl:motyl cs:motýl sk:motýľ sl:metulj hr:leptir ro:fluture "
    "hu:pillangó tr:kelebek el:πεταλούδα ru:бабочка uk:метелик bg:пеперуда ar:فراشة he:פרפר fa:پروانه "
    "hi:तितली ja:蝶 zh:蝴蝶 ko:나비 th:ผีเสื้อ vi:bướm id:kupu-kupu"
)


def test_every_language_is_translated(ask):
    words = dict(pair.split(":") for pair in BUTTERFLY.split())
    assert set(words) == set(LANGUAGES[2:])
    senses = {language: ask.senses(word)[0] for language, word in words.items()}
    assert senses == dict.fromkeys(words, "butterfly")
    assert [code for code, word in words.items() if code not in LEXICON.language_of(tag_key(word))] == []


@pytest.mark.parametrize(
    "tags",
    [
        *("glass|glasses", "wood|woods", "new|news", "pari|paris", "len|lens", "build|building"),
        *("white sand|White Sands", "c|c++|c#", "1.4|14", "geo:lon=-3.1|geo:lon=3.1", "schön|schon", "が|か"),
    ],
)
def test_different_words_stay_apart(ask, tags):
    assert len({ask.senses(tag)[0] for tag in tags.split("|")}) == tags.count("|") + 1


@pytest.mark.parametrize(
    ("tags", "sense"),
    [
        ("see", "see"),
        ("see,look,eyes", "see"),
        ("see,berge,wald", "lake"),
        ("gift,christmas", "gift"),
        ("gift,weihnachten", "gift"),
        ("gift,schlange,gefahr", "poison"),
        ("chat,messenger", "chat"),
        ("chat,chaton,noir", "cat"),
        ("mare,horse,foal", "mare"),
        ("mare,spiaggia,tramonto", "sea"),
        ("red,rojo,flor", "red"),
        ("canon,cañón,montaña", "canon"),
        ("눈,겨울,산", "snow"),
        ("눈,얼굴,입술", "eye"),
        ("apple,orchard", "apple"),
        ("apple,ipod", "appleinc"),
        ("apples,ipod", "apple"),
        ("bears,cubs,alaska", "bear"),
        ("bears,chicago,nfl", "bearsteam"),
        ("glasses,portrait", "glasses"),
        ("glasses,wine", "glass"),
    ],
)
def test_the_other_tags_settle_an_ambiguous_one(ask, tags, sense):
    assert ask.senses(*tags.split(","))[0] == sense


@pytest.mark.parametrize("name", ["lomo", "dof", "maui", "zion", "konark", "usvi", "nikon", "ben", "kurt"])
def test_a_name_is_not_taken_for_a_word_of_another_language(ask, name):
    assert ask.senses(name) == [name]


@pytest.mark.parametrize(
    ("sense", "words"),
    [
        ("newyork", "new york"),
        ("sunset", "sunset"),
        ("kingscanyonnationalpark", "kings canyon national park"),
        ("sonnenblumenfeld", "sunflower field"),
        ("東京の桜並木", "tokyo"),
        ("appleinc", "apple inc"),
        ("2013", ""),
    ],
)
def test_the_words_in_a_sense(sense, words):
    found = " ".join(LEXICON.words(sense))
    assert found == words or (not sense.isascii() and found.startswith(words))


def test_known_tags():
    known = {"dogs": True, "berge": True, "oldredbarn": True, "oslo": True, "xqzvk": False, "dsc0042": False}
    assert LEXICON.known(SparseRows.of([list(known)])).tolist() == list(known.values())


def test_the_language_of_a_photo():
    rows = [
        ["hund", "wald", "nikon"],
        ["dog", "forest", "hund"],
        ["犬", "ねこ"],
        ["2013"],
        [],
        ["fiori", "cielo"],
    ]
    assert LEXICON.languages(SparseRows.of(rows)) == ["de", "en", "ja", "en", "en", "it"]


@pytest.mark.parametrize("language", ["de", "fr", "ru", "ja", "ar"])
def test_a_translation_comes_back_to_its_sense(ask, language):
    senses = ["dog", "mountain", "bridge", "sunset", "london"]
    assert ask.senses(*(LEXICON.translate(sense, language) for sense in senses)) == senses
    assert LEXICON.translate("xqzvk", language) is None


WORDS = st.sampled_from(
    [
        "see",
        "gift",
        "chat",
        "berge",
        "wald",
        "chaton",
        "noir",
        "apple",
        "ipod",
        "wine",
        "glasses",
        "mare",
        "sole",
        "눈",
        "산",
        "rosa",
        "flor",
        "dog",
    ]
)
ROWS = st.lists(st.lists(WORDS | st.text(max_size=12).map(tag_key), max_size=6, unique=True), max_size=5)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(ROWS)
def test_a_photo_is_read_alike_in_any_order_and_company(rows):
    together = SparseRows.of(rows)
    senses, kinds = LEXICON.senses(together).lists(), together.split(LEXICON.kinds(together).tolist())
    for row, row_senses, row_kinds in zip(rows, senses, kinds, strict=True):
        alone = SparseRows.of([row[::-1]])
        assert LEXICON.senses(alone).entry_names() == row_senses[::-1]
        assert LEXICON.kinds(alone).tolist() == row_kinds[::-1]
        assert all(bool(sense) == bool(tag) for sense, tag in zip(row_senses, row, strict=True))
    assert LEXICON.kind_probabilities(together).shape == (len(together.ids), len(KINDS))
    assert len(LEXICON.known(together)) == len(together.ids)
    assert len(LEXICON.languages(together)) == len(rows)


def test_threads_share_a_cache_that_overflows(monkeypatch):
    monkeypatch.setattr(memo, "_REMEMBERED", 10)
    doubled = memo.Memo(lambda texts: [2 * text for text in texts])
    batches = [[str(n + step) for step in range(4)] for n in range(500)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(doubled, batches)) == [[2 * text for text in batch] for batch in batches]
    assert len(doubled._values) < 40

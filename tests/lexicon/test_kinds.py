import pytest

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.lexicon import Lexicon

# Most of these are in neither the labelled tags nor the made-up examples.
TAGS = {
    "subject": "otter|wooden fence|Eichhörnchen|turquoise|rowing|紅葉",
    "place": "Barcelona|Tallinn|Мурманск|札幌|Lake Bled|mountrainiernationalpark|Bayern",
    "person": "Helen Carter|davidthompson|Giovanni Bianchi|Jennifer",
    "event": "Christmas|Weihnachten|sziget festival 2014|halloween2012",
    "time": "1987|2016-09-30|Oktober|hiver|august2017|秋",
    "style": "long exposure|noir et blanc|bokeh|bird photography",
    "gear": "Nikon D7500|canoneos90d|Sigma 35mm f/1.4|iPhone 15|Lightroom",
    "admin": "IMG_8812|DSC04417.JPG|venue:id=50d60a80e4b0|flickrgoldaward|interestingness42|25faves",
}


@pytest.mark.parametrize("kind", TAGS)
def test_kinds(ask, kind):
    tags = TAGS[kind].split("|")
    assert {tag: ask.kinds(tag)[0] for tag in tags} == dict.fromkeys(tags, kind)


def test_the_other_tags_settle_the_kind(ask):
    assert ask.kinds("turkey", "istanbul")[0] == ask.kinds("nice", "france")[0] == "place"
    assert ask.kinds("turkey", "thanksgiving")[0] == "subject"
    assert ask.kinds("nice", "smile")[0] != "place"


def test_the_kind_is_the_likeliest_one():
    tags = SparseRows.of([["dog", "paris", "xqzvk"], ["apple", "ipod"]])
    probabilities = Lexicon.load().kind_probabilities(tags)
    assert probabilities.argmax(axis=1).tolist() == Lexicon.load().kinds(tags).tolist()
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=0.02)

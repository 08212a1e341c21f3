import pytest

from tagrank_es import Ranker, Recipe
from tagrank_es.elastic.errors import UnsuitableIndexError
from tagrank_es.elastic.state import recipes
from tagrank_es.index.index import Index
from tests.elastic.helpers import VOTE

PLACES = "lat,lon,category\n50.0,4.0,beach\n50.001,4.0,cafe\n"
PHOTOS = [
    {"id": str(n), "tags": ["sea", "dog", "sky"][n % 3 :], "location": {"lat": 50 + n / 5_000, "lon": 4}}
    for n in range(12)
]


@pytest.fixture
def places(tmp_path):
    (tmp_path / "places.csv").write_text(PLACES)
    return tmp_path / "places.csv"


@pytest.fixture
def recipe(index, places):
    recipe = Recipe(frozenset(["dog", "sky"]), Recipe.from_files(places=places).places)
    Index(index.cluster, index.name, recipe=recipe).ingest(PHOTOS[1:])
    return recipe


def test_a_client_makes_concepts_as_the_index_did(index, recipe):
    explanation = Ranker(index.corpus(), VOTE).explain(PHOTOS[0])
    assert explanation == Ranker(PHOTOS[1:], VOTE, recipe=recipe).explain(PHOTOS[0])
    assert "geo" in [neighbours.modality for neighbours in explanation.modalities]
    index.ingest(PHOTOS)
    assert index.status().with_concepts["geo"] == 12


@pytest.mark.usefixtures("recipe")
def test_places_that_moved_or_changed_are_an_error_only_where_they_are_needed(index, places):
    copy = places.rename(places.with_name("copy.csv"))
    with pytest.raises(UnsuitableIndexError, match="cannot be read here; give a copy with --places"):
        index.ingest(PHOTOS)
    places.write_text(PLACES.replace("cafe", "pier"))
    with pytest.raises(UnsuitableIndexError, match="has changed since"):
        index.ranker().rank(PHOTOS[0])
    assert index.ranker().rank({"id": "nowhere", "tags": ["dog"]}).tags
    assert index.rerank(VOTE).ranked == 11
    assert Index(index.cluster, index.name, recipe=Recipe.from_files(places=copy)).ingest(PHOTOS).added == 1


def test_another_recipe_is_refused(filled, places, monkeypatch):
    others = {"--places": Recipe.from_files(places=places), "--text-vocabulary": Recipe(frozenset("a"))}
    for option, recipe in others.items():
        with pytest.raises(UnsuitableIndexError, match=option):
            Index(filled.cluster, filled.name, recipe=recipe).ingest(PHOTOS)
    monkeypatch.setattr(recipes, "RECIPE_VERSION", recipes.RECIPE_VERSION + 1)
    with pytest.raises(UnsuitableIndexError, match="another version of tagrank"):
        filled.corpus()
    assert filled.status().photos == 120

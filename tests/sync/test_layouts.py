"""Sources of every shape, and sources that are replaced."""

import pytest

from tagrank_es import Correction, UnsuitableIndexError
from tagrank_es.index.sync.options import Synced
from tagrank_es.index.sync.sync import Sync
from tagrank_es.index.target_fields import FIELDS, field_mapping
from tests.sync.shop import MAPPING, documents

WITH_OURS = {"properties": MAPPING["properties"] | {field: field_mapping(field, {}) for field in FIELDS}}


@pytest.fixture
def aliased(shop):
    shop.create(f"{shop.name}-1", aliases={shop.name: {}}).put(shop.FIRST)
    shop.sync()
    return shop


def test_an_alias_over_several_indexes_with_custom_routing(shop):
    first, second, routed = f"{shop.name}-1", f"{shop.name}-2", MAPPING | {"_routing": {"required": True}}
    shop.create(first, 3, routed).create(second, 1).point(("add", first), ("add", second))
    for number, (key, document) in enumerate(shop.FIRST.items()):
        shop.put({key: document}, *((first, f"r{number % 5}") if number < 30 else (second,)))
    shop.sync()
    shop.check()

    shop.delete(["1-0", "1-5"], first, "r0")
    shop.put({"1-5": shop.FIRST["1-5"]}, second)
    shop.delete(["1-1"], first, "r1")
    shop.put({"1-1": shop.FIRST["1-1"] | {"words": ["heron"], "private": False}}, first, "another")
    done = shop.sync()
    assert (done.added, done.updated, done.deleted, shop.found("heron")) == (0, 1, 1, {"1-1"})
    shop.check()

    shop.point(("remove", second))
    assert shop.sync().deleted == 11


def test_a_photo_falls_back_on_the_other_document_with_its_id(shop):
    first, second = f"{shop.name}-1", f"{shop.name}-2"
    shop.create(first).create(second).point(("add", first), ("add", second))
    shop.put(shop.FIRST, first)
    shop.sync()
    key = shop.PUBLIC[0]
    shop.put({key: shop.FIRST[key] | {"words": ["heron"]}}, second)
    shop.sync()
    shop.delete([key], second)
    shop.documents[key] = shop.FIRST[key]
    assert shop.sync().deleted == 0
    shop.check()


def test_only_what_an_aliass_filter_shows_is_followed(shop):
    shop.create(f"{shop.name}-1", aliases={shop.name: {"filter": {"range": {"price": {"lt": 30}}}}})
    shop.put(shop.FIRST)
    assert shop.sync().added == 30
    shop.change("1-3", price=50)
    shop.change("1-35", price=5)
    done = shop.sync()
    assert (done.added, done.deleted) == (1, 1)


@pytest.mark.parametrize(
    "mapping", [MAPPING, WITH_OURS, MAPPING | {"dynamic": False}], ids=["rebuilt", "copied", "unmapped"]
)
def test_the_alias_is_swapped_to_a_new_index(aliased, mapping):
    shop, (changed, dropped) = aliased, aliased.PUBLIC[:2]
    copies = shop.FIRST if mapping is MAPPING else {key: hit["_source"] for key, hit in shop.hits().items()}
    new = {
        key: copies[key] | ({"words": ["heron"]} if key == changed else {})
        for key in copies
        if key != dropped
    }
    shop.create(f"{shop.name}-2", 3, mapping).put(new, f"{shop.name}-2")
    shop.documents = {key: shop.FIRST[key] | {"words": new[key]["words"]} for key in new}
    shop.point(("remove", f"{shop.name}-1"), ("add", f"{shop.name}-2"))
    done = shop.sync()
    assert (done.read, done.added, done.updated, done.deleted) == (39, 0, 1, 1)
    assert shop.found("dog") == {
        k for k, d in shop.documents.items() if "dog" in d["words"] and not d["private"]
    }
    shop.check()
    assert shop.sync() == Synced()


def test_a_new_index_with_a_field_of_its_own_is_left_alone(aliased):
    shop = aliased
    for number, mapping in enumerate([MAPPING, MAPPING | {"dynamic": False}], 2):
        name = f"{shop.name}-{number}"
        shop.create(name, 1, mapping).put({"1-0": shop.FIRST["1-0"] | {"relevance": 7}}, name)
        shop.point(("remove", f"{shop.name}-{number - 1}"), ("add", name))
        with pytest.raises(UnsuitableIndexError, match="field 'relevance'"):
            shop.sync()
        assert (shop.versions(), shop.index.status().photos) == ({"1-0": 0}, 40)


def test_a_source_that_is_deleted_and_filled_again_keeps_its_corrections(synced):
    shop, key = synced, next(key for key in synced.PUBLIC if "dog" in synced.FIRST[key]["words"])
    shop.index.correct(Correction("reject", key, "dog"))
    shop.cluster.request("DELETE", [shop.name])
    assert shop.create().sync() == Synced()
    shop.put(documents(2, 1))
    assert shop.sync().deleted == 40
    shop.put(shop.FIRST)
    shop.sync()
    assert shop.found("dog")
    assert key not in shop.found("dog")


def test_another_index_is_the_remembered_target(shop):
    target = f"{shop.name}-search"
    shop.create().create(target).put(shop.FIRST, target)
    shop.put(shop.FIRST)
    before, (wiped, deleted) = shop.versions(), shop.PUBLIC[:2]
    assert shop.sync(into=target, into_field="rank").written == len(shop.PUBLIC)
    assert shop.versions() == before
    shop.put({wiped: shop.FIRST[wiped]}, target)
    shop.delete([deleted])
    assert Sync(shop.index).run().written == 2
    stored = {key: hit["_source"] for key, hit in shop.hits(target).items()}
    assert [bool(stored[key].get("rank_weights")) for key in (wiped, deleted)] == [True, False]
    assert Sync(shop.index).run() == Synced()

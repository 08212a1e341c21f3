import pytest

from tagrank_es import Correction, InputError, ReadOptions
from tagrank_es.elastic.client import Cluster, hits_of
from tagrank_es.index.sync.options import Synced, SyncOptions
from tagrank_es.index.sync.sync import Sync
from tests.sync.shop import documents


@pytest.fixture
def fetched(monkeypatch, shop):
    """The ids of all the team's documents that any search returns."""
    ids, search = set(), Cluster.search

    def noting(cluster, index, *arguments, **params):
        answer = search(cluster, index, *arguments, **params)
        ids.update(hit["_id"] for hit in hits_of(answer) if hit.get("_index") == shop.name)
        return answer

    monkeypatch.setattr(Cluster, "search", noting)
    return ids


def test_a_first_run_ranks_everything_and_its_own_writes_do_not_wake_the_next(shop, fetched):
    shop.create().put(shop.FIRST)
    assert shop.sync() == Synced(read=40, added=40, written=len(shop.PUBLIC))
    assert shop.found("dog") == {key for key in shop.PUBLIC if "dog" in shop.FIRST[key]["words"]}
    shop.check()
    assert shop.index.status().stale == 0
    before = shop.versions()
    fetched.clear()
    assert Sync(shop.index).run() == Synced()
    assert not fetched
    assert shop.versions() == before


def test_new_changed_wiped_hidden_and_deleted_documents_are_found(synced):
    changed, wiped, repriced, hidden, *deleted = synced.PUBLIC[:7]
    synced.put(documents(2, 3) | {wiped: synced.FIRST[wiped]})
    synced.change(changed, words=["Heron"])
    synced.change(repriced, price=99)
    synced.change(hidden, private=True)
    synced.delete(deleted)
    done = Sync(synced.index).run()
    assert (done.read, done.added, done.updated, done.deleted) == (7, 3, 2, 3)
    assert synced.found("heron") == synced.found("heron", "search_text") == {changed}
    synced.check()
    assert Sync(synced.index).run() == Synced()


def test_a_deletion_among_many_is_found_without_reading_the_rest(shop, fetched):
    shop.create(shards=1).put(documents(3, 1_200))
    shop.sync()
    shop.delete(["3-7", "3-800"])
    fetched.clear()
    assert shop.sync().deleted == 2
    assert len(fetched) < 20
    shop.check()


def test_corrections_and_new_settings_reach_the_documents(synced):
    key = next(key for key in synced.PUBLIC if "dog" in synced.FIRST[key]["words"])
    synced.index.correct(Correction("reject", key, "dog"))
    assert key not in synced.found("dog") | synced.found("dog", "search_text")
    synced.put({key: synced.FIRST[key]})
    assert Sync(synced.index).run().written == 1
    assert key not in synced.found("dog")
    synced.index.correct(Correction("reject", key, "dog"), undo=True)
    before = synced.hits()[key]["_source"]["relevance"]
    assert Sync(synced.index, settings={"k": 3}).run().refreshed == 40
    assert synced.hits()[key]["_source"]["relevance"] != before
    synced.check()


def test_a_document_that_cannot_be_read_loses_its_photo_and_holds_up_no_other(synced):
    bad, good = synced.PUBLIC[:2]
    synced.change(bad, privacy="perhaps")
    synced.change(good, words=["heron"])
    done = synced.sync()
    assert (done.rejected, done.deleted, done.updated) == (1, 1, 1)
    assert synced.rejections == [
        f"{synced.name}: document {bad!r}: `privacy` says neither public nor private: 'perhaps'"
    ]
    assert not synced.hits()[bad]["_source"].get("relevance")
    assert synced.sync() == Synced()
    synced.change(bad, privacy="public")
    assert synced.sync().added == 1
    synced.check()


def test_a_wrong_field_mapping_is_refused_before_anything_is_written(shop):
    shop.create().put(shop.FIRST)
    before = shop.versions()
    for fields, message in [
        ({}, "no column holds the tags"),
        ({"tags": "words", "owner": "seller.x"}, "no such"),
    ]:
        with pytest.raises(InputError, match=message):
            shop.sync(reading=ReadOptions(fields=fields))
    assert shop.versions() == before
    assert len(shop.cluster.request("GET", [f"{shop.index.name}*"], expand_wildcards="all")) == 1


def test_what_the_first_documents_show_of_their_spelling_holds_for_a_lone_later_one(shop):
    shop.create().put({"1": {"tags": "sea; new york", "taken": "30/08/2013"}, "2": {"tags": "sea; sky"}})
    Sync(shop.index, shop.name, settings={"method": "vote"}).run()
    shop.put({"3": {"tags": "Doe, Jane", "taken": "01/02/2013"}, "4": {"title": "No tags"}})
    assert Sync(shop.index).run().added == 2
    photo = shop.hits(shop.index.name)["3"]["_source"]
    assert (photo["tags"], photo["taken"][:10]) == (["doe, jane"], "2013-02-01")


def test_a_new_field_mapping_is_applied_to_every_document(synced):
    done = Sync(synced.index, None, SyncOptions(reading=ReadOptions(fields={"id": "price"}))).run()
    assert (done.read, done.added, done.deleted) == (40, 40, 40)
    key = synced.PUBLIC[0]
    assert synced.index.cards([str(synced.FIRST[key]["price"])])[0].tags == synced.FIRST[key]["words"]
    synced.change(key, price=99, words=["heron"])
    done = Sync(synced.index).run()
    assert (done.added, done.deleted, synced.found("heron")) == (1, 1, {key})


def test_photos_from_elsewhere_stay_unless_they_are_pruned(shop):
    shop.create().put(shop.FIRST)
    shop.index.ingest([{"id": "elsewhere", "tags": ["dog"]}])
    assert shop.sync().unrelated == 1
    assert shop.index.ranking("elsewhere")
    assert shop.sync(prune=True).deleted == 1
    shop.check()

"""Whatever happens to a run, the next one misses nothing, and nothing of the team's is overwritten."""

import random
from itertools import count
from threading import Event, Thread

import pytest

from tagrank_es import Index, UnsuitableIndexError
from tagrank_es.elastic.client import Cluster
from tagrank_es.elastic.state import lease
from tagrank_es.index.sync.options import Synced
from tagrank_es.index.sync.sync import Sync
from tagrank_es.index.target_writer import TargetWriter
from tests.sync.shop import documents


class Killed(BaseException):
    pass


def sync_until_killed(shop, monkeypatch, writes):
    """Nothing reaches the cluster after so many bulk requests, but for the lease. False if it ended first."""
    send, left = Cluster._send, [writes]

    def mortal(cluster, method, path, body, params):
        if "lease-" not in f"{path}{body}":
            if left[0] <= 0:
                raise Killed
            left[0] -= path[-1] == "_bulk" and not path[0].endswith("-state")
        return send(cluster, method, path, body, params)

    with monkeypatch.context() as patch:
        patch.setattr(Cluster, "_send", mortal)
        try:
            Sync(shop.index).run()
        except Killed:
            return True
    return False


def test_a_run_may_be_killed_after_any_write(synced, monkeypatch):
    shop = synced
    for writes in count(1):
        _, short_lived = documents(100 + writes, 2)
        changed, wiped, deleted = random.Random(writes).sample(sorted(shop.documents), 3)
        shop.put(documents(100 + writes, 2) | {wiped: shop.documents[wiped]})
        shop.change(changed, words=[f"new{writes}"])
        shop.delete([deleted])
        killed = sync_until_killed(shop, monkeypatch, writes)
        shop.delete([short_lived])
        Sync(shop.index).run()
        shop.check()
        if not killed:
            break
    assert writes > 5


@pytest.mark.parametrize("lost", [["state"], ["state", "sync"], [""]], ids=["state", "all state", "photos"])
def test_tagranks_own_indexes_may_be_lost(synced, lost):
    shop, (changed, deleted) = synced, synced.PUBLIC[:2]
    for suffix in lost:
        shop.cluster.request("DELETE", [f"{shop.index.name}-v1-{suffix}".removesuffix("-")])
    shop.change(changed, words=["heron"])
    shop.delete([deleted])
    shop.index = Index(shop.index.cluster, shop.index.name)
    assert shop.sync().read == (1 if lost == ["state"] else 39)
    shop.check()
    assert Sync(shop.index).run() == Synced()


def test_a_write_of_theirs_between_our_read_and_our_write_wins(synced, monkeypatch):
    shop, (replaced, deleted, busy) = synced, synced.PUBLIC[:3]
    write, views = TargetWriter.write, count()

    def overtaken(writer, index, updates):
        if updates and deleted in shop.documents:
            shop.put({replaced: shop.FIRST[replaced] | {"private": True}})
            shop.delete([deleted])
        if updates:
            shop.change(busy, views=next(views))
        return write(writer, index, updates)

    shop.put({key: shop.FIRST[key] for key in (replaced, deleted, busy)})
    monkeypatch.setattr(TargetWriter, "write", overtaken)
    shop.sync()
    shop.check()


def test_an_index_that_is_replaced_in_mid_run_gets_its_mapping_first(synced, monkeypatch):
    shop, find, first = synced, TargetWriter.find, iter([True])

    def replacing(*arguments, **params):
        if next(first, False):
            shop.cluster.request("DELETE", [shop.name])
            shop.create().put(shop.FIRST)
            shop.put(shop.FIRST)
            shop.cluster.refresh(shop.name)
        return find(*arguments, **params)

    shop.put(shop.FIRST)
    monkeypatch.setattr(TargetWriter, "find", replacing)
    shop.sync()
    shop.check()
    assert shop.found("dog")


def test_it_races_a_writer(synced):
    shop, stop, chance = synced, Event(), random.Random(0)

    def write():
        for step in count():
            if stop.wait(0.01):
                return
            key, roll = f"1-{chance.randrange(40)}", chance.random()
            if roll < 0.4 or key not in shop.documents:
                shop.put({key: shop.FIRST[key] | {"words": [f"w{step % 7}"], "private": roll < 0.05}})
            elif roll < 0.8:
                shop.change(key, price=step)
            else:
                shop.delete([key])

    (writer := Thread(target=write)).start()
    try:
        assert shop.sync().read + shop.sync().read
    finally:
        stop.set()
        writer.join()
    shop.sync()
    shop.check()


def test_a_rerank_leaves_the_copying_to_a_sync_that_is_running(synced):
    assert synced.index.rerank({"k": 3}).copied.written
    with lease.Lease(synced.index.state, "sync", "running"):
        assert synced.index.rerank({"k": 5}).copied is None
    assert Sync(synced.index).run().written
    synced.check()


def test_a_second_sync_is_refused(synced, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.1)
    with (
        lease.Lease(synced.index.state, "sync", "the first"),
        pytest.raises(UnsuitableIndexError, match="another sync"),
    ):
        synced.sync()

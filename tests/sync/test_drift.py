from tagrank_es.index.sync.drift import most_affected
from tagrank_es.index.sync.ledger import Ledger
from tests.sync.shop import documents


def due(shop, most=1_000):
    progress = Ledger(shop.cluster, shop.index.name).open()
    return most_affected(shop.index.state, shop.index.statistics().frequencies, progress, most)


def tagged(prefix, count, *words):
    return {f"{prefix}{number}": {"words": list(words), "seller": {"name": "a"}} for number in range(count)}


def test_rankings_fall_due_by_their_own_tags_and_by_the_whole_collection(shop):
    shop.create().put(
        documents(1, 100) | tagged("both", 1, "heron", "reed") | tagged("one", 1, "heron", "ibis")
    )
    shop.sync()
    assert due(shop) == []
    shop.put(tagged("common", 1, "dog"))
    shop.sync()
    assert due(shop) == []
    shop.put(tagged("rare", 2, "heron", "reed"))
    shop.sync()
    assert due(shop) == ["both0", "one0"]
    assert due(shop, 1) == ["both0"]
    shop.index.rerank_photos(["both0"])
    assert due(shop) == ["one0"]
    shop.delete([f"1-{number}" for number in range(20)])
    shop.sync()
    assert {f"1-{number}" for number in range(20, 100)} <= set(due(shop))

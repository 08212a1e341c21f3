"""A real cluster of three nodes, with a replica of every shard."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tagrank_es import Index, Settings, rank
from tagrank_es.index.options import IngestOptions, Pace, RerankOptions, Slice
from tests.elastic.helpers import VOTE, hits, rankings, wait_for
from tests.servers import Server, call, free_port
from tests.strategies import collection

PHOTOS = collection(9, 600, 150)


@pytest.fixture(scope="module")
def nodes():
    ports = {f"node{number}": free_port() for number in range(3)}
    shared = {
        "discovery.type": "multi-node",
        "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in ports.values()],
        "cluster.initial_master_nodes": list(ports),
    }
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        own = ({"node.name": name, "transport.port": port} for name, port in ports.items())
        yield list(
            pool.map(Server.start, [stack.enter_context(Server(shared | settings)) for settings in own])
        )


def replicated_index(nodes, name):
    index = Index(",".join(node.url for node in nodes), name)
    index.ingest(PHOTOS, IngestOptions(shards=3))
    call(f"{nodes[0].url}/_cluster/health?wait_for_status=green&wait_for_nodes=3&timeout=50s")
    assert call(f"{nodes[0].url}/_cluster/health/{name}")["active_shards"] == 6
    return index


def test_slices_give_the_single_runs_result(nodes):
    index = replicated_index(nodes, "sliced")

    def rerank(number):
        return Index(nodes[number].url, index.name).rerank(
            Settings(), RerankOptions(slice=Slice(number + 1, 3))
        )

    with ThreadPoolExecutor() as pool:
        assert sum(counts.ranked for counts in pool.map(rerank, range(3))) == len(PHOTOS)
    assert rankings(index, PHOTOS) == list(rank(PHOTOS))


def test_losing_the_master_in_mid_run_loses_nothing(nodes):
    index, second = replicated_index(nodes, "reranked"), replicated_index(nodes, "ingested")
    (master,) = call(f"{nodes[0].url}/_cat/master?format=json")
    (doomed,) = (node for node in nodes if node.settings["node.name"] == master["node"])
    more, slowly = collection(10, 600, 150), Pace(rate=30)

    def kill_halfway():
        yield from more[:300]
        assert not reranking.done()
        doomed.process.kill()
        yield from more[300:]

    with ThreadPoolExecutor() as pool:
        reranking = pool.submit(index.rerank, VOTE, RerankOptions(engine="cluster", pace=slowly))
        wait_for(lambda: any("ranking" in hit["_source"] for hit in hits(index).values()))
        second.ingest(kill_halfway())
        reranking.result()
    assert rankings(index, PHOTOS) == list(rank(PHOTOS, VOTE))
    assert len(second.corpus().photos([photo["id"] for photo in PHOTOS + more])) == len(PHOTOS + more)

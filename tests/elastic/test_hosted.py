"""The documented limits of servers that the tests cannot start, put in front of a real one."""

import pytest

from tagrank_es.elastic.client import Cluster
from tagrank_es.elastic.errors import refusal
from tagrank_es.elastic.state import store
from tagrank_es.index.options import IngestOptions
from tests.elastic.helpers import PUBLIC, RECORDS, VOTE

NOT_SERVERLESS = {"index.number_of_shards", "index.auto_expand_replicas", "index.hidden"}


@pytest.fixture
def serverless(monkeypatch):
    send = Cluster._send

    def restricted(cluster, method, path, body, params):
        if method == "PUT" and (names := sorted(NOT_SERVERLESS & body.get("settings", {}).keys())):
            reason = f"Settings [{','.join(names)}] are not available when running in serverless mode"
            raise refusal(400, {"error": {"type": "illegal_argument_exception", "reason": reason}})
        answer = send(cluster, method, path, body, params)
        return {name: {"settings": {}} for name in answer} if path[-1] == "_settings" else answer

    monkeypatch.setattr(Cluster, "_send", restricted)


@pytest.mark.usefixtures("serverless")
def test_a_server_that_manages_its_own_shards_takes_an_index(index):
    for _ in range(2):
        index.ingest(RECORDS, IngestOptions(rank=True, shards=2), settings=VOTE)
    assert index.search("dog").total
    (made,) = index.cluster.request("GET", [index.name], flat_settings="true").values()
    assert made["settings"]["index.sort.field"] == "hash"


def test_statistics_can_have_more_parts_than_a_search_may_name(filled, monkeypatch):
    monkeypatch.setattr(store, "_PART_BYTES", 8)
    send = Cluster._send

    def capped(cluster, method, path, body, params):
        assert not (path[-1] == "_search" and "'ids'" in str(body)), "9.5 caps the ids query"
        return send(cluster, method, path, body, params)

    monkeypatch.setattr(Cluster, "_send", capped)
    for tag in ("moss", "fern"):
        filled.ingest([{"id": "new", "tags": [tag]}])
    snapshot, statistics = filled.corpus().current()
    assert snapshot.sample.parts > 1_000
    assert len(statistics.sample) == len(PUBLIC) + 1
    filled.cluster.refresh(filled.state.index)
    stored = filled.cluster.count(filled.state.index, {"exists": {"field": "part_of"}})
    assert stored == snapshot.sample.parts + snapshot.frequencies.parts

"""A real cluster that goes away and comes back, behind a relay of the test's own."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tagrank_es.elastic.connection import Connection
from tagrank_es.elastic.state.definition import StoredSettings, read_definition
from tagrank_es.index.index import Index
from tagrank_es.index.staleness import store_settings
from tagrank_es.service import workers
from tagrank_es.settings import Settings
from tests.servers import delete_indexes
from tests.service.running import eventually, over_index, serving


def status(http, path="/v1/rank?id=1"):
    return http.send("GET", path).status


@pytest.mark.parametrize("state", ["down", "busy", "hanging"])
def test_an_outage_is_a_503_and_the_service_recovers(relay, index_name, records, state, monkeypatch):
    # The client would wait far longer than the tests' own client does, so only the watch can end a hang.
    index = Index(Connection(url=relay.url, timeout=600), index_name)
    index.ingest(records[:60])
    with serving(over_index(index)) as http, ThreadPoolExecutor(24) as clients:
        before = http.get("/v1/rank", id="1")
        relay.state = state
        with monkeypatch.context() as patch:
            patch.setattr(workers, "PATIENCE_SECONDS", 0.5)
            for refusal in clients.map(lambda _: http.get("/v1/rank", 503, id="1"), range(24)):
                assert "127.0.0.1" not in refusal["error"]
            eventually(lambda: status(http, "/readyz") == 503)
        assert status(http, "/livez") == 200
        relay.state = "up"
        eventually(lambda: status(http, "/readyz") == status(http) == 200)
        assert http.get("/v1/rank", id="1") == before


def test_priors_follow_an_ingest_and_a_new_index_of_the_same_name(es_url, index_name, records):
    def prior():
        explained = http.post("/v1/explain", records[0] | {"tags": ["zeppelin"]})["tags"]
        return sum(
            tally["prior"] for tag in explained if tag["tag"] == "zeppelin" for tally in tag["tallies"]
        )

    index = Index(es_url, index_name)
    index.ingest(records[:120])
    with serving(over_index(index)) as http:
        assert prior() == 0
        assert http.get("/v1/photos", id="1")[0]["ranked"] is None
        assert http.get("/v1/about")["subjects"]
        Index(es_url, index_name).ingest([record | {"tags": ["zeppelin"]} for record in records[120:180]])
        eventually(lambda: prior() > 0)
        delete_indexes(es_url, index_name)
        eventually(lambda: status(http, "/readyz") == status(http) == 503)
        Index(es_url, index_name).ingest(records[:30])
        eventually(lambda: status(http) == 200 and http.get("/v1/about")["photos"] == 30)


def test_new_settings_are_picked_up_with_no_restart(es_url, index_name, records):
    index = Index(es_url, index_name)
    index.ingest(records[:60])
    with serving(over_index(index)) as http:
        assert http.get("/v1/about")["method"] == "learned"
        Index(es_url, index_name).rerank(Settings(method="vote", k=7))
        eventually(lambda: http.get("/v1/about")["method"] == "vote")
        assert http.get("/v1/rank", id="1")["tags"] == http.get("/v1/photos", id="1")[0]["ranked"]


def test_settings_that_name_a_missing_file_are_a_503_until_they_change(es_url, index_name, records):
    def store(settings):
        store_settings(index.state, read_definition(index.cluster, index.name), StoredSettings(settings))

    index = Index(es_url, index_name)
    index.ingest(records[:60])
    with serving(over_index(index)) as http:
        store(Settings(model="/not/here/model.json"))
        eventually(lambda: status(http, "/readyz") == status(http) == 503)
        store(Settings())
        eventually(lambda: status(http, "/readyz") == status(http) == 200)

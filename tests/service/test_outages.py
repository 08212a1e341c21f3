"""A real cluster that goes away and comes back, behind a relay of the test's own."""

import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest

from tagrank_es.elastic.connection import Connection
from tagrank_es.index.index import Index
from tagrank_es.service import workers
from tests.servers import delete_indexes
from tests.service.running import eventually, over_index, serving

_BUSY = b"HTTP/1.1 429 Busy\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n{}"


class Relay(BaseRequestHandler):
    """Passes bytes on while its server's `state` is "up". Once it hangs, a connection hangs for good."""

    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.cluster) as cluster:
            other = {self.request: cluster, cluster: self.request}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65_536):
                match self.server.state:
                    case "up":
                        other[source].sendall(data)
                    case "busy":
                        self.request.sendall(_BUSY)
                        return
                    case "hanging":
                        self.server.over.wait()
                        return
                    case "down":
                        return


@pytest.fixture
def relay(es_url):
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.cluster = (urlsplit(es_url).hostname, urlsplit(es_url).port)
        server.state, server.over, server.daemon_threads = "up", threading.Event(), True
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.over.set()
        server.shutdown()


def status(http, path="/v1/rank?id=1"):
    return http.send("GET", path).status


@pytest.mark.parametrize("state", ["down", "busy", "hanging"])
def test_an_outage_is_a_503_and_the_service_recovers(relay, index_name, records, state, monkeypatch):
    # The client would wait far longer than the tests' own client does, so only the watch can end a hang.
    index = Index(Connection(url=f"http://127.0.0.1:{relay.server_address[1]}", timeout=600), index_name)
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

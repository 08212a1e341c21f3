"""What no test server can show, on a stub: API keys, proxies' answers and silence."""

import json
import logging
import socket
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from elasticsearch import Elasticsearch

from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.elastic.client import Cluster
from tagrank_es.elastic.connection import Connection
from tagrank_es.elastic.errors import TIMED_OUT, ClusterError, UnavailableError
from tagrank_es.errors import SettingsError
from tagrank_es.index.index import Index
from tests.elastic.helpers import RECORDS, VOTE

JSON = {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}


@pytest.fixture
def stub():
    """Gives its `answers` in turn, and keeps the `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(
                (self.headers, self.rfile.read(int(self.headers.get("content-length", 0))))
            )
            status, headers, body = server.answers.pop(0)
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize("key", [b64encode(b"id:secret").decode() + "\n", "id:secret"])
def test_an_api_key_is_sent_and_never_logged(stub, key, caplog):
    caplog.set_level(logging.DEBUG)
    stub.answers.append((200, JSON, {}))
    connection = Connection(url=stub.url, api_key=key)
    Cluster.of(connection).request("POST", ["x"])
    encoded = b64encode(b"id:secret").decode()
    assert stub.requests[0][0]["authorization"] == f"ApiKey {encoded}"
    assert stub.url in caplog.text
    assert not any(secret in caplog.text + repr(connection) for secret in (encoded, "id:secret"))


def test_a_cloud_id_names_an_https_host():
    cloud_id = "team:" + b64encode(b"cloud.invalid$search$kibana").decode()
    (node,) = Connection(cloud_id=cloud_id).client().transport.node_pool.all()  # Nothing is sent.
    assert (node.scheme, node.host, node.config.verify_certs) == ("https", "search.cloud.invalid", True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"url": "user:secret@localhost:9200"},
        {"url": "http://user:secret@"},
        {"url": "http://user:secret/more@localhost:9200"},
        {"url": "http://localhost:secret"},
        {"url": "http://localhost:9200", "password": "secret"},
        {"url": "http://localhost:9200", "api_key": "secret\nsecret"},
        {"url": "http://localhost:9200", "api_key": "secret", "user": "a", "password": "secret"},
        {"cloud_id": "nonsense"},
    ],
)
def test_wrong_options_are_refused_without_their_secrets(options):
    with pytest.raises(SettingsError) as error:
        Connection(**options).client()
    assert "secret" not in str(error.value)


def test_an_unreachable_server_is_one_line_without_its_password(closed_port, tagrank):
    done = tagrank("ingest", "-", "--es", f"http://me:secret@127.0.0.1:{closed_port}", stdin="", status=1)
    assert done.stderr == f"error: cannot reach Elasticsearch at http://127.0.0.1:{closed_port}\n"


def test_a_dead_node_is_passed_over(stub, closed_port):
    stub.answers += [(200, JSON, {})] * 3
    cluster = Cluster.of(f"http://127.0.0.1:{closed_port}, {stub.url}")
    assert [cluster.request("POST", ["x"]) for _ in range(3)] == [{}] * 3


def test_a_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        connection = Connection(url=f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.1)
        with pytest.raises(UnavailableError, match="did not answer in time") as error:
            Index(connection).status()
    assert error.value.kind == TIMED_OUT


@pytest.mark.parametrize(
    "answer", [(429, JSON, {}), (502, {"content-type": "text/html"}, b"<h1>Bad gateway")]
)
def test_overload_is_an_error_at_once_unless_there_is_patience(stub, answer):
    stub.answers += [answer] * 3 + [(200, JSON, {"fine": True})]
    with pytest.raises(UnavailableError):
        Cluster.of(stub.url).request("POST", ["x"])
    assert len(stub.requests) == 1
    assert Cluster.of(stub.url).patient(60).request("POST", ["x"]) == {"fine": True}


@pytest.mark.parametrize("status", [200, 404])
def test_another_kind_of_server_is_named_as_such(stub, status):
    stub.answers.append((status, {"content-type": "text/html"}, b"<html>"))
    with pytest.raises(ClusterError, match=r"not (as )?Elasticsearch"):
        Cluster.of(stub.url).request("POST", ["x"])


def test_bulk_sends_again_just_what_was_turned_away(stub):
    def items(*statuses):
        error = {"error": {"type": "any", "reason": "because"}}
        return 200, JSON, {"items": [{"index": {"status": s} | (error if s > 201 else {})} for s in statuses]}

    actions = [action("index", name, b"{}") for name in "abcd"]
    stub.answers += [(413, {}, b""), items(201, 400), items(503, 201), items(200)]
    results = Bulk(Cluster.of(stub.url).patient(60), "photos").write(actions)
    assert [result.status for result in results] == [201, 400, 200, 201]
    assert stub.requests[-1][1] == actions[2]


def test_bulk_sends_less_at_once_to_a_server_that_times_out(monkeypatch):
    def slow(cluster, method, path, body, params):
        if (size := body.count(b"_id")) > 10:
            raise UnavailableError("no answer", kind=TIMED_OUT)
        return {"items": [{"index": {"status": 201}}] * size}

    monkeypatch.setattr(Cluster, "_send", slow)
    actions = [action("index", str(number), b"{}") for number in range(100)]
    assert Bulk(Cluster(client=None, patience=5), "photos").write_all(actions) == 100


def test_an_applications_own_client_serves(es_url, index_name):
    index = Index(Elasticsearch(es_url), index_name)
    assert index.ingest(RECORDS).added == index.rerank(VOTE).ranked == 120
    assert index.ranker().rank(RECORDS[0]) == index.ranking(RECORDS[0]["id"])

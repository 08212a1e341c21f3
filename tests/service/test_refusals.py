"""Bad requests, oversized ones, and those from the wrong caller."""

from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from threading import Event
from urllib.parse import urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tagrank_es import Settings
from tagrank_es.errors import SettingsError
from tagrank_es.records import MAX_RECORD_BYTES
from tagrank_es.service import bodies, workers
from tagrank_es.service.operations import OPERATIONS
from tagrank_es.service.options import ServiceOptions
from tests.service.running import KEY, eventually, in_memory, serving

FEW = [{"id": "1", "tags": ["dog"], "vectors": {"visual": [1, 0]}}]


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("/v1/rank", {"tags": ["dog"]}, "`id`"),
        ("/v1/rank", {"id": 1, "tags": [["dog"]]}, "tags"),
        ("/v1/rank", {"id": 1, "tags": ["dog"] * 1_001}, "$.tags"),
        ("/v1/rank", {"id": 1, "location": {"lat": 91, "lon": 0}}, "`lat`"),
        ("/v1/rank", {"id": 1, "taken": "last week"}, "`taken`"),
        ("/v1/rank", b'{"id": 1', "truncated"),
        ("/v1/rank", b'{"id": "caf\xe9"}', "UTF-8"),
        ("/v1/rank", b'{"id": 1, "more": ' + b"[" * 100_000, "recursion"),
        ("/v1/rank?suggest=51", {"id": 1}, "suggest"),
        ("/v1/rank?suggest=1&suggest=2", {"id": 1}, "$.suggest"),
        ("/v1/rank?min_score=nan", {"id": 1}, "min_score"),
        ("/v1/rank?min_score=50", {"id": 1}, "from 0 to 1"),
        ("/v1/rank?drop_kinds=camera", {"id": 1}, "'camera'"),
        ("/v1/rank?sugest=1", {"id": 1}, "`sugest`"),
        ("/v1/rank/batch", [{"id": 1}, {"id": 2, "title": []}], "`$[1]`"),
        ("/v1/rank/batch", [{"id": 1}, None], "`$[1]`"),
        ("/v1/rank/batch", {"id": 1}, "array"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_its_fault(memory, path, body, named):
    assert named in memory.post(path, body, 400)["error"]


def test_bad_queries_paths_and_methods_get_json_errors(memory):
    assert "`q`" in memory.get("/v1/search", 400)["error"]
    assert "1 to 1,000 characters" in memory.get("/v1/search", 400, q=" ")["error"]
    assert "1 to 100 tags" in memory.get("/v1/search", 400, q=" ", tagged=True)["error"]
    assert "$.order" in memory.get("/v1/search", 400, q="dog", order="best")["error"]
    assert (
        memory.get("/static/../app.py", 404)
        == memory.get("/static/__init__.py", 404)
        == {"error": "Not Found"}
    )
    refused = memory.send("DELETE", "/v1/rank")
    assert (refused.status, set(refused.headers["allow"].split(", "))) == (405, {"GET", "HEAD", "POST"})


def test_what_does_not_suit_the_collection_or_the_method_is_a_bad_request():
    with serving(in_memory(FEW, Settings(method="owner-order"))) as http:
        assert (
            "`vectors.visual`" in http.post("/v1/rank", {"id": 2, "vectors": {"visual": [1]}}, 400)["error"]
        )
        assert "does not suggest" in http.post("/v1/suggest", {"id": 2}, 400)["error"]


def started(http, path, length, media_type=bodies.JSON):
    """A request that has announced its body, and sent none of it."""
    connection = HTTPConnection(urlsplit(http.url).netloc, timeout=20)
    connection.request("POST", path, headers={"content-length": length, "content-type": media_type})
    return connection


@pytest.mark.parametrize(
    "operation", [o for o in OPERATIONS if o.bodies and not o.writes], ids=lambda operation: operation.path
)
def test_an_oversized_body_is_refused_before_it_is_sent(memory, operation):
    for body in operation.bodies:
        response = started(memory, operation.path, body.limit + 1, body.media_type).getresponse()
        assert response.status == 413
        assert f"{body.limit:,} bytes" in response.read().decode()


def test_a_body_of_unknown_length_is_cut_off_at_the_limit(memory):
    assert memory.send("POST", "/v1/rank", body=iter([b" " * (MAX_RECORD_BYTES // 2)] * 3)).status == 413
    assert memory.post("/v1/rank", b'{"id": 1}'.ljust(MAX_RECORD_BYTES))["id"] == "1"


def test_a_batch_has_a_limit_of_records(memory):
    assert len(memory.post("/v1/rank/batch", [{"id": 1}] * bodies.MAX_BATCH)) == bodies.MAX_BATCH
    assert (
        "1,000 records" in memory.post("/v1/rank/batch", [{"id": 1}] * (bodies.MAX_BATCH + 1), 413)["error"]
    )


def test_a_body_that_never_comes_loses_its_place(memory, monkeypatch):
    monkeypatch.setattr(bodies, "SECONDS_TO_SEND", 0.1)
    assert started(memory, "/v1/rank", 10).getresponse().status == 408


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 1), ("MAX_HELD_BYTES", 15)])
def test_an_overloaded_service_refuses_and_then_goes_on(monkeypatch, limit, value):
    monkeypatch.setattr(workers, limit, value)
    api, working, released = in_memory(FEW), Event(), Event()
    explain = api.ranker.explain
    api.ranker.explain = lambda photo: (working.set(), released.wait(30), explain(photo))[-1]
    with serving(api) as http, ThreadPoolExecutor() as pool:
        first = pool.submit(http.post, "/v1/explain", b'{"id": 1}')
        working.wait(30)
        refused = http.send("POST", "/v1/explain", body=b'{"id": 2}')
        assert http.get("/livez") == {"status": "ok"}
        released.set()
        assert (refused.status, refused.headers["retry-after"]) == (503, "1")
        assert first.result()["id"] == "1"
        assert http.post("/v1/explain", b'{"id": 3}')["id"] == "3"


def test_a_fault_of_ours_is_logged_and_not_shown(caplog):
    api = in_memory(FEW)
    api.ranker.rank = lambda photo: {}["inner detail"]
    with serving(api) as http:
        assert "inner detail" not in http.post("/v1/rank", {"id": 1}, 500)["error"]
    assert "KeyError: 'inner detail'" in caplog.text


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost", 200), ("LOCALHOST:8", 200), ("[::1]:8", 200), ("127.0.0.1.example.org", 403), ("", 403)],
)
def test_with_no_key_only_loopback_names_are_answered(memory, host, status):
    for path in ("/", "/v1/about"):
        assert memory.send("GET", path, headers={"host": host}).status == status


def test_a_key_guards_everything_but_health_and_the_pages():
    with serving(in_memory(FEW, key=KEY)) as http:
        for method, path in [
            ("GET", "/metrics"),
            *((operation.method, operation.path) for operation in OPERATIONS),
        ]:
            for wrong in ("", f"Bearer {KEY}x", f"Basic {KEY}", "Bearer é"):
                assert http.send(method, path, headers={"authorization": wrong}).status == 401
        headers = {"authorization": f"bearer {KEY}", "host": "photos.example.org"}
        assert http.send("GET", "/v1/about", headers=headers).status == 200
        for path in ("/", "/docs", "/openapi.json", "/livez", "/readyz"):
            assert http.send("GET", path).status == 200


@pytest.mark.parametrize(
    "options",
    [
        {"host": "0.0.0.0"},
        {"host": ""},
        {"host": "::"},
        {"key": ""},
        {"key": "short"},
        {"allow_writes": True},
    ],
)
def test_other_addresses_and_writes_need_a_proper_key(options):
    with pytest.raises(SettingsError, match="key"):
        ServiceOptions(**options)


def test_without_allow_writes_nothing_can_be_changed(memory):
    changes = {(operation.method, operation.path) for operation in OPERATIONS if operation.writes}
    assert changes == {
        (method, f"/v1/{path}") for method in ("POST", "DELETE") for path in ("photos", "corrections")
    }
    for method, path in changes:
        assert "--allow-writes" in memory.call(method, path, 403, id="1")["error"]


def test_every_reply_tells_browsers_its_rules(memory):
    for path in ("/", "/v1/about", "/nowhere"):
        headers = memory.send("GET", path).headers
        assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
        assert headers["cross-origin-resource-policy"] == "same-origin"
        assert "access-control-allow-origin" not in headers


def test_metrics_count_by_route_and_callers_cannot_add_labels():
    def samples(http):
        families = text_string_to_metric_families(http.send("GET", "/metrics").data.decode())
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}

    with serving(in_memory(FEW)) as http:
        for path in ("/v1/rank?id=1", "/v1/rank?id=1", "/v1/rank?id=2", "/one", "/two"):
            http.send("GET", path)
        eventually(lambda: samples(http).get(("tagrank_requests_total", "GET", "other", "404")) == 2)
        found = samples(http)
    assert found["tagrank_requests_total", "GET", "/v1/rank", "200"] == 2
    assert found["tagrank_request_seconds_count", "GET", "/v1/rank"] == 3
    assert (found["tagrank_ready",], found["tagrank_requests_in_progress",]) == (1, 0)

"""The import, against a stand-in that answers as Kibana's API documentation says."""

import json
import threading
from base64 import b64encode
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tagrank_es.elastic.connection import Connection
from tagrank_es.errors import SettingsError
from tagrank_es.kibana.dashboard import saved_objects
from tagrank_es.kibana.install import KibanaError, install

DONE = {"success": True, "successCount": 1, "successResults": [{"type": "dashboard", "id": "d"}]}


def failed(kind, cause):
    return {
        "success": False,
        "successCount": 0,
        "errors": [{"type": kind, "id": "d", "error": {"type": cause}}],
    }


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        form = message_from_bytes(f"content-type: {self.headers['content-type']}\r\n\r\n".encode() + body)
        self.server.requests.append((self.path, self.headers, form.get_payload()))
        status, reply = self.server.answer
        self.send_response(status)
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.wfile.write(reply if type(reply) is bytes else json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def kibana():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.answer, server.url = [], (200, DONE), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_the_command_posts_the_file_that_it_can_also_write(tagrank, kibana, tmp_path):
    env = {"TAGRANK_KIBANA": f"{kibana.url}/s/team/", "TAGRANK_USER": "ann", "TAGRANK_PASSWORD": "pässword"}
    done = tagrank("kibana", "--index", "birds", env=env)
    tagrank("kibana", "--index", "birds", "-o", tmp_path / "birds.ndjson", env=env)
    ((path, headers, (part,)),) = kibana.requests
    assert path == "/s/team/api/saved_objects/_import?overwrite=false"
    assert headers["kbn-xsrf"] == "true"
    assert headers["authorization"] == "Basic " + b64encode("ann:pässword".encode()).decode()
    assert part.get_param("name", header="content-disposition") == "file"
    assert part.get_filename().endswith(".ndjson")
    assert part.get_payload(decode=True) == (tmp_path / "birds.ndjson").read_bytes() == saved_objects("birds")
    assert done.stdout == f"{kibana.url}/s/team/app/dashboards#/view/d\n"


@pytest.mark.parametrize("key", ["id:secret", "aWQ6c2VjcmV0"])
def test_an_api_key_is_sent_encoded(kibana, key):
    install(b"", Connection(url=kibana.url, api_key=key))
    assert kibana.requests[0][1]["authorization"] == "ApiKey aWQ6c2VjcmV0"


def test_a_password_in_the_url_is_used_and_never_repeated(kibana):
    installed = install(b"", Connection(url=kibana.url.replace("//", "//ann:se%40cret@")))
    assert installed.url.startswith(kibana.url)
    assert kibana.requests[0][1]["authorization"] == "Basic " + b64encode(b"ann:se@cret").decode()
    with pytest.raises(SettingsError) as refusal:
        install(b"", Connection(url="ann:secret@localhost"))
    assert "secret" not in str(refusal.value)


def test_a_dashboard_that_is_there_stays_unless_asked(kibana):
    kibana.answer = (200, failed("dashboard", "conflict"))
    assert not install(b"", Connection(url=kibana.url)).changed
    kibana.answer = (200, DONE | {"successResults": [{"type": "dashboard", "id": "d", "destinationId": "e"}]})
    assert install(b"", Connection(url=kibana.url), overwrite=True) == (
        f"{kibana.url}/app/dashboards#/view/e",
        True,
    )
    assert kibana.requests[1][0].endswith("?overwrite=true")


def test_the_link_leads_to_the_copy_that_this_space_has(kibana):
    conflict = {"type": "dashboard", "id": "d", "error": {"type": "conflict", "destinationId": "e"}}
    kibana.answer = (200, {"success": False, "errors": [conflict]})
    assert install(b"", Connection(url=kibana.url)) == (f"{kibana.url}/app/dashboards#/view/e", False)


def test_the_link_can_have_the_address_that_a_browser_needs(tagrank, kibana):
    done = tagrank("kibana", "--kibana", kibana.url, env={"TAGRANK_KIBANA_PUBLIC": f"{kibana.url}/public/"})
    assert done.stdout == f"{kibana.url}/public/app/dashboards#/view/d\n"
    assert kibana.requests[0][0].startswith("/api/")


@pytest.mark.parametrize(
    ("status", "reply", "said"),
    [
        (200, failed("dashboard", "missing_references"), "dashboard: missing_references"),
        (
            200,
            failed("index-pattern", "conflict") | {"successResults": DONE["successResults"]},
            "--overwrite",
        ),
        (200, {"success": False}, "no cause"),
        (200, b"<html>Sign in</html>", "check the URL"),
        (302, b"", "302"),
        (503, b"Kibana server is not ready yet", "503: it is not ready yet"),
        (401, {"message": "Unauthorized"}, "credentials"),
        (422, {"message": "belongs to a more\nrecent version"}, "422: belongs to a more recent version"),
    ],
)
def test_a_failed_import_is_an_error_with_its_cause(kibana, status, reply, said):
    kibana.answer = (status, reply)
    with pytest.raises(KibanaError, match=said):
        install(b"", Connection(url=kibana.url))
    assert len(kibana.requests) == 1


def test_a_kibana_that_does_not_answer_is_named(kibana):
    kibana.shutdown()
    with pytest.raises(KibanaError, match=f"no answer from Kibana at {kibana.url}"):
        install(b"", Connection(url=kibana.url, timeout=0.1))

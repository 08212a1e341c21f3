"""Real services on loopback, in a thread where a process would be slower to start."""

import threading
import time
from contextlib import contextmanager
from urllib.parse import urlencode

import msgspec
import urllib3

from tagrank_es.ranker import Ranker
from tagrank_es.service.api import Api
from tagrank_es.service.options import ServiceOptions
from tagrank_es.service.server import build_server, reserve

KEY = "a-key-for-the-tests"
PRIVATE = {"id": "secret", "owner": "hermit", "tags": ["bridge", "hideout"], "private": True}
PRIVATE["concepts"] = {"visual": {"bridge": 0.9, "river": 0.6, "outdoor": 0.6}}


class Http:
    def __init__(self, url, key=None):
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self.url, self._pool = (
            url,
            urllib3.PoolManager(headers=headers, retries=False, timeout=120, maxsize=32),
        )

    def send(self, method, path, **options):
        return self._pool.request(method, self.url + path, **options)

    def call(self, method, path, status=200, **query):
        return _checked(self.send(method, f"{path}?{urlencode(query, doseq=True)}"), status)

    def get(self, path, status=200, **query):
        return self.call("GET", path, status, **query)

    def post(self, path, body, status=200):
        return _checked(self.send("POST", path, **{"body" if type(body) is bytes else "json": body}), status)


def _checked(response, status):
    assert response.status == status, response.data
    return response.json()


def in_memory(records, settings=None, **options):
    return Api(Ranker(records, settings), ServiceOptions(port=0, **options))


def over_index(index, **options):
    return Api(index, ServiceOptions(port=0, **options))


@contextmanager
def serving(api):
    server = build_server(api)
    server.config.timeout_graceful_shutdown = 5
    with reserve(api.options) as listener:
        listener.listen()
        http = Http(f"http://127.0.0.1:{listener.getsockname()[1]}")
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield http
        finally:
            server.should_exit = True
            thread.join()


def plain(result):
    """A result of the library, as JSON gives it."""
    return msgspec.json.decode(msgspec.json.encode(result))


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)

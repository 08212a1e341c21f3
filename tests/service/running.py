"""Real services on loopback, in a thread where a process would be slower to start."""

import threading
import time
from contextlib import contextmanager

import urllib3

from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.ranker import Ranker
from tagrank_es.records import parse_record
from tagrank_es.service.factory import Notes, assemble
from tagrank_es.service.options import ServiceOptions
from tagrank_es.service.server import build_server, reserve

KEY = "a-key-for-the-tests"
PRIVATE = {"id": "secret", "owner": "hermit", "tags": ["bridge", "hideout"], "private": True}
PRIVATE["concepts"] = {"visual": {"bridge": 0.9, "river": 0.6, "outdoor": 0.6}}


class Http:
    def __init__(self, url):
        self.url, self._pool = url, urllib3.PoolManager(retries=False, timeout=60, maxsize=32)

    def send(self, method, path, **options):
        return self._pool.request(method, self.url + path, **options)

    def get(self, path, status=200, **query):
        fields = [
            (name, v) for name, given in query.items() for v in (given if type(given) is list else [given])
        ]
        return _checked(self.send("GET", path, fields=fields), status)

    def post(self, path, body, status=200):
        return _checked(self.send("POST", path, **{"body" if type(body) is bytes else "json": body}), status)


def _checked(response, status):
    assert response.status == status, response.data
    return response.json()


def in_memory(records, settings=None, **options):
    notes = Notes()
    photos = [notes.take(parse_record(record) if type(record) is dict else record) for record in records]
    corpus = MemoryCorpus(Recipe().collect(photos)[0])
    return assemble(Ranker(corpus, settings), None, notes, ServiceOptions(port=0, **options))


def over_index(index):
    return assemble(index.ranker(), index, Notes(), ServiceOptions(port=0))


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


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)

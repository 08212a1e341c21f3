import json
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tagrank_es import Index, SettingsError
from tagrank_es.index.sync import background, steady
from tagrank_es.index.sync.options import WatchOptions
from tests.elastic.helpers import wait_for
from tests.sync.shop import Shop, documents


def get(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def metrics(url):
    families = text_string_to_metric_families(get(f"{url}/metrics")[1])
    return {s.labels.get("outcome", s.name): s.value for family in families for s in family.samples}


@contextmanager
def watching(shop):
    """Gives the URL of its health checks, once it is ready."""
    stop = Event()
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(shop.job().watch, WatchOptions(interval=0.1, port=0), stop=stop)
        try:
            wait_for(lambda: job.done() or any("metrics" in notice for notice in shop.notices))
            url = next(notice for notice in shop.notices if "metrics" in notice).split()[-1]
            wait_for(lambda: job.done() or get(f"{url}/readyz")[0] == 200)
            yield url
        finally:
            stop.set()
            job.result()


def test_the_command_follows_changes_and_stops_on_sigterm(shop, es_url, tagrank):
    shop.create().put(shop.FIRST)
    command = [Path(sys.executable).with_name("tagrank"), "sync", f"{es_url}/{shop.name}", "--method", "vote"]
    command += ["--index", shop.index.name, "--field", "tags=words", "--watch", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stderr if "metrics" in line).split()[-1]
            assert json.loads(get(f"{url}/healthz")[1]).keys() == {"ready", "lag_seconds"}
            wait_for(lambda: get(f"{url}/readyz")[0] == 200)
            shop.change(shop.PUBLIC[0], words=["heron"])
            wait_for(lambda: metrics(url)["updated"] == 1)
            assert shop.found("heron") == {shop.PUBLIC[0]}
        finally:
            process.send_signal(signal.SIGTERM)
        log = process.stderr.read()
    assert (process.returncode, log.splitlines()[-1]) == (0, "stopped")
    assert re.search(r"40 documents read; \d+ written; 40 photos added", log)
    shop.delete([shop.PUBLIC[1]])
    assert "0 documents read" in (done := tagrank("sync", "--es", es_url, "--index", shop.index.name)).stderr
    assert "1 deleted" in done.stderr


def test_a_watch_outlasts_a_restart_of_the_cluster_and_the_loss_of_its_state(start_server):
    server = start_server()
    shop = Shop(Index(server.url), "shop")
    shop.create().put(shop.FIRST)
    with watching(shop) as url:
        shop.put(documents(2, 5))
        server.stop()
        wait_for(lambda: get(f"{url}/readyz")[0] == 503)
        assert get(f"{url}/healthz")[0] == 200
        server.start()
        shop.cluster.request("DELETE", ["photos-v1-state,photos-v1-sync"])
        shop.delete(shop.PUBLIC[:2])
        shop.put(documents(3, 5))
        passes = metrics(url)["tagrank_sync_passes_total"]
        wait_for(lambda: metrics(url)["tagrank_sync_passes_total"] > passes + 2)
        shop.check()
        assert metrics(url)["tagrank_sync_failures_total"] > 0


def test_new_statistics_are_taken_up_only_once_they_are_ready(synced, monkeypatch):
    monkeypatch.setattr(steady, "ALWAYS_CURRENT", 0)
    index = steady.SteadyIndex(synced.index)
    index.renew()
    first = index.statistics().generation
    synced.index.ingest([{"id": "another", "tags": ["heron"]}])
    assert (index.is_outdated(), index.statistics().generation) == (True, first)
    index.renew()
    assert (index.is_outdated(), index.statistics().frequencies["heron"]) == (False, 1)


def test_old_rankings_are_refreshed_in_the_background(synced, monkeypatch):
    shop, first = synced, synced.index.status().generation
    monkeypatch.setattr(background, "REVIEW_SECONDS", 0.5)
    monkeypatch.setattr(steady, "ALWAYS_CURRENT", 0)
    monkeypatch.setattr(background, "_STEP_SECONDS", 0.1)
    with watching(shop) as url:
        shop.put(documents(2, 40))
        wait_for(lambda: metrics(url)["added"] == 40)
        wait_for(lambda: not shop.cluster.count(shop.index.name, {"term": {"ranking.generation": first}}))
        wait_for(lambda: not metrics(url)["tagrank_sync_refresh_waiting"] and metrics(url)["refreshed"] >= 40)
        passes = metrics(url)["tagrank_sync_passes_total"]
        wait_for(lambda: metrics(url)["tagrank_sync_passes_total"] > passes + 2)
        shop.check()


@pytest.mark.parametrize(
    "option", [{"interval": 0}, {"refresh_rate": -1}, {"max_lag": float("nan")}, {"port": -1}]
)
def test_a_wrong_option_is_refused(option):
    with pytest.raises(SettingsError, match=next(iter(option))):
        WatchOptions(**option)

"""A real server that is starved, stopped and damaged, and runs that are killed."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tagrank_es import rank
from tagrank_es.elastic.errors import MissingIndexError, UnavailableError
from tagrank_es.index.index import Index
from tagrank_es.index.options import IngestOptions, Pace
from tests.elastic.helpers import RECORDS, VOTE, contents, rankings, wait_for, write_records
from tests.servers import Server, call
from tests.strategies import collection

MANY = collection(5, 1_200, 300)


@pytest.fixture(scope="module")
def server():
    """It refuses requests of over 200 kB, and its clock is fine enough for searches to time out."""
    settings = {"indexing_pressure.memory.limit": "200kb", "thread_pool.estimated_time_interval": "0ms"}
    with Server(settings) as server:
        yield server.start()


def indexed(index, query=None):
    try:
        index.cluster.refresh(index.name)
        return index.cluster.count(index.name, query or {"match_all": {}})
    except (MissingIndexError, UnavailableError):
        return 0


def test_killed_runs_go_on_to_the_undisturbed_result(es_url, filled, tmp_path):
    filled.rerank(VOTE)
    disturbed = Index(es_url, f"{filled.name}-disturbed")
    program = Path(sys.executable).with_name("tagrank")
    jobs = [
        (["ingest", write_records(tmp_path / "photos.jsonl", RECORDS)], None),
        (["rerank", "--method", "vote", "-k", "10"], {"exists": {"field": "ranking.time"}}),
    ]
    for arguments, query in jobs:
        command = [program, *arguments, "--es", es_url, "--index", disturbed.name]
        with subprocess.Popen([*command, "--rate", "5"]) as process:
            wait_for(lambda query=query: indexed(disturbed, query))
            process.kill()
        assert indexed(disturbed, query) < len(RECORDS)
        subprocess.run(command, check=True)
    assert contents(disturbed) == contents(filled)
    assert disturbed.corpus().statistics().frequencies == filled.corpus().statistics().frequencies


def test_under_429s_every_photo_is_indexed_or_reported(server):
    index, refused = Index(server.url, "pressed"), {}
    giant = {"id": "giant", "url": "x" * 300_000}
    assert index.ingest([*MANY[:600], giant, *MANY[600:]], on_reject=refused.__setitem__).added == len(MANY)
    assert refused == {"giant": "it is larger than the cluster takes in one request"}
    assert index.rerank(VOTE).ranked == len(MANY)
    assert rankings(index, MANY) == list(rank(MANY, VOTE))
    (node,) = call(f"{server.url}/_nodes/stats/indexing_pressure")["nodes"].values()
    assert node["indexing_pressure"]["memory"]["total"]["coordinating_rejections"] > 2


def test_a_search_that_times_out_is_an_error(server):
    index = Index(server.url, "timed")
    index.ingest(MANY)
    ranker = index.ranker(method="vote", k=1_000)
    ranker.rank(MANY[0])
    call(f"{server.url}/_cluster/settings", "PUT", {"persistent": {"search.default_search_timeout": "0ms"}})
    try:
        with pytest.raises(UnavailableError, match="timed out"):
            list(ranker.rank_many(MANY))
    finally:
        call(
            f"{server.url}/_cluster/settings", "PUT", {"persistent": {"search.default_search_timeout": None}}
        )


def test_a_restart_loses_no_photo_and_a_lost_shard_gives_no_ranking(server):
    patient, hasty, damaged = (Index(server.url, name) for name in ("patient", "hasty", "damaged"))
    damaged.ingest(RECORDS, IngestOptions(shards=3))
    ranker, refused = damaged.ranker(method="vote"), {}
    ranker.rank(RECORDS[0])
    folder = call(f"{server.url}/damaged/_settings")["damaged-v1"]["settings"]["index"]["uuid"]
    with ThreadPoolExecutor() as pool:
        waits = pool.submit(patient.ingest, MANY, IngestOptions(pace=Pace(rate=100, patience=300)))
        gives_up = pool.submit(
            hasty.ingest, MANY, IngestOptions(pace=Pace(rate=100, patience=1)), on_reject=refused.__setitem__
        )
        wait_for(lambda: indexed(patient) and indexed(hasty))
        server.process.kill()
        server.stop()
        with pytest.raises(UnavailableError, match="can be run again"):
            gives_up.result()
        with pytest.raises(UnavailableError, match="cannot reach"):
            ranker.rank(RECORDS[0])
        assert not waits.done()
        shutil.rmtree(server.home / "data/indices" / folder / "1")
        server.start(ready=lambda: call(f"{server.url}/_cluster/health/hasty?wait_for_status=yellow"))
        waits.result()

    assert patient.corpus().statistics().photos == sum(not record["private"] for record in MANY)
    assert (
        contents(patient).keys()
        == {record["id"] for record in MANY}
        == contents(hasty).keys() | refused.keys()
    )
    wait_for(lambda: call(f"{server.url}/damaged/_count")["count"])
    for job in (lambda: ranker.rank(RECORDS[0]), lambda: damaged.search("dog"), damaged.status):
        with pytest.raises(UnavailableError, match="1 of 3 shards"):
            job()

import json

import pytest
from PIL import Image

from tagrank_es.cli.connection import ConnectionOptions, Credentials
from tagrank_es.cli.voters import RankerOptions
from tagrank_es.corrections import Correction
from tagrank_es.errors import SettingsError
from tests.elastic.helpers import PUBLIC, RECORDS, write_records


@pytest.fixture
def run(tagrank, es_url, index_name):
    return lambda *arguments, **options: tagrank(*arguments, "--es", es_url, "--index", index_name, **options)


def test_a_team_ingests_reranks_searches_and_deletes(run, tagrank, tmp_path):
    photos = write_records(tmp_path / "photos.jsonl", RECORDS)
    assert run("ingest", photos, "--shards", 2).stderr == "120 photos added; 0 updated; 0 unchanged\n"
    assert run("rerank", "--method", "vote", "-k", 7).stderr == "120 photos ranked\n"
    # The index's settings fill in what the command line leaves out.
    on_files = tagrank("rank", photos, "--method", "vote", "-k", 7, "--fusion", "equal").stdout
    assert run("rank", photos, "--fusion", "equal").stdout == on_files

    found = [
        json.loads(line) for line in run("search", "dog", "Sea", "--tagged", "-n", 3).stdout.splitlines()
    ]
    assert [{"dog", "sea"} <= set(photo["tags"]) for photo in found] == [True] * 3
    done = run("delete", found[0]["id"], "nobody")
    assert done.stderr == "warning: no photo has the id 'nobody'\n1 photos deleted\n"
    status = json.loads(run("status", "--json").stdout)
    assert (status["photos"], status["stale"], status["settings"]["k"]) == (119, 119, 7)


def test_rank_over_an_index_applies_its_corrections(run, filled, tmp_path):
    photo = next(photo for photo in PUBLIC if photo["tags"])
    filled.correct(Correction("reject", photo["id"], photo["tags"][0]))
    one = write_records(tmp_path / "one.jsonl", [photo])
    assert [tag["tag"] for tag in json.loads(run("rank", one).stdout)["removed"]] == photo["tags"][:1]
    assert "keeps its own corrections" in run("rank", one, "--corrections", one, status=1).stderr


def test_a_rejected_record_stops_the_pruning(run, filled, tmp_path):
    damaged = write_records(tmp_path / "photos.jsonl", [PUBLIC[0] | {"id": ""}, *RECORDS[5:], {"id": "new"}])
    lines = run("ingest", damaged, "--prune", status=1).stderr.splitlines()
    assert lines[0].startswith(f"{damaged}:1: ")
    assert lines[1].startswith("error: nothing was pruned")
    assert filled.status().photos == 121


def test_awkward_records_rank_as_on_files(run, tagrank, shared_data):
    awkward = shared_data / "samples/awkward.jsonl"
    run("ingest", awkward)
    assert run("rank", awkward).stdout == tagrank("rank", awkward).stdout


@pytest.mark.parametrize(
    ("typed", "variables", "inputs", "corpus", "expected"),
    [
        ({}, ["ES"], ["a"], None, False),
        ({}, ["ES"], [], None, True),
        ({}, ["ES", "INDEX"], ["a"], None, True),
        ({}, ["ES", "INDEX"], ["a"], ["b"], False),
        ({"index": "x"}, ["ES"], ["a"], None, True),
        ({"es": "x"}, [], ["a"], None, True),
        ({"es": "x"}, [], ["a"], ["b"], "not both"),
        ({}, [], [], None, "name the photos that vote"),
    ],
)
def test_who_votes(monkeypatch, typed, variables, inputs, corpus, expected):
    for name in ("ES", "INDEX", "CLOUD_ID"):
        monkeypatch.setenv(f"TAGRANK_{name}", "x" * (name in variables))
    options = RankerOptions(None, None, None, ConnectionOptions(credentials=Credentials(), **typed), corpus)
    if isinstance(expected, str):
        with pytest.raises(SettingsError, match=expected):
            options.uses_index(inputs)
    else:
        assert options.uses_index(inputs) == expected


def test_image_files_keep_their_vectors_when_ingested_again(tagrank, es_url, index, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "a.png")
    where, records = ("--es", es_url, "--index", index.name), tagrank("extract", tmp_path).stdout
    tagrank("ingest", "-", *where, stdin=records)
    assert "1 unchanged" in tagrank("ingest", tmp_path, *where).stderr
    assert index.status().with_vectors == {"visual": 1}

"""What a released tagrank stored still opens whole.

Each file here was written by the release that brought its format in, and is never made again. It holds
made-up records, what was stored of them, and the rankings that that release gave.
"""

import gzip
import json
from pathlib import Path

import msgspec
import pytest

from tagrank_es import Index, Ranker, Settings
from tests.servers import call


def frozen(name):
    return json.loads(gzip.decompress(Path(__file__).with_name(f"{name}.json.gz").read_bytes()))


def plain(rankings):
    return json.loads(msgspec.json.encode(list(rankings)))


def scores(ranking):
    return {tag["tag"]: tag["score"] for tag in ranking["tags"]}


def test_an_index_of_format_1_is_read_ranked_against_and_added_to(es_url, index_name):
    stored = frozen("index-1")
    for suffix, part in stored["indexes"].items():
        url = f"{es_url}/{index_name}{suffix}"
        call(url, "PUT", part["definition"])
        for document_id, document in part["documents"].items():
            call(f"{url}/_doc/{document_id}", "PUT", document)
        call(f"{url}/_refresh", "POST")
    call(f"{es_url}/{index_name}-v1/_alias/{index_name}", "PUT")
    index, records = Index(es_url, index_name), stored["records"]

    assert index.settings() == Settings(method="vote", k=10)
    assert plain(index.ranking(record["id"]) for record in records) == stored["rankings"]
    assert plain(index.ranker().rank_many(records)) == stored["rankings"]
    assert len(index.corpus().statistics().sample) == sum(not record.get("private") for record in records)
    assert (index.ingest(records).unchanged, index.rerank().current) == (len(records), len(records))

    index.ingest([{"id": "new", "tags": ["café"]}])
    assert index.rerank().ranked == len(records) + 1
    assert {match.photo.id for match in index.search("café").matches} == {"new", records[2]["id"]}


def test_a_model_of_format_1_gives_the_same_scores(tmp_path):
    stored = frozen("model-1")
    (tmp_path / "model.json").write_text(stored["file"])
    ranker = Ranker(stored["records"], Settings(model=tmp_path / "model.json", suggest=2, k=10))
    for found, expected in zip(plain(ranker.rank_many(stored["records"])), stored["rankings"], strict=True):
        assert scores(found) == pytest.approx(scores(expected), abs=1e-4)

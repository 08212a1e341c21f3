"""A tag that no public photo carries any longer leaves the other photos' suggestions and inferred tags."""

import json

import pytest

from tagrank_es import Correction
from tagrank_es.index.options import IngestOptions, RerankOptions
from tests.elastic.helpers import RECORDS, contents, lose_state, state_text

NEW_ONLY = RerankOptions(new_only=True)
LOOK = {"concepts": {"visual": {"heron": 1, "reed": 0.5}}}
TAGGERS = [{"id": f"t{n}", "owner": f"tagger{n}", "tags": ["marsh", "bittern"]} | LOOK for n in range(12)]
BYSTANDERS = [{"id": f"b{n}", "owner": f"bystander{n}", "tags": ["marsh"]} | LOOK for n in range(2)]
STAYING = RECORDS + BYSTANDERS
HIDDEN = [record | {"private": True} for record in TAGGERS]


@pytest.fixture(params=[{"suggest": 3}, {}], ids=["suggested", "inferred"])
def spread(index, request):
    options = IngestOptions(rank=True, added_tags=bool(request.param))
    index.ingest(STAYING + TAGGERS, options, settings=request.param)
    assert "b0" in [match.photo.id for match in index.search("bittern", size=200).matches]
    return index


def is_gone(index):
    public = [document for document in contents(index).values() if not document["private"]]
    return not index.search("bittern").total and "bittern" not in json.dumps(public) + state_text(index)


@pytest.mark.parametrize("how", ["private", "pruned", "deleted", "deleted, and the state lost"])
def test_the_daily_job_removes_it(spread, how):
    if how.startswith("deleted"):
        spread.delete([record["id"] for record in TAGGERS], recount=False)
    if how.endswith("lost"):
        lose_state(spread)
    spread.ingest(STAYING + (HIDDEN if how == "private" else []), IngestOptions(prune=True))
    done = spread.rerank(options=NEW_ONLY)
    assert is_gone(spread)
    assert done.current or how.endswith("lost")
    assert spread.rerank(options=NEW_ONLY).ranked == 0


@pytest.mark.parametrize(("records", "prune"), [(HIDDEN, False), (STAYING, True)], ids=["private", "pruned"])
def test_one_pass_removes_it(spread, records, prune):
    spread.ingest(records, IngestOptions(rank=True, prune=prune))
    assert is_gone(spread)


@pytest.mark.parametrize("spread", [{}], indirect=True)
def test_what_only_muted_owners_taught_goes_too(spread):
    spread.correct(Correction("mute", owner=record["owner"]) for record in TAGGERS)
    spread.rerank(options=NEW_ONLY)
    assert not spread.search("bittern").total

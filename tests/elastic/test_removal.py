import numpy as np
import pytest
from msgspec.structs import replace

from tagrank_es import read_photos
from tagrank_es.index.options import IngestOptions
from tagrank_es.index.removal import PruneRefusedError
from tagrank_es.results import Deleted
from tests import reference
from tests.elastic.helpers import PUBLIC, RECORDS, VOTE, contents, state_text, write_records

PRUNE = IngestOptions(prune=True)


@pytest.mark.parametrize("how", ["id", "owner", "prune", "made private"])
def test_nothing_of_a_removed_photo_stays_in_the_statistics(filled, how):
    photo = {"id": "gone", "owner": "leaver", "tags": ["telltale"], "concepts": {"visual": {"giveaway": 1}}}
    traces = ["telltale", "giveaway", np.int64(reference.id_hash(photo)).tobytes().decode("latin-1")]
    filled.ingest([photo])
    assert all(trace in state_text(filled) for trace in traces)
    {
        "id": lambda: filled.delete("gone"),
        "owner": lambda: filled.delete(owner=" leaver "),
        "prune": lambda: filled.ingest(RECORDS, PRUNE),
        "made private": lambda: filled.ingest([photo | {"private": True}]),
    }[how]()
    assert not any(trace in state_text(filled) for trace in traces)
    assert filled.search("telltale", tagged=True).total == 0
    assert filled.corpus().statistics().photos == len(PUBLIC)


def test_delete_takes_an_owners_private_photos_too(index):
    owners = {"a": "ann", "b": "ann", "c": "Ann", "ann": None, "d": "bob"}
    index.ingest({"id": name, "owner": owner, "private": name == "b"} for name, owner in owners.items())
    assert index.delete(["d", "d", "nobody"], owner="ann") == Deleted(3, ["nobody"])
    assert contents(index).keys() == {"c", "ann"}


def test_prune_removes_what_the_input_lacks(ranked):
    assert ranked.ingest(RECORDS[10:], PRUNE).pruned == 10
    assert contents(ranked).keys() == {record["id"] for record in RECORDS[10:]}
    assert ranked.status().unranked == 0


def test_prune_refuses_a_large_share_but_still_indexes(filled):
    with pytest.raises(PruneRefusedError, match="lacks 70 of the 121 indexed photos"):
        filled.ingest([*RECORDS[:50], {"id": "new", "tags": ["moss"]}], PRUNE)
    assert filled.corpus().statistics().frequencies["moss"] == 1
    with pytest.raises(PruneRefusedError, match="holds no photos"):
        filled.ingest([], IngestOptions(prune=True, prune_limit=1))
    assert filled.status().photos == 121
    assert filled.ingest(RECORDS[:50], IngestOptions(prune=True, prune_limit=0.6)).pruned == 71


def test_prune_spares_a_photo_whose_new_record_was_refused(filled):
    filled.ingest([{"id": "a", "vectors": {"visual": [1, 2]}}])
    longer = {"id": "a", "vectors": {"visual": [1, 2, 3]}}
    assert filled.ingest([*RECORDS, longer], PRUNE, on_reject=lambda *_: None).pruned == 0


@pytest.mark.parametrize("form", [iter, list, lambda photos: (replace(p, origin=None) for p in photos)])
def test_prune_spares_a_photo_whose_line_is_malformed(filled, tmp_path, form):
    file = write_records(tmp_path / "photos.jsonl", RECORDS)
    file.write_text(file.read_text().replace(f'{{"id": "{RECORDS[7]["id"]}"', "{,"))
    with pytest.raises(PruneRefusedError, match="rejected record"):
        filled.ingest(form(read_photos(file, on_reject=lambda _: None)), PRUNE)
    assert filled.status().photos == 120


@pytest.mark.parametrize("rank", [False, True])
def test_prune_spares_what_another_ingest_writes_meanwhile(filled, rank):
    def photos():
        yield from RECORDS[3:60]
        filled.ingest([{"id": "new"}, RECORDS[0] | {"title": "Changed"}])
        filled.rerank(VOTE)  # This changes every document's version, and spares none.
        yield from RECORDS[60:]

    assert filled.ingest(photos(), IngestOptions(prune=True, rank=rank)).pruned == 2
    assert contents(filled).keys() == {"new", RECORDS[0]["id"], *(record["id"] for record in RECORDS[3:])}

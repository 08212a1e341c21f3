import msgspec
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tagrank_es import Photo, Ranker, RecordError, Settings, UnknownPhotoError, rank
from tagrank_es.engines.memory import edited
from tagrank_es.sample.photos import sample_photos

PHOTOS = list(sample_photos())[:240]
MIXED = {
    "id": "new",
    "tags": ["nikon", "2013", "scotland", "bridge"],
    "concepts": {"visual": {"bridge": 0.9}},
}


def names(tags):
    return {tag.tag for tag in tags}


def found(ranker, tag):
    return {match.photo.id for match in ranker.search([tag], size=1_000).matches}


@pytest.mark.parametrize(("first", "second"), [("learned", "vote"), ("owner-order", "learned")])
def test_a_corpus_serves_any_method(first, second):
    given = [msgspec.structs.replace(p, concepts=p.concepts | {"text": {p.tags[0]: 1}}) for p in PHOTOS[:50]]
    photos, settings = given + PHOTOS[50:], Settings(method=second, suggest=2)
    reused, fresh = Ranker(Ranker(photos, Settings(method=first)).corpus, settings), Ranker(photos, settings)
    for photo in ("1", "99", MIXED):
        assert reused.rank(photo) == fresh.rank(photo)


def test_a_photo_made_by_hand_is_read_as_a_record_is():
    assert list(rank([Photo(id="1", tags=["Dog", "dog"])])) == list(rank([{"id": 1, "keywords": ["Dog"]}]))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_gives_a_frame_of_its_own_kind(frame):
    columns = {"Photo ID": [p.id for p in PHOTOS[:30]], "Keywords": [p.tags for p in PHOTOS[:30]]}
    ranked = rank(given := frame(columns))
    expected = rank({"id": p.id, "tags": p.tags} for p in PHOTOS[:30])
    assert type(ranked) is type(given)
    assert pa.table(ranked)["tags"].to_pylist() == [msgspec.to_builtins(p.tags) for p in expected]


def test_kinds_are_dropped_or_spared():
    ranker = Ranker(PHOTOS)
    kinds = {tag.tag: tag.kind for tag in ranker.rank(MIXED).tags}
    assert kinds == {"nikon": "gear", "2013": "time", "scotland": "place", "bridge": "subject"}
    assert names(ranker.changed(drop_kinds="gear,time").rank(MIXED).removed) == {"nikon", "2013"}
    assert names(ranker.changed(drop_kinds="gear,time", keep="Nikon").rank(MIXED).removed) == {"2013"}
    strict = ranker.changed(min_score=1, keep_kinds="place")
    assert names(strict.rank(MIXED).tags) == {"scotland"}
    assert {tag.tag for tag in strict.explain(MIXED).tags if not tag.removed} == {"scotland"}


def test_an_edited_collection_ranks_as_a_fresh_one():
    ranker = Ranker(PHOTOS[:-1])
    changed = msgspec.structs.replace(PHOTOS[1], tags=["viaduct"])
    ranker.add(PHOTOS[-1])
    assert ranker.add(changed) == ranker.rank(changed.id)
    assert ranker.delete([PHOTOS[0].id, "nobody"]).unknown == ["nobody"]
    fresh = Ranker([changed, *PHOTOS[2:]])
    assert list(ranker.rank_many(PHOTOS[:20])) == list(fresh.rank_many(PHOTOS[:20]))
    assert ranker.search("bridge") == fresh.search("bridge")


def test_edits_to_a_large_collection_show_before_they_vote(monkeypatch):
    monkeypatch.setattr(edited, "_PHOTOS_AN_EDIT", 1)
    ranker = Ranker(PHOTOS)
    voter = ranker.explain(MIXED).modalities[0].voters[0].id
    assert ranker.add(MIXED) == ranker.rank("new")
    ranker.delete(voter)
    assert "new" in found(ranker, "bridge")
    assert voter not in found(ranker, "bridge") | {v.id for v in ranker.explain(MIXED).modalities[0].voters}
    with pytest.raises(UnknownPhotoError):
        ranker.rank(voter)


def test_a_photo_that_does_not_fit_is_not_added():
    ranker = Ranker([{"id": "1", "tags": ["sea"], "vectors": {"visual": [1, 0]}}])
    with pytest.raises(RecordError, match="3 numbers"):
        ranker.add({"id": "2", "tags": ["sea"], "vectors": {"visual": [1, 0, 0]}})
    assert found(ranker, "sea") == {"1"}


def test_a_flush_takes_a_deleted_photo_out_of_a_large_collections_votes():
    photos = [{"id": str(n), "tags": ["dog" if n else "secret"]} for n in range(1_500)]
    ranker = Ranker(photos, Settings(method="vote"))
    ranker.delete("0")
    assert ranker.corpus.statistics().frequencies["secret"] == 1
    ranker.flush()
    assert not ranker.corpus.statistics().frequencies.get("secret")
    assert (ranker.search("secret").total, ranker.search("dog", tagged=True).total) == (0, 1_499)

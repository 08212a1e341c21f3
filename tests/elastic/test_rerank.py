import time
from dataclasses import replace

import numpy as np
import pytest

from tagrank_es import Ranker, Settings, rank
from tagrank_es.errors import SettingsError, UnknownPhotoError
from tagrank_es.index import parts
from tagrank_es.index.options import IngestOptions, Pace, RerankOptions, Slice
from tagrank_es.index.rerank import Reranked
from tagrank_es.sample.photos import sample_photos
from tests.elastic.helpers import PUBLIC, RECORDS, VOTE, rankings, versions


@pytest.mark.parametrize("engine", ["memory", "cluster"])
def test_it_stores_what_rank_gives(filled, engine, monkeypatch):
    monkeypatch.setattr(parts, "PHOTOS_A_PART", 25)
    settings = replace(VOTE, suggest=2, min_score=0.0, keep=frozenset(["Sky"]))
    assert filled.rerank(settings, RerankOptions(engine=engine)) == Reranked(ranked=120)
    assert rankings(filled) == list(rank(RECORDS, settings))
    assert filled.settings() == settings


def test_the_default_method_survives_updates_of_every_kind_of_field(index):
    photos = list(sample_photos())
    for number, photo in enumerate(photos):
        photo.vectors = {"visual": np.random.default_rng(number).normal(size=5).astype(np.float32)}
    index.ingest(photos, IngestOptions(shards=3))
    index.rerank(VOTE)
    index.rerank(Settings())
    assert [card.ranking for card in index.cards([photo.id for photo in photos])] == list(rank(photos))


def test_slices_add_up_to_one_run(filled):
    done = [filled.rerank(VOTE, RerankOptions(slice=Slice(number, 3))).ranked for number in (3, 1, 2)]
    assert sum(done) == 120
    assert min(done) > 20
    assert rankings(filled) == list(rank(RECORDS, VOTE))


def test_nothing_is_rewritten_when_nothing_changed(ranked):
    before = versions(ranked)
    assert ranked.rerank() == Reranked(current=120)
    assert versions(ranked) == before


def test_new_only_leaves_stale_rankings_but_never_another_scale(ranked):
    changed = PUBLIC[0] | {"tags": ["dog", "moss"]}
    ranked.ingest([changed])
    assert ranked.rerank(options=RerankOptions(new_only=True)) == Reranked(ranked=1, current=119)
    assert ranked.ranking(changed["id"]) == Ranker([*RECORDS, changed], VOTE).rank(changed)
    assert (ranked.status().unranked, ranked.status().stale) == (0, 119)
    assert ranked.rerank(replace(VOTE, k=3), RerankOptions(new_only=True)) == Reranked(120, new_settings=True)
    assert ranked.status().stale == 0


def test_two_scales_are_noticed(ranked):
    done = ranked.rerank(replace(VOTE, k=3), RerankOptions(slice=Slice(1, 2)))
    assert ranked.status().other_settings == 120 - done.ranked
    assert ranked.search("dog").mixed
    ranked.rerank()
    assert not ranked.search("dog").mixed


def test_settings_that_cannot_rank_are_not_kept(ranked):
    with pytest.raises(SettingsError):
        ranked.rerank(Settings(method="owner-order", suggest=2))
    assert ranked.settings() == VOTE


@pytest.mark.parametrize("engine", ["memory", "cluster"])
def test_a_photo_changed_or_deleted_meanwhile_is_left(filled, engine, monkeypatch):
    changed, deleted, index_batch = PUBLIC[0] | {"tags": ["moss"]}, PUBLIC[1]["id"], Ranker.index_batch

    def interfere(ranker, *arguments):
        filled.ingest([changed])
        filled.delete([deleted])
        return index_batch(ranker, *arguments)

    monkeypatch.setattr(Ranker, "index_batch", interfere)
    assert filled.rerank(VOTE, RerankOptions(engine=engine)) == Reranked(ranked=118, overtaken=2)
    (card,) = filled.cards([changed["id"]])
    assert (card.tags, card.ranking) == (["moss"], None)
    with pytest.raises(UnknownPhotoError):
        filled.ranking(deleted)


def test_a_dry_run_writes_nothing(filled):
    before = versions(filled), versions(filled, f"{filled.name}-v1-state")
    assert filled.rerank(VOTE, RerankOptions(dry_run=True)) == Reranked(ranked=120)
    assert (versions(filled), versions(filled, f"{filled.name}-v1-state")) == before


def test_the_rate_limit_spaces_the_writes(filled, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    filled.rerank(VOTE, RerankOptions(pace=Pace(rate=10)))
    assert len(pauses) == 12
    assert pauses[-1] > 1

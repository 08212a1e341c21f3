"""`ingest --rank` and `add` write each photo once, and jobs load only a bounded part of the voters."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from tagrank_es import Ranker, Settings, rank
from tagrank_es.elastic.state import snapshot
from tagrank_es.errors import SettingsError
from tagrank_es.index import intake, reading, spool, voters
from tagrank_es.index import parts as parts_module
from tagrank_es.index.index import Index
from tagrank_es.index.ingest import Ingested
from tagrank_es.index.options import IngestOptions, RerankOptions, Slice
from tagrank_es.index.parts import parts_of
from tagrank_es.methods import context
from tagrank_es.sample.photos import sample_photos
from tests.elastic.helpers import PUBLIC, RECORDS, VOTE, contents, rankings, versions

RANK = IngestOptions(rank=True)


def sample(size=300):
    """With places, dates, titles, vectors and some private photos."""
    random = np.random.default_rng(0)
    return [
        structs.replace(
            photo, vectors={"visual": random.normal(size=5).astype(np.float32)}, private=n % 17 == 0
        )
        for n, photo in enumerate(list(sample_photos())[:size])
    ]


def without_generations(index):
    documents = contents(index)
    for document in documents.values():
        del document["ranking"]["generation"]
    return documents


@pytest.mark.parametrize("settings", [Settings(suggest=2), VOTE], ids=["learned", "vote"])
def test_one_pass_stores_what_two_do(index, settings, monkeypatch):
    monkeypatch.setattr(intake, "PHOTOS_AT_ONCE", 64)
    photos, two = sample(), Index(index.cluster, f"{index.name}-two")
    repeated = structs.replace(photos[1], tags=["replaced"])
    assert index.ingest([repeated, *photos[2:], *photos[:2]], RANK, settings=settings) == Ingested(
        added=300, repeated=1, ranked=300
    )
    assert max(versions(index).values()) == 299
    assert (index.status().stale, index.settings()) == (0, settings)
    two.ingest(photos), two.rerank(settings)
    assert without_generations(index) == without_generations(two)

    later = [structs.replace(photo, tags=["moss", *photo.tags], private=False) for photo in photos[:60]]
    assert index.ingest(later, RANK) == Ingested(updated=60, ranked=60)
    two.ingest(later), two.rerank(options=RerankOptions(new_only=True))
    assert without_generations(index) == without_generations(two)


def test_a_few_photos_are_added_without_reading_the_others(ranked, monkeypatch):
    monkeypatch.setattr(snapshot, "ALWAYS_CURRENT", 10)
    monkeypatch.setattr(voters, "_READS_A_SEARCH", 10)  # As if the index were large.
    monkeypatch.setattr(snapshot, "summarise", lambda *_: pytest.fail("the index was counted again"))
    monkeypatch.setattr(reading, "scan", lambda *_, **__: pytest.fail("the index was read"))
    before, new = versions(ranked), [PUBLIC[n] | {"id": f"new{n}", "owner": f"new{n}"} for n in (0, 1)]
    assert ranked.add(new[0]) == Ranker(RECORDS, VOTE).rank(new[0])
    assert ranked.ingest([new[1], PUBLIC[2]], RANK) == Ingested(added=1, unchanged=1, ranked=1)
    assert versions(ranked).items() > before.items()
    assert ranked.status().unranked == 0


def test_the_statistics_follow_once_enough_has_changed(ranked, monkeypatch):
    monkeypatch.setattr(snapshot, "ALWAYS_CURRENT", 10)
    new = [{"id": f"new{number}", "tags": ["moss"]} for number in range(21)]
    for some, recount, counted in [(new[:6], True, 0), (new[6:20], False, 0), (new[20:], True, 21)]:
        ranked.add_many(some, recount=recount)
        assert ranked.corpus().statistics().frequencies.get("moss", 0) == counted


def test_one_pass_leaves_no_photo_unranked_or_on_another_scale(filled):
    assert filled.ingest(RECORDS[:5], RANK, settings=VOTE) == Ingested(unchanged=5, ranked=120)
    assert filled.ingest([{"id": "new"}], RANK, settings={"k": 3}) == Ingested(added=1, ranked=121)
    assert rankings(filled) == list(rank([*RECORDS, {"id": "new"}], replace(VOTE, k=3)))[:-1]
    assert filled.rerank_photos([RECORDS[0]["id"], "nobody"]) == 1


def test_ranking_options_need_rank(index):
    with pytest.raises(SettingsError, match="need --rank"):
        index.ingest(RECORDS, settings=VOTE)


@pytest.mark.parametrize(
    "settings", [Settings(), replace(VOTE, modalities=("place", "visual", "text"))], ids=["learned", "vote"]
)
def test_small_parts_pools_and_neighbourhoods_give_the_whole_collections_result(index, settings, monkeypatch):
    photos = sample()
    for module in (parts_module, reading, spool):
        monkeypatch.setattr(module, "PHOTOS_A_PART", 60)
    monkeypatch.setattr(voters, "MOST_NEIGHBOURS", 20)
    monkeypatch.setattr(voters, "_FEWEST_REGIONS", 2)
    monkeypatch.setattr(context, "POOL_SIZE", 100)
    expected, ids = list(rank(photos, settings)), [photo.id for photo in photos]
    index.ingest(photos, RANK, settings=settings)
    assert [card.ranking for card in index.cards(ids)] == expected
    for number in (1, 2):
        index.rerank(options=RerankOptions(slice=Slice(number, 2), engine="memory", added_tags=True))
    assert index.status().stale == 0
    assert [card.ranking for card in index.cards(ids)] == expected


def test_a_job_lets_go_of_each_neighbourhood_without_the_garbage_collector(index, monkeypatch):
    """The command line seldom collects, so a cycle of references would keep every one in memory."""
    monkeypatch.setattr(spool, "_ROWS_AT_ONCE", 10)
    monkeypatch.setattr(spool, "PHOTOS_A_PART", 10)
    in_memory, loaded = voters.JobVoters._in_memory, []

    def watched(job, batch):
        loaded.append(weakref.ref(corpus := in_memory(job, batch)))
        return corpus

    monkeypatch.setattr(voters.JobVoters, "_in_memory", watched)
    gc.disable()
    try:
        index.ingest(sample(), RANK)
        assert (len(loaded) > 5, sum(corpus() is not None for corpus in loaded) <= 1) == (True, True)
    finally:
        gc.enable()


def test_the_parts_hold_each_photo_once_even_on_the_edges_of_their_areas(index, monkeypatch):
    monkeypatch.setattr(parts_module, "PHOTOS_A_PART", 1)
    nudges = (0, 1e-12, -1e-12, 3e-8, -3e-8)
    corners = [(90, 180), (-90, -180), (0, 180), (45, 0), (0, -90), (1.40625, 1.40625), (-45, 45)]
    spots = [
        {"lat": float(np.clip(lat + nudge, -90, 90)), "lon": float(np.clip(lon + nudge, -180, 180))}
        for lat, lon in corners
        for nudge in nudges
    ]
    index.ingest({"id": str(n), "location": spot, "private": n == 3} for n, spot in enumerate([*spots, None]))
    for count in (1, 3):
        queries = [part for n in range(count) for part in parts_of(index.state, Slice(n + 1, count))]
        assert sum(index.cluster.count(index.name, query) for query in queries) == len(spots) + 1

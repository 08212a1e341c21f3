import pytest

from tagrank_es import Recipe
from tagrank_es.elastic.engine import corpus as engine
from tagrank_es.elastic.errors import MissingIndexError, UnsuitableIndexError
from tagrank_es.elastic.state import counts, sample
from tagrank_es.errors import InputError, RecordError, SettingsError
from tagrank_es.index import intake
from tagrank_es.index.index import Index
from tagrank_es.index.ingest import Ingested
from tagrank_es.index.options import IngestOptions, Pace
from tests import reference
from tests.elastic.helpers import PRIVATE, PUBLIC, RECORDS, contents, hits, versions


def test_the_daily_run_writes_just_what_changed(ranked):
    before, generation = versions(ranked), ranked.status().generation
    reordered = [record | {"concepts": dict(reversed(record["concepts"].items()))} for record in RECORDS]
    assert ranked.ingest(reordered) == Ingested(unchanged=120)
    assert (versions(ranked), ranked.status().generation) == (before, generation)

    changed = PUBLIC[0] | {"title": "New"}
    assert ranked.ingest([changed, PUBLIC[1], {"id": "new"}]) == Ingested(added=1, updated=1, unchanged=1)
    assert ranked.ranking(changed["id"]) is None
    assert ranked.ranking(PUBLIC[1]["id"])
    status = ranked.status()
    assert (status.generation, status.unranked, status.stale) == (generation + 1, 2, 119)


def test_a_private_photo_moves_no_generation(ranked):
    generation = ranked.status().generation
    ranked.ingest([PRIVATE[0] | {"tags": ["secret"]}])
    status = ranked.status()
    assert (status.generation, status.unranked, status.stale) == (generation, 1, 0)


def test_the_last_record_of_an_id_wins_across_parallel_requests(index, monkeypatch):
    monkeypatch.setattr(intake, "PHOTOS_AT_ONCE", 3)
    records = [{"id": str(number % 2), "tags": [f"v{number}"]} for number in range(40)]
    for _ in range(2):
        index.ingest(records, IngestOptions(pace=Pace(threads=8)))
        assert [card.tags for card in index.cards(["0", "1"])] == [["v38"], ["v39"]]


def test_what_was_read_before_a_bad_file_is_searchable(index):
    def photos():
        yield from PUBLIC[:5]
        raise InputError("cut short")

    with pytest.raises(InputError, match="cut short"):
        index.ingest(photos(), IngestOptions(prune=True))
    assert index.corpus().statistics().photos == 5


def test_input_that_cannot_be_read_makes_no_index(index):
    with pytest.raises(RecordError):
        index.ingest([{"no": "id"}])
    with pytest.raises(MissingIndexError, match="'tagrank ingest' makes one"):
        index.status()


def test_vectors_that_do_not_fit_are_reported_by_id(index):
    def photo(name, size, model=None, private=False):
        return {"id": name, "vectors": {"visual": [1] * size}, "vector_model": model, "private": private}

    index.ingest([photo("first", 3, "one", private=True)])
    refused = {}
    later = [photo("long", 4), photo("alien", 3, "two"), photo("fine", 3)]
    assert index.ingest(later, on_reject=refused.__setitem__).added == 1
    assert refused == {
        "long": "`vectors.visual` has 4 numbers, where the indexed photos have 3",
        "alien": "vectors from 'one' and from 'two' cannot be compared",
    }
    with pytest.raises(RecordError, match="photo 'long'"):
        index.ingest(later)


def test_a_large_collection_pages_its_tags_and_bounds_its_sample(index, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_SIZE", 20)
    monkeypatch.setattr(counts, "_VALUES_AT_ONCE", 3)
    monkeypatch.setattr(intake, "PHOTOS_AT_ONCE", 16)
    lowest = sorted(PUBLIC, key=reference.id_hash)
    index.ingest(RECORDS)
    index.ingest([lowest[1] | {"tags": ["changed"]}])
    index.delete([lowest[0]["id"]])
    statistics = index.corpus().statistics()
    assert statistics.sample.tags.lists() == [["changed"], *(record["tags"] for record in lowest[2:21])]
    assert sum(statistics.frequencies.values()) == 1 + sum(len(record["tags"]) for record in lowest[2:])


def test_a_client_follows_new_generations_without_asking_each_time(filled, monkeypatch):
    monkeypatch.setattr(engine, "FRESH_SECONDS", 1e6)
    lazy = filled.corpus()
    first = lazy.statistics()
    monkeypatch.setattr(engine, "FRESH_SECONDS", 0)
    eager = filled.corpus()
    assert eager.statistics() is eager.statistics()
    filled.ingest([{"id": "new", "tags": ["moss"]}])
    assert lazy.statistics() is first
    assert eager.statistics().frequencies["moss"] == 1
    assert len(first.sample) == len(PUBLIC) + 1  # Its own sample is gone, so the newer one serves.


def test_an_index_made_again_inherits_nothing(ranked, monkeypatch):
    monkeypatch.setattr(engine, "FRESH_SECONDS", 0)
    ranked.ingest([{"id": "a", "vectors": {"visual": [1, 2]}}])
    corpus = ranked.corpus()
    ranked.cluster.request("DELETE", [f"{ranked.name}-v1"])
    Index(ranked.cluster, ranked.name, recipe=Recipe(frozenset(["moss"]))).ingest(
        [{"id": "a", "tags": ["moss"], "vectors": {"visual": [1, 2, 3]}}]
    )
    assert ranked.status().settings is None
    assert corpus.statistics().frequencies == {"moss": 1}
    assert corpus.recipe.text_vocabulary == {"moss"}


def test_an_index_deleted_in_mid_run_is_not_replaced_by_a_plain_one(filled):
    def photos():
        filled.cluster.request("DELETE", [f"{filled.name}-v1"])
        yield from RECORDS

    with pytest.raises(MissingIndexError):
        filled.ingest(photos(), IngestOptions(pace=Pace(patience=0)))
    with pytest.raises(MissingIndexError):
        filled.cluster.request("GET", [filled.name])


def test_the_layout_is_fixed_when_the_index_is_made(index):
    index.ingest(RECORDS[:3], IngestOptions(shards=2))
    before = contents(index)
    for options, message in [(IngestOptions(shards=3), "--shards 2"), (IngestOptions(dense=True), "--dense")]:
        with pytest.raises(UnsuitableIndexError, match=message):
            index.ingest(RECORDS, options)
    assert contents(index) == before


@pytest.mark.parametrize("suffix", ["", "-v1", "-v1-state"])
def test_another_index_of_the_name_is_left_alone(index, suffix):
    theirs = index.name + suffix
    index.cluster.request("PUT", [theirs, "_doc", "1-0"], {"theirs": True})
    before = hits(index, theirs), index.cluster.request("GET", [theirs])
    with pytest.raises(UnsuitableIndexError, match="choose another name"):
        index.ingest(RECORDS)
    for job in (
        index.rerank,
        index.status,
        index.corpus,
        lambda: index.delete(["1-0"]),
        lambda: index.search("a"),
    ):
        with pytest.raises((UnsuitableIndexError, MissingIndexError)):
            job()
    assert (hits(index, theirs), index.cluster.request("GET", [theirs])) == before


def test_another_format_is_refused(filled):
    filled.cluster.request("PUT", [filled.name, "_mapping"], {"_meta": {"tagrank": {"format": 3}}})
    with pytest.raises(UnsuitableIndexError, match="has format 3"):
        filled.ingest(RECORDS)


@pytest.mark.parametrize("name", ["", "*", "a,b", "_all", "Photos", "a/b", "..", "remote:photos", "a b"])
def test_a_name_never_reaches_other_indexes(name):
    with pytest.raises(SettingsError, match="cannot name an index"):
        Index("http://127.0.0.1:1", name)

"""The copy in memory of the photos that vote by place and event."""

import pytest
from msgspec.structs import replace

from tagrank_es import Index, Recipe
from tagrank_es.elastic.engine import cache
from tagrank_es.elastic.engine.neighbours import NeighbourSearch
from tagrank_es.engines.protocol import Search, photos_as_owners, real_owners
from tagrank_es.sample.photos import sample_photos

PHOTOS = list(sample_photos())[:240]
ASKING = Recipe().encode(PHOTOS[::2])
SEARCHES = [
    Search(modality, "sparse", 8, ASKING.has_concepts(modality), None, owners)
    for modality in cache.CACHED
    for owners in (real_owners, photos_as_owners)
]


@pytest.fixture
def index(es_url, index_name, monkeypatch):
    for name, value in {"CHECK_SECONDS": 0, "_REST": 0, "MOST_LAG_SECONDS": 3_600}.items():
        monkeypatch.setattr(cache, name, value)
    index = Index(es_url, index_name)
    index.ingest(PHOTOS[:200])
    return index


@pytest.fixture
def searched(monkeypatch):
    """Gains an entry whenever the cluster is asked for voters."""
    calls, find = [], NeighbourSearch.find
    monkeypatch.setattr(NeighbourSearch, "find", lambda *given: (calls.append(1), find(*given))[1])
    return calls


def voters(corpus):
    """Each voter's photo, tags and similarity."""
    described = []
    for found in corpus.nearest(ASKING, SEARCHES):
        rows, tags = found.handles[found.similarities > 0], found.table.tags.lists()
        similarities = found.similarities.round(5).tolist()
        described.append((found.table.hashes[rows].tolist(), [sorted(tags[r]) for r in rows], similarities))
    return described


def test_it_finds_the_clusters_voters_and_reads_only_what_changed(index, searched):
    corpus, read = index.corpus(), []
    corpus.cache_voters(read.append)
    before = voters(corpus)
    assert (sum(read), searched) == (200, [])
    assert before == voters(index.corpus())

    index.ingest([replace(PHOTOS[0], private=True), replace(PHOTOS[1], tags=["new"]), *PHOTOS[200:]])
    index.delete([photo.id for photo in PHOTOS[2:12]])
    expected = voters(index.corpus())
    corpus.current()
    assert voters(corpus) == expected != before  # New statistics have outdated the copy.
    del read[:], searched[:]
    corpus.cache_voters(read.append)
    assert voters(corpus) == expected
    assert 41 <= sum(read) < 50
    assert not searched


@pytest.mark.parametrize("cause", ["write", "age", "size"])
def test_the_cluster_searches_while_the_copy_is_in_doubt(index, searched, monkeypatch, cause):
    (corpus := index.corpus()).cache_voters()
    if cause == "write":
        corpus.expire()
    elif cause == "age":
        monkeypatch.setattr(cache, "MOST_LAG_SECONDS", 0)
    else:
        monkeypatch.setattr(cache, "MOST_PHOTOS", 199)
        corpus.cache_voters()
    voters(corpus)
    assert searched


def test_large_batches_come_to_use_a_copy_by_themselves(index, searched, monkeypatch):
    monkeypatch.setattr(cache, "_FEWEST_SEARCHES", len(ASKING) + 1)
    corpus = index.corpus()
    assert voters(corpus) == voters(corpus)
    assert len(searched) == 1

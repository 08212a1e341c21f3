"""Whole rankings are the same on every engine."""

import gzip
import json
from itertools import islice

import msgspec
import pytest

from tagrank_es import Ranker, Settings, rank
from tagrank_es.sample.photos import sample_photos
from tagrank_es.settings import METHODS, PAPER_VARIANTS
from tagrank_es.writers.jsonl import as_record
from tests import reference
from tests.strategies import PAPER_MODALITIES, collection

NEEDS_VECTORS = {"nvlv", "salient", "zero-shot"}


@pytest.mark.parametrize("shape", [(1, 150, 40), (2, 60, 1)], ids=["many-owners", "one-owner"])
@pytest.mark.parametrize(("fusion", "k"), [("recall", 50), ("equal", 3), ("early", 6)])
def test_vote_equals_the_formulas(corpus_of, shape, fusion, k):
    records = collection(*shape)
    ranker = Ranker(corpus_of(collection, *shape), Settings(method="vote", fusion=fusion, k=k))
    for record, ranked in zip(records[:15], ranker.rank_many(records[:15]), strict=True):
        expected = reference.vote(record, records, PAPER_MODALITIES, k, fusion)
        assert [(tag.tag, tag.score, tag.source) for tag in ranked.tags] == expected
    assert ranker.rank(record["id"]) == ranked


def made_up():
    return [msgspec.to_builtins(as_record(photo)) for photo in sample_photos()]


@pytest.mark.parametrize("method", sorted(set(METHODS) - PAPER_VARIANTS.keys() - NEEDS_VECTORS))
def test_every_method_gives_what_it_gives_on_files(corpus_of, method):
    settings, photos = Settings(method=method, suggest=2 * (method in ("vote", "learned"))), made_up()
    on_files, ranker = Ranker(photos, settings), Ranker(corpus_of(made_up), settings)
    assert list(ranker.rank_many(photos[:12])) == list(on_files.rank_many(photos[:12]))
    assert ranker.explain(photos[0]["id"]) == on_files.explain(photos[0])


def parks(folder):
    with gzip.open(folder / "parks/photos.jsonl.gz") as lines:
        return [json.loads(line) for line in islice(lines, 0, 6_000, 3)]


@pytest.mark.parametrize("method", sorted({"vote", Settings.method}))
def test_real_photos_full_of_ties_get_the_same_scores(corpus_of, shared_data, method):
    records, settings = parks(shared_data), Settings(method=method, k=10)
    ranker = Ranker(corpus_of(parks, shared_data), settings)
    assert list(ranker.rank_many(records[::20])) == list(rank(records, settings))[::20]

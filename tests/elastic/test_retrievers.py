import numpy as np
import pytest

from tagrank_es import Recipe
from tagrank_es.columns.batch import HASH_LIMIT
from tagrank_es.elastic.schema.projection import project
from tagrank_es.engines.protocol import Search
from tagrank_es.index.index import Index
from tagrank_es.index.options import IngestOptions
from tagrank_es.sample.photos import sample_photos
from tests.elastic.helpers import VOTE

PHOTOS = list(sample_photos())
BATCH = Recipe().encode(PHOTOS[:40])


@pytest.fixture(scope="module")
def dense(es_url, new_index_name):
    index = Index(es_url, new_index_name())
    index.ingest(PHOTOS, IngestOptions(dense=True))
    index.rerank(VOTE)  # An update must not cost a document its projections.
    return index


def voters(index, retriever, pool=None):
    return index.corpus().nearest(BATCH, [Search("visual", retriever, 10, np.ones(40, bool), pool)])[0]


def hashes(found):
    return found.table.hashes[found.handles]


@pytest.mark.parametrize("pool", [None, HASH_LIMIT // 2])
@pytest.mark.parametrize(("retriever", "least"), [("knn", 0.95), ("mlt", 0.3)])
def test_approximate_retrievers_find_the_exact_voters(dense, retriever, least, pool):
    exact, found = voters(dense, "sparse", pool), voters(dense, retriever, pool)
    assert np.mean([np.isin(*pair).mean() for pair in zip(hashes(exact), hashes(found), strict=True)]) > least
    assert (found.found == 10).all()
    assert all(len({*owners, own}) == 11 for owners, own in zip(found.owners, BATCH.owners, strict=True))
    assert pool is None or hashes(found).max() < pool
    assert found.similarities.max() <= 1


def test_knn_over_concepts_goes_through_their_projections(dense, monkeypatch):
    exact, found = voters(dense, "sparse"), voters(dense, "knn")
    same = hashes(exact) == hashes(found)
    assert (exact.similarities[same] == found.similarities[same]).all()
    shifted = project(BATCH.concepts["visual"].renamed(lambda name: f"not {name}"))
    monkeypatch.setattr("tagrank_es.elastic.engine.neighbours.project", lambda _: shifted)
    assert (hashes(voters(dense, "knn")) == hashes(exact)).mean() < same.mean()


def test_a_projection_keeps_cosines_and_depends_on_its_photo_alone():
    concepts = BATCH.concepts["visual"]
    vectors = np.array([np.frombuffer(bytes.fromhex(row), np.int8) for row in project(concepts)], float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert np.abs(vectors @ vectors.T - (concepts.matrix() @ concepts.matrix().T).toarray()).mean() < 0.07
    assert project(concepts.take(np.array([7]))) == project(concepts)[7:8]

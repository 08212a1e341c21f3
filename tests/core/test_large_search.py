"""The in-memory search over several blocks, where it bets on its candidates, against a full sort."""

from dataclasses import replace

import numpy as np
import pytest

from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.precision import unit_rows, unit_sparse_rows
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.engines.memory.sparse_search import BLOCK
from tagrank_es.engines.protocol import Search

PHOTOS, CONCEPTS, ASKERS = 2 * BLOCK + 77, 40, 140


def looks(random, weights):
    """The common concepts become columns, and the rare ones lists."""
    has = random.random((PHOTOS, CONCEPTS)) < 0.6 / np.arange(1, CONCEPTS + 1)
    has[:, -1] |= ~has.any(axis=1)
    return has * random.choice(weights, has.shape)


def batch_of(matrix, owners):
    """Hashes are row numbers, so that the test decides the order in which the search meets photos."""
    rows, ids = matrix.nonzero()
    bags = SparseRows.from_entries(PHOTOS, rows, ids, matrix[rows, ids], list(map(str, range(CONCEPTS))))
    numbers = np.arange(PHOTOS)
    batch = replace(Batch.bare(numbers, owners), ids=list(map(str, numbers)))
    return replace(batch, concepts={"visual": unit_sparse_rows(bags)}, vectors={"visual": unit_rows(matrix)})


def nearest(similarities, owners, asker, k):
    order = np.argsort(-similarities, kind="stable")
    order = order[(similarities[order] > 0) & (owners[order] != owners[asker])]
    return order[np.sort(np.unique(owners[order], return_index=True)[1])][:k].tolist()


@pytest.mark.parametrize("way", ["sparse", "vectors"])
@pytest.mark.parametrize(
    "weights", [[1], np.linspace(0.1, 1, 50), [1, 0.7, 0.003]], ids=["ties", "varied", "fine"]
)
@pytest.mark.parametrize("owners", [None, 2_000], ids=["own-owners", "shared-owners"])
@pytest.mark.parametrize("best_first", [False, True], ids=["shuffled", "best-first"])
def test_voters_are_those_of_a_full_sort(way, weights, owners, best_first):
    random = np.random.default_rng(7)
    matrix = looks(random, weights)
    if best_first:  # The first asker's candidates all last, so it loses every bet.
        matrix = matrix[np.argsort(-unit_rows(matrix) @ matrix[matrix.sum(axis=1).argmax()])]
    batch = batch_of(matrix, random.integers(owners, size=PHOTOS) if owners else np.arange(PHOTOS))
    rows = batch.vectors["visual"] if way == "vectors" else batch.concepts["visual"].matrix().toarray()
    similarities = (rows[:ASKERS].astype(float) @ rows.T.astype(float)).astype(np.float32)

    search = Search("visual", way, 60, np.ones(ASKERS, bool), None)
    (voters,) = MemoryCorpus(batch).nearest(batch.take(np.arange(ASKERS)), [search])
    for asker, (handles, found) in enumerate(zip(voters.handles, voters.found, strict=True)):
        expected = nearest(similarities[asker], batch.owners, asker, search.k)
        assert handles[:found].tolist() == expected
        assert voters.similarities[asker, :found].tolist() == similarities[asker, expected].tolist()

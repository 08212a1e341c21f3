"""One query goes through the quantised copy, and several through the matrix product."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.concepts.precision import unit_rows
from tagrank_es.engines.memory.dense import DenseIndex


@given(
    st.integers(0, 2**32), st.integers(0, 600), st.integers(1, 70), st.integers(1, 40), st.integers(1, 600)
)
def test_one_query_finds_what_it_would_in_a_batch(seed, photos, dimensions, k, owners):
    random = np.random.default_rng(seed)
    # Near twins, which one byte a number cannot tell apart, around a few far centres.
    centres = random.normal(size=(4, dimensions))[random.integers(4, size=photos + 3)]
    vectors = unit_rows(centres + random.normal(size=centres.shape) * random.choice([0, 0.003, 1]))
    index = DenseIndex(vectors, np.arange(3, photos + 3), random.integers(owners, size=photos))
    alone = [index.search(vectors, np.array([row]), k)[0] for row in range(3)]
    assert np.array_equal(alone, index.search(vectors, np.arange(3), k))

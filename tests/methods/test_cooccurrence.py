from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.cooccurrence import MOST_PAIRED, Cooccurrence
from tagrank_es.methods.usage import TagUsage

PHOTOS = st.lists(st.tuples(st.integers(0, 4), st.lists(st.sampled_from("abcdef"), unique=True)), max_size=15)


@given(photos=PHOTOS, asker=st.integers(0, 5))
def test_counts_are_of_other_users(photos, asker):
    usage = TagUsage(
        SparseRows.of([tags for _, tags in photos]), np.array([user for user, _ in photos], np.int64)
    )
    asked = usage.of(SparseRows.of([list("abcdefg")]), np.array([asker]))

    def users(*places):
        wanted = {"abcdefg"[place] for place in places}
        return len({user for user, tags in photos if user != asker and wanted <= set(tags)})

    pairs = list(permutations(range(7), 2))
    some, others = np.array(pairs).T
    assert asked.users.tolist() == list(map(users, range(7)))
    assert Cooccurrence(usage).count(asked, some, asked, others) == pytest.approx(
        [users(*pair) for pair in pairs]
    )


def test_the_commonest_tags_stand_for_a_long_list():
    long = [f"tag{number:02}" for number in range(50)]
    counts = Cooccurrence(TagUsage(SparseRows.of([long, long[-2:]]), np.arange(2)))
    for tags in (long, long[::-1]):
        assert (
            sorted(counts.paired(SparseRows.of([tags])).entry_names()) == long[: MOST_PAIRED - 2] + long[-2:]
        )

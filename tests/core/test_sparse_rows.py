import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.columns.sparse import Numbering, RowStack, SparseRows

row = st.lists(st.sampled_from("abcdef"), unique=True)
rows = st.lists(row, max_size=6)


@given(rows, rows)
def test_stack_then_take_gives_the_parts_back(first, second):
    both = SparseRows.stack([SparseRows.of(first), SparseRows.of(second)])
    taken = both.take(np.arange(len(first), len(both)))
    assert both.lists() == first + second
    assert (taken.lists(), set(taken.names)) == (second, {name for names in second for name in names})


@given(st.lists(st.tuples(rows, st.booleans()), max_size=4))
def test_a_pile_takes_parts_with_its_own_numbering_and_with_others(parts):
    stack = RowStack(shared := Numbering())
    for part, shares in parts:
        stack.add(SparseRows.of(part, shared if shares else None))
    expected, found = [names for part, _ in parts for names in part], stack.finish()
    assert (found.lists(), sorted(found.names)) == (expected, sorted(set().union(*expected)))


@given(st.lists(st.tuples(row, row), max_size=6))
def test_rows_combine_as_lists_do(pairs):
    left, right = SparseRows.of([a for a, _ in pairs]), SparseRows.of([b for _, b in pairs])
    joined = left.beside(right)
    assert joined.lists() == [a + b for a, b in pairs]
    assert joined.where(joined.is_first()).lists() == [list(dict.fromkeys(a + b)) for a, b in pairs]
    assert left.without(right).lists() == [[name for name in a if name not in b] for a, b in pairs]


@given(st.lists(st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 3))), st.integers(0, 4))
def test_heaviest_breaks_ties_by_name(weighted, limit):
    expected = [sorted(bag, key=lambda name, bag=bag: (-bag[name], name))[:limit] for bag in weighted]
    assert SparseRows.weighted(weighted).heaviest(limit).lists() == expected

"""An inverted index over one modality's concepts."""

import numpy as np

from tagrank_es.columns.arrays import Ints, compiled
from tagrank_es.columns.simd import SCATTERED
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.memory.shortlist import Shortlister, Shortlists
from tagrank_es.engines.memory.sparse_search import BLOCK, END, STEPS, Postings, Rows, search

# Adding a full column, many photos an instruction, beats walking a list once this share has the concept.
_COLUMN_SHARE = 0.08


class SparseIndex:
    def __init__(self, concepts: SparseRows, owners: Ints) -> None:
        """The rows come in the order of their hashes."""
        # Of an owner's photos with the same vector, only the first can ever vote.
        self.rows = np.flatnonzero(_first_twins(_as_rows(concepts), owners) == np.arange(len(concepts)))
        if len(self.rows) < len(concepts):
            concepts = concepts.take(self.rows)
        self._shortlister = Shortlister(owners[self.rows])
        self._numbering = concepts.numbering
        self._photos = _as_rows(concepts)
        self._postings = _invert(self._photos, np.bincount(concepts.ids, minlength=len(concepts.names)))

    def search(self, concepts: SparseRows, rows: Ints, k: int) -> Ints:
        """The shortlist keys of these rows' k nearest owners. Equal queries are searched once."""
        asked = Rows(concepts.starts, concepts.ids_in(self._numbering), concepts.weights)

        def offer_all(some: Ints, lists: Shortlists) -> None:
            search(_queries(asked, some), self._photos, self._postings, lists)

        twins = _first_twins(_queries(asked, rows), 0 * rows)
        is_first = twins == np.arange(len(rows))
        return self._shortlister.best(offer_all, rows[is_first], k)[is_first.cumsum()[twins] - 1]


def _as_rows(sparse: SparseRows) -> Rows:
    return Rows(sparse.starts, sparse.ids, sparse.weights)


@compiled
def _invert(photos: Rows, counts: Ints) -> Postings:
    """`counts` says how many photos have each concept."""
    size = len(photos.starts) - 1
    is_column, column_size = counts > _COLUMN_SHARE * max(size, BLOCK), -(-size // BLOCK) * BLOCK
    room = np.where(is_column, 0, counts + SCATTERED)
    starts = np.where(is_column, (is_column.cumsum() - 1) * column_size, room.cumsum() - room)
    postings = Postings(
        is_column,
        starts,
        np.zeros(len(counts), np.uint16),
        np.zeros(is_column.sum() * column_size, np.uint16),
        np.full(room.sum(), END, np.uint32),
        np.zeros(room.sum(), np.uint16),
        np.zeros(size, np.bool_),
    )
    ends = starts.copy()
    for place in range(size):
        for entry in range(photos.starts[place], photos.starts[place + 1]):
            concept, exact = photos.concepts[entry], photos.weights[entry] * STEPS
            steps = np.uint16(np.ceil(exact))
            postings.most_steps[concept] = max(postings.most_steps[concept], steps)
            postings.has_fine_weight[place] |= steps != exact
            if is_column[concept]:
                postings.columns[starts[concept] + place] = steps
            else:
                postings.places[ends[concept]], postings.steps[ends[concept]] = place, steps
                ends[concept] += 1
    return postings


@compiled
def _queries(sparse: Rows, rows: Ints) -> Rows:
    """These rows, each sorted by concept, without the concepts that the index lacks."""
    starts, concepts, weights = (
        np.zeros(len(rows) + 1, np.int64),
        sparse.concepts.copy(),
        sparse.weights.copy(),
    )
    size = 0
    for query, row in enumerate(rows):
        for entry in range(sparse.starts[row], sparse.starts[row + 1]):
            if sparse.concepts[entry] >= 0:
                slot = size
                while slot > starts[query] and concepts[slot - 1] > sparse.concepts[entry]:
                    concepts[slot], weights[slot] = concepts[slot - 1], weights[slot - 1]
                    slot -= 1
                concepts[slot], weights[slot] = sparse.concepts[entry], sparse.weights[entry]
                size += 1
        starts[query + 1] = size
    return Rows(starts, concepts, weights)


@compiled
def _first_twins(rows: Rows, groups: Ints) -> Ints:
    """For each row, the first row of its group with the same entries."""
    starts, concepts, weights = rows
    twins, table = np.empty(len(groups), np.int64), np.full(2 * len(groups) + 1, -1, np.int32)
    for row in range(len(groups)):
        mixed, size = groups[row], starts[row + 1] - starts[row]
        for entry in range(starts[row], starts[row + 1]):
            mixed = (mixed * 1_000_003 + concepts[entry]) * 8_191 + int(weights[entry] * STEPS)
        slot = mixed % len(table)
        while table[slot] >= 0:
            other = table[slot]
            same = groups[other] == groups[row] and starts[other + 1] - starts[other] == size
            for step in range(size if same else 0):
                ours, theirs = starts[row] + step, starts[other] + step
                same &= concepts[ours] == concepts[theirs] and weights[ours] == weights[theirs]
            if same:
                break
            slot = (slot + 1) % len(table)
        else:
            table[slot] = row
        twins[row] = table[slot]
    return twins

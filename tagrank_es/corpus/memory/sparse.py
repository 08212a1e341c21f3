"""An inverted index over one modality's concepts."""

import numpy as np

from tagrank_es.arrays import Ints, compiled
from tagrank_es.bags import Bags
from tagrank_es.corpus.memory.shortlist import Shortlister, Shortlists
from tagrank_es.corpus.memory.sparse_search import BLOCK, END, STEPS, Postings, Rows, search
from tagrank_es.simd import SCATTERED

# Adding a full column, many photos an instruction, beats walking a list once this share has the concept.
_COLUMN_SHARE = 0.08


class SparseIndex:
    def __init__(self, concepts: Bags, owners: Ints) -> None:
        """The rows come in the order of their hashes."""
        # Of an owner's photos with the same vector, only the first can ever vote.
        self.rows = np.flatnonzero(_first_twins(_as_rows(concepts), owners) == np.arange(len(concepts)))
        concepts = concepts.take(self.rows)
        self._shortlister = Shortlister(owners[self.rows])
        self._numbering = concepts.numbering
        self._photos = _as_rows(concepts)
        self._postings = _invert(concepts)

    def search(self, concepts: Bags, rows: Ints, k: int) -> Ints:
        """The shortlist keys of these rows' k nearest owners. Equal queries are searched once."""
        asked = Rows(concepts.starts, concepts.ids_in(self._numbering), concepts.weights)

        def offer_all(some: Ints, lists: Shortlists) -> None:
            search(_queries(asked, some), self._photos, self._postings, lists)

        twins = _first_twins(_queries(asked, rows), 0 * rows)
        is_first = twins == np.arange(len(rows))
        return self._shortlister.best(offer_all, rows[is_first], k)[is_first.cumsum()[twins] - 1]


def _as_rows(bags: Bags) -> Rows:
    return Rows(bags.starts, bags.ids, bags.weights)


def _invert(bags: Bags) -> Postings:
    places, steps = bags.rows, np.ceil(bags.weights * STEPS).astype(np.uint16)
    counts = np.bincount(bags.ids, minlength=len(bags.names))
    is_common = counts > _COLUMN_SHARE * max(len(bags), BLOCK)
    column_of = np.where(is_common, np.cumsum(is_common) - 1, -1)
    columns = np.zeros((is_common.sum(), -(-len(bags) // BLOCK) * BLOCK), np.uint16)
    in_column = is_common[bags.ids]
    columns[column_of[bags.ids[in_column]], places[in_column]] = steps[in_column]

    listed = np.flatnonzero(~in_column)
    listed = listed[np.argsort(bags.ids[listed], kind="stable")]
    room = np.where(is_common, 0, counts) + SCATTERED
    list_places, list_steps = np.full(room.sum(), END, np.uint32), np.zeros(room.sum(), np.uint16)
    slots = np.arange(len(listed)) + SCATTERED * bags.ids[listed]  # Each earlier concept has its ENDs.
    list_places[slots], list_steps[slots] = places[listed], steps[listed]

    most_steps = np.zeros(len(bags.names), np.uint16)
    np.maximum.at(most_steps, bags.ids, steps)
    has_fine_weight = bags.row_sums(steps != bags.weights * STEPS) > 0
    starts = np.where(is_common, column_of * columns.shape[1], np.cumsum(room) - room)
    return Postings(is_common, starts, most_steps, columns.ravel(), list_places, list_steps, has_fine_weight)


@compiled
def _queries(bags: Rows, rows: Ints) -> Rows:
    """These rows, each sorted by concept, without the concepts that the index lacks."""
    starts, concepts, weights = np.zeros(len(rows) + 1, np.int64), bags.concepts.copy(), bags.weights.copy()
    size = 0
    for query, row in enumerate(rows):
        for entry in range(bags.starts[row], bags.starts[row + 1]):
            if bags.concepts[entry] >= 0:
                slot = size
                while slot > starts[query] and concepts[slot - 1] > bags.concepts[entry]:
                    concepts[slot], weights[slot] = concepts[slot - 1], weights[slot - 1]
                    slot -= 1
                concepts[slot], weights[slot] = bags.concepts[entry], bags.weights[entry]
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

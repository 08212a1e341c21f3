"""How near a tag's meaning is to the photo's visual concepts, and to its other tags."""

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled
from tagrank_es.columns.dots import dot
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.learned.features.words import describe
from tagrank_es.photo import tag_key

MATCH = ("centre", "nearest", "surest")
_MOST_COMPARED = 24


def match(tags: SparseRows, meaning: Floats, others: SparseRows, *, skip_own: bool = False) -> Floats:
    """The rows of MATCH: each entry's cosine with the weighted centre of its row of `others`, with the
    nearest of them, and the most that a cosine times a weight comes to."""
    theirs = describe(list(map(tag_key, others.names))).meaning
    found = np.zeros((len(MATCH), len(tags.ids)))
    weights = others.weights.astype(np.float64)
    _match((tags.starts, tags.ids, meaning), (others.starts, others.ids, theirs), weights, skip_own, found)
    return found


def main_concepts(autotags: SparseRows) -> SparseRows:
    """The most confident ones. Scores on a scale past 1 are brought down to it."""
    main = autotags.heaviest(_MOST_COMPARED)
    most = main.weights[main.starts[main.rows]]
    return SparseRows(main.starts, main.ids, main.weights / np.maximum(most, 1), main.names)


def first_tags(tags: SparseRows) -> SparseRows:
    return tags.where(tags.positions < _MOST_COMPARED)


@compiled
def _match(
    tags: tuple[Ints, Ints, Floats],
    others: tuple[Ints, Ints, Floats],
    weights: Floats,
    skip_own: bool,
    found: Floats,
) -> None:
    (starts, ids, meaning), (other_starts, other_ids, other_meaning) = tags, others
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            total = 1e-9
            for other in range(other_starts[row], other_starts[row + 1]):
                if skip_own and other - other_starts[row] == entry - starts[row]:
                    continue
                cosine = dot(meaning[ids[entry]], other_meaning[other_ids[other]])
                found[0, entry] += cosine * weights[other] ** 2
                found[1, entry] = max(found[1, entry], cosine)
                found[2, entry] = max(found[2, entry], cosine * weights[other])
                total += weights[other] ** 2
            found[0, entry] /= total

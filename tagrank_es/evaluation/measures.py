"""The measures of the two papers. Those that give an array give one value a photo, or one a tag."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.photo import tag_key
from tagrank_es.readers.labels import Labels
from tagrank_es.results import RankedPhoto

RELEVANT = 4  # This grade and above.
NOISY = 2  # This grade and below.


class Marked(NamedTuple):
    """A method's output beside the labels: each photo's labelled tags, in the method's order."""

    ids: list[str]
    tags: SparseRows  # Weighted by their grades.
    scores: Floats  # Minus infinity where the method gave none.

    @classmethod
    def of(cls, ranked: Iterable[RankedPhoto], labels: Labels) -> "Marked":
        """Only the owner's tags count. A labelled tag that is missing goes last, so dropping never pays."""
        photos = {photo.id: photo.tags for photo in ranked}
        rows, scores = [], []
        for photo_id, grades in labels.items():
            own = {tag_key(tag.tag): tag.score for tag in photos.get(photo_id, []) if tag.source == "user"}
            missing = sorted((tag for tag in grades if tag not in own), key=grades.__getitem__)
            rows.append({tag: grades[tag] for tag in [*own, *missing] if tag in grades})
            scores += [-math.inf if (score := own.get(tag)) is None else score for tag in rows[-1]]
        return cls(list(labels), SparseRows.weighted(rows), np.array(scores, np.float64))


def ndcg(marked: Marked, depth: float = math.inf) -> Floats:
    """The sum of (2^grade - 1) / log2(1 + rank) down to `depth`, as a share of the best order's."""
    tags = marked.tags
    discounts = (tags.positions < depth) / np.log2(tags.positions + 2)
    gains = 2.0**tags.weights - 1
    best = tags.row_sums(gains[np.lexsort((-gains, tags.rows))] * discounts)
    return np.divide(tags.row_sums(gains * discounts), best, out=np.zeros(len(tags)), where=best > 0)


def precision_at(marked: Marked, depth: int) -> Floats:
    """The share of a photo's first `depth` tags that are relevant; of all of them, if it has fewer."""
    tags = marked.tags
    return tags.row_sums((tags.positions < depth) & (tags.weights >= RELEVANT)) / tags.sizes.clip(1, depth)


def average_precisions(marked: Marked, relevant: int = 1) -> Floats:
    """Tag search: for each tag that is right on some photo, its photos by score, with ties going by id."""
    tags = marked.tags
    by_id = np.argsort(sorted(range(len(tags)), key=marked.ids.__getitem__))
    order = np.lexsort((by_id[tags.rows], -marked.scores))
    hits = tags.weights[order] >= relevant
    results = SparseRows.from_entries(
        len(tags.names), tags.ids[order], tags.rows[order], hits * 1.0, marked.ids
    )
    found = results.row_sums(results.weights)
    so_far = results.weights.cumsum() - (found.cumsum() - found)[results.rows]
    precisions = results.row_sums(results.weights * so_far / (results.positions + 1))
    # The tags come in an order that no method affects, so that two methods' values pair up.
    alphabetical = sorted(np.flatnonzero(found).tolist(), key=tags.names.__getitem__)
    return precisions[alphabetical] / found[alphabetical]

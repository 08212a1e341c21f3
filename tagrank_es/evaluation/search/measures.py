"""The measures of one query's results, as TREC defines them. A photo without a grade is irrelevant."""

from collections.abc import Mapping, Sequence

import numpy as np

DEPTH = 1_000
TITLES = {"map": "MAP", "ndcg@10": "NDCG@10", "p@20": "P@20"}


def measure(results: Sequence[str], grades: Mapping[str, int]) -> dict[str, float]:
    """Average precision, NDCG@10 and P@20, for a query that has a relevant photo.

    Average precision is divided by the number of relevant photos or by `DEPTH`, whichever is less, so
    that a perfect search scores 1.

    >>> measure(["a", "b"], {"a": 1, "c": 1})["map"]
    0.5
    """
    gains = np.array([grades.get(photo, 0) for photo in results[:DEPTH]], np.float64)
    ideal = sorted(filter(None, grades.values()), reverse=True)
    ranks = np.flatnonzero(gains) + 1
    return {
        "map": float((np.arange(1, len(ranks) + 1) / ranks).sum() / min(len(ideal), DEPTH)),
        "ndcg@10": _dcg(gains[:10].tolist()) / _dcg(ideal[:10]),
        "p@20": int(np.count_nonzero(gains[:20])) / 20,
    }


def _dcg(gains: Sequence[float]) -> float:
    return float((gains / np.log2(np.arange(len(gains)) + 2)).sum())

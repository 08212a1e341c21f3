"""Fit the classifier of kinds, and write its weights to tagrank_es/lexicon/tables/kinds.npz.

    python -m scripts.lexicon.fit_kinds LABELS [TEST]

Each file has a tag, a tab and a kind on each line. The tags in TEST are left out of the fit, whatever their
spelling, and the share of its lines that come out right is printed.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from scripts.lexicon.build import record_digests
from scripts.lexicon.english import listed
from tagrank_es.lexicon.entries import entries_of
from tagrank_es.lexicon.kinds import BUCKET_BITS, features, probabilities
from tagrank_es.lexicon.table import FOLDER
from tagrank_es.photo import KINDS, tag_key

INVERSE_PENALTY = 10.0

Labels = list[tuple[str, int]]


def as_senses(pairs: list[list[str]]) -> Labels:
    entries = entries_of([tag_key(tag) for tag, _ in pairs])
    return [(entry.sense, KINDS.index(kind)) for entry, (_, kind) in zip(entries, pairs, strict=True)]


def read_labels(path: str) -> Labels:
    return as_senses([line.split("\t") for line in Path(path).read_text().splitlines()])


def examples() -> Labels:
    lines = (line.split(": ", 1) for line in listed("kind_examples.txt"))
    return as_senses([[tag, kind] for kind, tags in lines for tag in tags.split(", ")])


def matrix(senses: list[str]) -> csr_array:
    found = features(senses)
    hashed = csr_array((found.values, (found.rows, found.buckets)), shape=(len(senses), 1 << BUCKET_BITS))
    return hstack([hashed, csr_array(found.dense)], format="csr")


def fit(labels: Labels) -> dict[str, np.ndarray]:
    senses, kinds = zip(*dict.fromkeys(labels), strict=True)
    rows = matrix(list(senses))
    used = np.unique(rows.indices)
    model = LogisticRegression(C=INVERSE_PENALTY, solver="newton-cg", tol=1e-4).fit(rows[:, used], kinds)
    weights = np.zeros((len(KINDS), rows.shape[1]))
    weights[:, used] = model.coef_
    hashed, dense = np.split(weights, [1 << BUCKET_BITS], axis=1)
    step = np.abs(hashed).max() / 127
    return {
        "hashed": np.rint(hashed / step).astype(np.int8),
        "dense": np.vstack([dense.T, model.intercept_]),
        "step": step,
    }


def report(test: Labels) -> None:
    senses, kinds = zip(*test, strict=True)
    is_right = probabilities(list(senses)).argmax(axis=1) == kinds
    print(f"{is_right.mean():.1%} of {len(test)} are right")
    for kind, size in Counter(kinds).most_common():
        print(f"{KINDS[kind]:8} {is_right[np.equal(kinds, kind)].mean():6.1%} of {size}")


def main(labels_path: str, test_path: str | None = None) -> None:
    test = read_labels(test_path) if test_path else []
    withheld = {sense for sense, _ in test}
    labels = [label for label in (*read_labels(labels_path), *examples()) if label[0] not in withheld]
    np.savez(FOLDER / "kinds.npz", **fit(labels))
    record_digests()
    if test:
        report(test)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Fit the classifier of kinds, and write its weights to tagrank_es/lexicon/tables/kinds.npz.

    python -m scripts.lexicon.fit_kinds LABELS [TEST]

Each file has a tag, a tab and a kind on each line. TEST is a sample of uses, and the share of its lines that
come out right is printed: of all, and of those whose sense is not among the senses that were fitted to.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from scripts.lexicon.build import record_digests
from scripts.lexicon.english import listed
from tagrank_es.lexicon.entries import entries_of
from tagrank_es.lexicon.forms import normal_form
from tagrank_es.lexicon.kinds import BUCKET_BITS, features, probabilities
from tagrank_es.lexicon.table import FOLDER
from tagrank_es.photo import KINDS, tag_key

INVERSE_PENALTY = 10.0

Pairs = list[list[str]]  # A tag and the name of its kind.
Labels = list[tuple[str, int]]


def read_pairs(path: str) -> Pairs:
    return [line.split("\t") for line in Path(path).read_text().splitlines()]


def examples() -> Pairs:
    lines = (line.split(": ", 1) for line in listed("kind_examples.txt"))
    return [[tag, kind] for kind, tags in lines for tag in tags.split(", ")]


def as_senses(pairs: Pairs) -> Labels:
    entries = entries_of([tag_key(tag) for tag, _ in pairs])
    return [(entry.sense, KINDS.index(kind)) for entry, (_, kind) in zip(entries, pairs, strict=True)]


def one_label_a_sense(pairs: Pairs) -> Labels:
    """The label of the sense's own word wins over those of its plurals and translations."""
    labels = as_senses(pairs)
    own = [label for label, (tag, _) in zip(labels, pairs, strict=True) if label[0] == normal_form(tag)]
    return list(dict(labels + own).items())


def matrix(senses: list[str]) -> csr_array:
    found = features(senses)
    hashed = csr_array((found.values, (found.rows, found.buckets)), shape=(len(senses), 1 << BUCKET_BITS))
    return hstack([hashed, csr_array(found.dense)], format="csr")


def fit(labels: Labels) -> dict[str, np.ndarray]:
    senses, kinds = zip(*labels, strict=True)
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


def report(test: Labels, fitted: set[str]) -> None:
    senses, kinds = zip(*test, strict=True)
    is_right = probabilities(list(senses)).argmax(axis=1) == kinds
    groups = {
        "all": np.ones(len(test), np.bool_),
        "unseen": np.array([sense not in fitted for sense in senses]),
    }
    for name, members in (
        groups | {kind: np.equal(kinds, place) for place, kind in enumerate(KINDS)}
    ).items():
        if members.any():
            print(f"{name:8} {is_right[members].mean():6.1%} of {members.sum()}")


def main(labels_path: str, test_path: str | None = None) -> None:
    labels = one_label_a_sense(read_pairs(labels_path) + examples())
    np.savez(FOLDER / "kinds.npz", **fit(labels))
    record_digests()
    if test_path:
        report(as_senses(read_pairs(test_path)), {sense for sense, _ in labels})


if __name__ == "__main__":
    main(*sys.argv[1:])

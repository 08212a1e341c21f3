"""The learned method on labelled tags, by nested cross-validation. It needs the vision extra.

    python -m benchmarks.quality DATA [--cache FOLDER] [--left-out]

Each of five outer folds is scored by a model that the whole recipe fitted without it, teacher included.
Folds go by photo, and by tag for the landmarks. With --left-out, each collection is scored instead by a
model that was fitted to just the other two.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scripts.fit_learned.datasets import Dataset
from scripts.fit_learned.fitting import fit
from scripts.fit_learned.sources import COLLECTIONS, load_datasets
from tagrank_es.columns.arrays import Floats, logistic
from tagrank_es.evaluation.measures import Confusion, average_precisions, ndcg, precision_at

FOLDS = 5
LOW = 0.2


def cross_validated(datasets: Sequence[Dataset]) -> list[Floats]:
    folds = [dataset.groups() % FOLDS for dataset in datasets]
    scores = [np.zeros(len(own)) for own in folds]
    for fold in range(FOLDS):
        model = fit(
            [
                d._replace(examples=d.examples.where(own != fold))
                for d, own in zip(datasets, folds, strict=True)
            ]
        )
        for dataset, own, found in zip(datasets, folds, scores, strict=True):
            found[own == fold] = logistic(model.log_odds(dataset.examples.features.where(own == fold)))
    return scores


def left_out(datasets: Sequence[Dataset]) -> list[Floats]:
    models = {name: fit([d for d in datasets if d.collection != name]) for name in COLLECTIONS}
    return [logistic(models[d.collection].log_odds(d.examples.features)) for d in datasets]


def figures(dataset: Dataset, scores: Floats) -> dict[str, float]:
    examples = dataset.examples
    ranking = examples.ranked(scores)
    if dataset.source == "judged":
        return {"MAP": average_precisions(ranking).mean()}
    if dataset.source != "grades":
        return {f"under {LOW}": np.mean(scores < LOW)}
    errors = np.bincount(np.minimum(scores * 10, 9).astype(int), scores - examples.relevant)
    return {
        "NDCG": ndcg(ranking).mean(),
        "NDCG@3": ndcg(ranking, 3).mean(),
        "P@1": precision_at(ranking, 1).mean(),
        "gain": Confusion.of(ranking).refinement_gain,
        "calibration error": np.abs(errors).sum() / len(scores),
        f"relevant under {LOW}": np.mean(scores[examples.relevant] < LOW),
        "relevant from 0.5": np.mean(scores[examples.relevant] >= 0.5),
    }


def report(datasets: Sequence[Dataset], scores: Sequence[Floats]) -> None:
    for dataset, found in zip(datasets, scores, strict=True):
        if dataset.source != "teacher":
            name = f"{dataset.collection}, {dataset.version}, {dataset.view.name.lower()}, {dataset.source}"
            print(
                f"{name:52}",
                *(f"{what} {value:.4f}" for what, value in figures(dataset, found).items()),
                sep="  ",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--left-out", action="store_true")
    options = parser.parse_args()
    datasets = load_datasets(options.data, options.cache)
    report(datasets, left_out(datasets) if options.left_out else cross_validated(datasets))


if __name__ == "__main__":
    main()

"""Simulates a review on labelled photos: does training learn more from its order than from a random one?

python -m benchmarks.review PHOTOS LABELS MODEL [--splits N] [--seed S]

MODEL must not have seen LABELS; `scripts.fit_learned --without` makes such a one. Each split holds half of
the photos out. A reviewer answers from the labels of the other half, and the model is trained on the answers.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from tagrank_es import Ranker, Settings
from tagrank_es.columns.arrays import logistic
from tagrank_es.evaluation.intervals import compare
from tagrank_es.evaluation.review import CANDIDATES, review_order
from tagrank_es.readers.labels import read_labels
from tagrank_es.training.adapt import adapt
from tagrank_es.training.examples import Examples
from tagrank_es.training.train import auc

VERDICTS, BATCH = (100, 300), 50


def measures(model, examples):
    log_odds, relevant = model.log_odds(examples.features), examples.relevant
    brier = np.mean((logistic(log_odds) - relevant) ** 2)
    return {"AUC": auc(log_odds[relevant], log_odds[~relevant]), "Brier score": brier}


def trained(model, examples, judged):
    """As `train` sees corrections: yes or no for the judged tags, beside their photos' other tags."""
    verdicts = np.full(len(examples.photos), np.nan)
    verdicts[judged] = examples.relevant[judged]
    seen = np.isin(examples.photos, examples.photos[judged])
    return adapt(model, examples._replace(labels=verdicts, targets=verdicts).where(seen))


def reviewed(model, examples, pool, random):
    """As on the review page: a batch at a time, each chosen among the tags of some random photos."""
    relevance, judged = logistic(model.log_odds(examples.features)), np.zeros(0, np.int64)
    while len(judged) < max(VERDICTS):
        waiting = np.setdiff1d(pool, judged)
        photos = np.unique(examples.photos[waiting], return_inverse=True)[1]
        asked = waiting[np.argsort(random.random(len(photos))[photos], kind="stable")[:CANDIDATES]]
        both, values = np.append(asked, judged), np.append(relevance[asked], examples.relevant[judged])
        order = review_order(
            examples.photos[both], examples.features.tags.ids[both], values, len(asked), BATCH
        )
        judged = np.append(judged, asked[order])
    return judged


def simulate(model, examples, seed):
    """For each order and each number of verdicts, the measures on the photos that were held out."""
    random, photos = np.random.default_rng(seed), np.unique(examples.photos)
    held_out = np.isin(examples.photos, random.permutation(photos)[::2])
    labelled = ~np.isnan(examples.labels)
    pool, test = np.flatnonzero(labelled & ~held_out), examples.where(labelled & held_out)
    places = random.permutation(len(photos))[photos.searchsorted(examples.photos[pool])]
    orders = {
        "review": reviewed(model, examples, pool, random),
        "random tags": random.permutation(pool),
        "random photos": pool[np.argsort(places, kind="stable")],
    }
    for name, order in orders.items():
        for count in VERDICTS:
            yield name, count, measures(trained(model, examples, order[:count]), test)
    yield "before", 0, measures(model, test)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("photos", "labels", "model"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    ranker = Ranker(options.photos, Settings(model=options.model))
    examples = Examples.of(ranker, ranker.corpus.batch, read_labels(options.labels), unlabelled=True)
    results = defaultdict(list)
    for seed in range(options.seed, options.seed + options.splits):
        for order, count, figures in simulate(ranker.method.model, examples, seed):
            for measure, value in figures.items():
                results[measure, count, order].append(value)
    for measure in ("AUC", "Brier score"):
        print(f"{measure}: {np.mean(results[measure, 0, 'before']):.3f} before any verdict")
        for count in VERDICTS:
            review = np.array(results[measure, count, "review"])
            print(f"  {count} verdicts: review {review.mean():.3f}")
            for order in ("random tags", "random photos"):
                other = np.array(results[measure, count, order])
                lead = compare({"lead": review - other}).methods["lead"]
                interval = "{:+.3f} to {:+.3f}".format(*lead.interval)
                print(f"    {order} {other.mean():.3f}, difference {lead.mean:+.3f} ({interval})")


if __name__ == "__main__":
    main()

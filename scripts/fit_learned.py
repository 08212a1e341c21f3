"""Refit the shipped model, tagrank_es/data/learned.json. benchmarks/quality.py cross-validates it.

    python scripts/fit_learned.py DATA        needs the vision extra

DATA holds mirflickr/ (photos.parquet, grades.tsv, judged.tsv) and parks/photos.jsonl.gz. The labelled
photos are seen in collections of many sizes, and with parts of their records taken away, so that the
trees hold up on collections unlike this one.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagrank_es import Recipe, Settings, read_photos
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.methods.learned.features.table import VIEWS
from tagrank_es.methods.learned.method import Learned
from tagrank_es.methods.learned.model import Model
from tagrank_es.readers.labels import read_labels
from tagrank_es.training.examples import Examples
from tagrank_es.training.stages import Fitted, train
from tagrank_es.vision import DEFAULT_MODEL

MODEL = Path(__file__).parents[1] / "tagrank_es" / "data" / "learned.json"
UNFITTED = Model([], np.array([[1.5, -5.0]] * len(VIEWS)))
# The size of a collection, and into how many such the graded photos are dealt.
SMALL_COLLECTIONS = ((6_000, 1), (1_400, 1), (300, 3), (50, 12))
ROUNDS, LEAF_WEIGHT = 200, 100


def in_view(batch: Batch, view: str) -> Batch:
    if view in ("tags", "vectors alone"):
        batch = replace(batch, concepts={}, autotags=SparseRows.empty(len(batch)))
    return replace(batch, vectors={}) if view in ("tags", "concepts") else batch


def with_sorted_tags(batch: Batch) -> Batch:
    return replace(batch, spellings=SparseRows.of([sorted(tags) for tags in batch.tags.lists()]))


def collections(batch: Batch, graded: list[str]) -> Iterator[tuple[str, Batch]]:
    yield "whole", batch
    chance, others = random.Random(0), sorted(set(batch.ids) - set(graded))
    for number, (size, parts) in enumerate(SMALL_COLLECTIONS):
        for part in range(parts):
            ids = graded[part::parts]
            small = batch.take(batch.rows_of(ids + chance.sample(others, size - len(ids))))
            yield f"{size} photos", with_sorted_tags(small) if (number + part) % 2 == 0 else small


def trials(folder: Path) -> Iterator[tuple[str, Examples]]:
    grades, judged = read_labels(folder / "grades.tsv"), read_labels(folder / "judged.tsv")
    whole, _ = Recipe().collect(read_photos(folder / "photos.parquet"), ["visual"])
    for name, batch in collections(whole, list(grades)):
        for view in (*VIEWS, "vectors alone"):
            method = Learned(Settings(vision=DEFAULT_MODEL if view == "vision" else None), UNFITTED)
            corpus = MemoryCorpus(in_view(batch, view))
            examples = Examples.of(corpus, corpus.batch, grades, method)
            if name != "whole" or view == "vectors alone":
                examples = examples._replace(weights=0.4 * examples.weights)
            elif view != "tags":
                examples = Examples.join(
                    [examples, Examples.of(corpus, corpus.batch, judged, method).as_judgements(weight=0.3)]
                )
            yield f"{view}, {name}", examples


def fit_relevance(found: list[tuple[str, Examples]]) -> Fitted:
    return train(UNFITTED, Examples.join([examples for _, examples in found]), ROUNDS, LEAF_WEIGHT)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    model = fit_relevance(list(trials(data / "mirflickr"))).model
    model.save(MODEL)

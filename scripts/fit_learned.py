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
from tagrank_es.evaluation.hiding import hide
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.learned.features.table import VIEWS
from tagrank_es.methods.learned.method import Learned
from tagrank_es.methods.learned.model import Model, Trees
from tagrank_es.methods.learned.suggestions import suggestion_columns
from tagrank_es.readers.labels import read_labels
from tagrank_es.training.boosting import grow
from tagrank_es.training.examples import Examples
from tagrank_es.training.stages import Fitted, train
from tagrank_es.vision import DEFAULT_MODEL

MODEL = Path(__file__).parents[1] / "tagrank_es" / "data" / "learned.json"
UNFITTED = Model([], np.array([[1.5, -5.0]] * len(VIEWS)), None)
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


def hidden_tags(source: Path, photos: int, seed: int) -> Examples:
    """Candidate tags, with a grade of 1 for those that the owner had given."""
    method, collection = Learned(Settings(suggest=5), UNFITTED), list(read_photos(source))
    if len(collection) > photos:
        collection = random.Random(seed).sample(collection, photos)
    trial = hide(collection, 4_500, seed)
    corpus = MemoryCorpus(
        trial.apply(Recipe().collect(collection, method.modalities)[0], Recipe(), method.modalities)
    )
    batch = corpus.photos(list(trial.targets))
    evidence = method.suggestion_evidence(QueryContext(corpus, batch, method.settings), batch.tags)
    tags, ones = evidence.tags, np.ones(len(evidence.views))
    was_hidden = tags.found_in(SparseRows.of(list(trial.targets.values())))
    found = Examples(
        batch.hashes[tags.rows],
        tags.entry_names(),
        evidence.views,
        was_hidden * ones,
        ones,
        ones > 0,
        suggestion_columns(evidence),
    )
    return found.where(tags.positions >= batch.tags.sizes[tags.rows])


def fit_suggester(data: Path) -> Trees:
    mirflickr, parks = data / "mirflickr" / "photos.jsonl.gz", data / "parks" / "photos.jsonl.gz"
    sources = ((mirflickr, 25_000), (mirflickr, 2_000), (parks, 250_000))
    found = Examples.join([hidden_tags(source, photos, seed=1) for source, photos in sources])
    return grow(found.columns, found.grades, found.weights, 160, objective="binary", learning_rate=0.12)


def fit_relevance(found: list[tuple[str, Examples]]) -> Fitted:
    return train(UNFITTED, Examples.join([examples for _, examples in found]), ROUNDS, LEAF_WEIGHT)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    model = fit_relevance(list(trials(data / "mirflickr"))).model
    model._replace(suggester=fit_suggester(data)).save(MODEL)

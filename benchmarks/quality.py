"""The learned method on MIRFLICKR, cross-validated by photo: no photo is ranked by trees that saw it.

    python -m benchmarks.quality DATA [--ranked FOLDER]        needs the vision extra

DATA is as for scripts/fit_learned.py. --ranked keeps the held-out rankings, for another tool to score.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from benchmarks.collection import PAPER_PHOTOS
from scripts.fit_learned import UNFITTED, fit_relevance, trials
from tagrank_es import Recipe, Settings, read_photos
from tagrank_es.columns.arrays import logistic
from tagrank_es.columns.batch import stable_hashes
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.evaluation.measures import Confusion, average_precisions, ndcg, precision_at
from tagrank_es.methods.learned.features.table import POOLS
from tagrank_es.methods.learned.method import Learned
from tagrank_es.readers.labels import read_labels
from tagrank_es.results import RankedPhoto, RankedTag
from tagrank_es.training.examples import Examples
from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.extract import with_visuals
from tagrank_es.writers import write_ranked


def unfitted_trials(folder: Path) -> Iterator[tuple[str, Examples]]:
    """What the model is not fitted to: image files, and as small a pool as at ten times the paper's size."""
    grades = read_labels(folder / "grades.tsv")

    def examples(photos: Iterator, vision: str | None = None) -> Examples:
        corpus = MemoryCorpus(Recipe().collect(photos, ["visual"])[0])
        return Examples.of(corpus, corpus.batch, grades, Learned(Settings(vision=vision), UNFITTED))

    pictures = with_visuals(read_photos(folder / "folder"), DEFAULT_MODEL)
    yield "vision, image files", examples((replace(p, id=Path(p.id).stem) for p in pictures), DEFAULT_MODEL)
    with patch.dict(POOLS, visual=22_872 * POOLS["visual"] // (10 * PAPER_PHOTOS)):
        yield "concepts, pooled", examples(read_photos(folder / "photos.jsonl.gz"))
        yield "vectors, pooled", examples(read_photos(folder / "photos.parquet"))


def figures(examples: Examples, chances: np.ndarray) -> dict[str, float]:
    graded, judged = (
        examples.where(kind).marked(chances[kind]) for kind in (examples.graded, ~examples.graded)
    )
    errors = np.bincount(
        np.minimum(graded.scores * 10, 9).astype(int), graded.scores - (graded.tags.weights >= 4)
    )
    return {
        "NDCG": ndcg(graded).mean(),
        "NDCG@3": ndcg(graded, 3).mean(),
        "P@1": precision_at(graded, 1).mean(),
        "gain": Confusion.of(graded).refinement_gain,
        "calibration error": np.abs(errors).sum() / len(graded.scores),
    } | ({"MAP": average_precisions(judged).mean()} if judged.ids else {})


def keep(examples: Examples, chances: np.ndarray, id_of: dict[int, str], path: Path) -> None:
    photos = defaultdict(list)
    for entry in np.argsort(-chances, kind="stable"):
        photos[id_of[examples.photos[entry]]].append(
            RankedTag(examples.tags[entry], float(chances[entry]), "user")
        )
    write_ranked((RankedPhoto(*photo) for photo in photos.items()), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ranked", type=Path)
    options = parser.parse_args()
    folder, parts = options.data / "mirflickr", defaultdict(list)
    found = list(trials(folder))
    fitted = fit_relevance(found)
    for name, examples in [*found, *unfitted_trials(folder)]:
        parts[name].append(examples)
    ids = [*read_labels(folder / "grades.tsv"), *read_labels(folder / "judged.tsv")]
    for name in sorted(parts):
        examples = Examples.join(parts[name])
        chances = logistic(fitted.held_out(examples))
        print(
            f"{name:28}",
            *(f"{what} {value:.4f}" for what, value in figures(examples, chances).items()),
            sep="  ",
        )
        if options.ranked:
            id_of = dict(zip(stable_hashes(ids), ids, strict=True))
            keep(
                examples,
                chances,
                id_of,
                options.ranked / f"{name.replace(', ', '-').replace(' ', '-')}.jsonl",
            )


if __name__ == "__main__":
    main()

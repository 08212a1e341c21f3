"""Do relevant tags still score well when their owner writes them in another language?

    python -m benchmarks.translations DATA

DATA is MIRFLICKR's folder, as for scripts/fit_learned/. The graded photos have their common tags replaced
by the model-written translations in translations.tsv, and are ranked by the votes of the whole collection,
which stays as it is. The translations were written before the dictionary was built, and are no part of it.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from tagrank_es import Photo, Ranker, read_photos
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.photo import tag_key
from tagrank_es.readers.labels import read_labels

RELEVANT_GRADE, KEPT_SCORE = 4, 0.5


def translations() -> dict[str, dict[str, str]]:
    """For each language, English first, the word for each English tag."""
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    return {language: {row["en"]: tag_key(row[language]) for row in rows} for language in rows[0]}


def translated(photo: Photo, words: dict[str, str]) -> Photo:
    return replace(photo, tags=tuple(dict.fromkeys(words.get(key, key) for key in map(tag_key, photo.tags))))


def same_senses(words: dict[str, str]) -> float:
    """The share of the words that have their English tag's sense, with no other tags to help."""
    senses = (
        Lexicon.load().senses(SparseRows.of([[word] for word in side])) for side in (words, words.values())
    )
    return float(np.equal(*(side.entry_names() for side in senses)).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    grades, photos = read_labels(folder / "grades.tsv"), list(read_photos(folder / "photos.jsonl.gz"))
    ranker, graded = Ranker(photos), [photo for photo in photos if photo.id in grades]
    relevant = [(id_, tag) for id_ in grades for tag, grade in grades[id_].items() if grade >= RELEVANT_GRADE]
    english = None
    print("language  same sense  relevant tags kept  against English")
    for language, words in translations().items():
        ranked = ranker.rank_many([translated(photo, words) for photo in graded])
        scores = {(photo.id, tag_key(tag.tag)): tag.score for photo in ranked for tag in photo.tags}
        kept = [scores[id_, words[tag]] >= KEPT_SCORE for id_, tag in relevant if tag in words]
        english = english or np.mean(kept)
        print(f"{language:8}  {same_senses(words):10.0%}  {np.mean(kept):11.1%} of {len(kept)}", end="")
        print(f"  {np.mean(kept) / english:15.1%}")


if __name__ == "__main__":
    main()

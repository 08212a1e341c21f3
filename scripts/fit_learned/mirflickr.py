"""Data sets from MIRFLICKR, which has visual concepts and vectors, but no owners, captions or places."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from scripts.fit_learned import versions
from scripts.fit_learned.datasets import Dataset, Source, datasets_of
from tagrank_es.columns.batch import Batch
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.readers.labels import Labels, read_labels

_TEACHER_PHOTOS = 5_400
# Things that a photo either shows or does not. The version with these planted is measured, but not fitted.
_NOUNS = (
    "airplane apple baby beach bicycle bird boat book bridge bus butterfly cake car castle cat chair church "
    "coffee cow dog elephant fish flower guitar horse lighthouse motorcycle mountain pizza sheep snow train"
)
NOUNS = _NOUNS.split()

_datasets = partial(datasets_of, "mirflickr")
_BY_CONCEPTS, _BY_VECTORS = (View.TAGS, View.CONCEPTS), (View.VECTORS, View.VISION)


def datasets(folder: Path) -> Iterator[Dataset]:
    whole, chance = versions.read(folder / "photos.parquet"), Random(0)
    grades, judged = read_labels(folder / "grades.tsv"), read_labels(folder / "judged.tsv")
    words = versions.concrete(versions.common_tags(whole, ["subject"]))
    taught = chance.sample(sorted(set(whole.ids) - set(grades) - set(judged)), _TEACHER_PHOTOS)
    lists = whole.take(whole.rows_of(taught)).tags.lists()
    teacher = {
        photo: dict.fromkeys(tags, 0) for photo, tags in zip(taught, lists, strict=True) if len(tags) < 25
    }
    batch, planted = versions.planted(whole, taught[::2], words, chance)
    yield from _in_all_views(
        "whole", [batch], {"grades": grades, "judged": judged, "teacher": teacher, "planted": planted}
    )
    batch, planted = versions.planted(whole, grades, NOUNS, chance)
    yield from _in_all_views("nouns", [batch], {"planted": planted})
    yield from _smaller(whole, grades, words, chance)
    yield from _changed(versions.subset(whole, grades, 5_000, chance), grades, words, chance)


def _in_all_views(
    version: str, batches: Iterable[Batch], labels: Mapping[Source, Labels]
) -> Iterator[Dataset]:
    batches = list(batches)
    yield from _datasets(version, map(versions.without_vectors, batches), labels, _BY_CONCEPTS)
    yield from _datasets(version, batches, labels, _BY_VECTORS)


def _smaller(whole: Batch, grades: Labels, words: list[str], chance: Random) -> Iterator[Dataset]:
    batch, planted = versions.planted(whole, grades, words, chance)
    labels: dict[Source, Labels] = {"grades": grades, "planted": planted}
    for size, count in ((1_400, 1), (200, 4), (30, 20)):
        small = versions.small_collections(batch, list(grades), size, count, chance)
        yield from _in_all_views(f"{size} photos", small, labels)
    yield from _in_all_views("one album", _albums(batch, list(grades)[::5], chance), labels)


def _albums(batch: Batch, ids: list[str], chance: Random) -> Iterator[Batch]:
    """Libraries of one owner: a photo, and up to 20 others that share one of its tags."""
    carriers, lists = versions.photos_by_tag(batch), batch.tags.lists()
    for row in batch.rows_of(ids).tolist():
        rows = {row, *carriers[chance.choice(lists[row][:-1] or lists[row])][: chance.choice([0, 5, 20])]}
        yield versions.with_few_owners(batch.take(np.array(sorted(rows))), 1)


def _changed(batch: Batch, grades: Labels, words: list[str], chance: Random) -> Iterator[Dataset]:
    pasted_on, pasted = versions.with_rings(versions.in_albums(batch, chance), grades, words, 25, chance)
    yield from _in_all_views("owners", [pasted_on], {"grades": grades, "pasted": pasted})
    foreign, renamed = versions.translated(batch, grades)
    yield from _in_all_views("translated", [foreign], {"grades": renamed})
    unknown, renamed = versions.in_unknown_words(batch, grades)
    yield from _datasets(
        "unknown words", [versions.without_vectors(unknown)], {"grades": renamed}, _BY_CONCEPTS
    )
    yield from _datasets("unknown words", [unknown], {"grades": renamed}, (View.VECTORS,))
    batch, planted = versions.planted(batch, grades, words, chance)
    labels: dict[Source, Labels] = {"grades": grades, "planted": planted}
    yield from _datasets("vectors alone", [versions.without_concepts(batch)], labels, _BY_VECTORS)
    yield from _datasets("weak vectors", [versions.with_weak_vectors(batch)], labels, (View.VECTORS,))
    for name, tagger in (("small vocabulary", (0.35, 5, 3)), ("no confidences", (0.7, 7, 0))):
        other = versions.without_vectors(versions.by_another_tagger(batch, *tagger))
        yield from _datasets(name, [other], labels, (View.CONCEPTS,))
    few = versions.without_vectors(versions.by_another_tagger(batch, 1, 4, 1))
    tiny = versions.small_collections(few, list(grades), 8, 70, chance)
    yield from _datasets("8 photos, 4 concepts", tiny, labels, (View.CONCEPTS,))

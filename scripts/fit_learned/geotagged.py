"""Data sets from the landmarks and the parks, which have owners, captions and places.

metadata-grades.tsv is model-labelled from titles and tags alone, with no image seen. It has one digit for
each of a photo's tags, in the order of their code points. It teaches the model, and measures nothing.
"""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from scripts.fit_learned import versions
from scripts.fit_learned.datasets import Dataset, Source, datasets_of
from tagrank_es.columns.batch import Batch
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.photo import tag_key
from tagrank_es.readers.labels import Labels, read_labels


def landmarks(folder: Path) -> Iterator[Dataset]:
    whole, chance = versions.read(folder / "photos.parquet"), Random(1)
    labels: dict[Source, Labels] = {
        "grades": _grades(whole, "landmarks"),
        "judged": read_labels(folder / "judged.tsv"),
    }
    yield from datasets_of("landmarks", "whole", [whole], labels, (View.TAGS, View.VECTORS))
    unknown, renamed = versions.in_unknown_words(whole, labels["grades"])
    yield from datasets_of(
        "landmarks", "unknown words", [versions.with_gaps(unknown, 1)], {"grades": renamed}, (View.TAGS,)
    )
    batch, labels = _with_wrong_tags(whole, labels, chance)
    gaps = versions.with_gaps(batch, 0)
    yield from datasets_of("landmarks", "gaps", [gaps], labels, (View.TAGS, View.VECTORS))
    yield from datasets_of(
        "landmarks", "no owners", [versions.without_owners(batch)], labels, (View.TAGS, View.VECTORS)
    )


def parks(folder: Path) -> Iterator[Dataset]:
    whole, chance = versions.read(folder / "photos.jsonl.gz"), Random(2)
    grades, datasets = _grades(whole, "parks"), partial(datasets_of, "parks", views=(View.TAGS,))

    def version(name: str, size: int, change=lambda batch: batch) -> Iterator[Dataset]:
        batch = whole if size == len(whole) else versions.subset(whole, grades, size, chance)
        batch, labels = _with_wrong_tags(batch, {"grades": grades}, chance)
        batch, spam = versions.with_spots(change(batch), grades, 15, chance)
        if "owner" in name:  # Pasting cannot be told by an owner's habits where owners are mixed up.
            del labels["pasted"]
        return datasets(name, [batch], labels | {"planted": labels["planted"] | spam})

    yield from version("whole", len(whole))
    yield from version("30000 photos", 30_000)
    yield from version("gaps", 15_000, partial(versions.with_gaps, seed=0))
    yield from version("other gaps", 3_000, partial(versions.with_gaps, seed=1))
    yield from version("no owners", 20_000, versions.without_owners)
    yield from version("one owner", 6_000, partial(versions.with_few_owners, count=1))
    yield from version("nine owners", 10_000, partial(versions.with_few_owners, count=9))
    unknown, renamed = versions.in_unknown_words(versions.subset(whole, grades, 15_000, chance), grades)
    yield from datasets("unknown words", [unknown], {"grades": renamed})
    yield from datasets("unknown words and gaps", [versions.with_gaps(unknown, 2)], {"grades": renamed})
    yield from datasets(
        "100 photos", versions.small_collections(whole, list(grades), 100, 12, chance), {"grades": grades}
    )
    yield from datasets("one album", _albums(whole, grades), {"grades": grades})


def _albums(batch: Batch, grades: Labels) -> Iterator[Batch]:
    for row in batch.rows_of(list(grades)[::2]).tolist():
        yield batch.take(np.union1d([row], np.flatnonzero(batch.owners == batch.owners[row])[:300]))


def _with_wrong_tags(
    batch: Batch, labels: dict[Source, Labels], chance: Random
) -> tuple[Batch, dict[Source, Labels]]:
    spared = sorted({photo for some in labels.values() for photo in some})
    subjects, any_kind = (versions.common_tags(batch, kinds) for kinds in (["subject"], ["subject", "place"]))
    batch, pasted = versions.with_rings(
        batch, spared, subjects + any_kind, min(len(batch) // 800, 40), chance
    )
    others = chance.sample(sorted(set(batch.ids) - set(spared)), 600)
    batch, planted = versions.planted(batch, others, sorted(set(any_kind)) + any_kind[::4], chance)
    return batch, labels | {"planted": planted, "pasted": pasted}


def _grades(batch: Batch, collection: str) -> Labels:
    with Path(__file__).with_name("metadata-grades.tsv").open() as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["collection"] == collection]
    lists = batch.spellings.take(batch.rows_of(row["id"] for row in rows)).lists()
    return {
        row["id"]: dict(zip(map(tag_key, sorted(tags)), map(int, row["grades"]), strict=True))
        for row, tags in zip(rows, lists, strict=True)
    }

"""The fitted model, and its file: plain JSON.

A prediction is a grade from 1 to 5: a head start from the visual evidence, plus each stage's trees.
The shipped model has one stage, and `tagrank train` adds one. A logistic curve makes it a probability.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.errors import InputError
from tagrank_es.methods.learned.features.table import VIEWS, Columns
from tagrank_es.methods.learned.features.words import GRAM_BUCKETS, Words, describe, letter_groups
from tagrank_es.methods.learned.forest import Forest
from tagrank_es.runtime.files import replacing

FORMAT, FORMAT_VERSION = "tagrank-model", 1


class Trees(NamedTuple):
    columns: list[str]
    forest: Forest

    def table(self, columns: Mapping[str, Floats], chosen: Flags) -> Floats:
        """[feature, chosen entry]. A kind of evidence that no photo of the batch has is 0."""
        table = np.zeros((len(self.columns), np.count_nonzero(chosen)), np.float32)
        entries = slice(None) if table.shape[1] == len(chosen) else chosen
        for row, name in zip(table, self.columns, strict=True):
            if name in columns:
                row[:] = columns[name][entries]
        return table


class Stage(NamedTuple):
    letters: Floats  # A tag's usual grade, as weights of its letter groups,
    meaning: Floats  # and of its word vector.
    trees: dict[str, Trees]  # By view.

    def priors(self, words: Words, ids: Ints) -> Columns:
        starts, buckets = letter_groups(words.names)
        sizes = starts[1:] - starts[:-1]
        sums = np.bincount(np.arange(len(sizes)).repeat(sizes), self.letters[buckets], len(sizes))
        by_meaning = np.einsum("wm,m->w", words.meaning, self.meaning)
        return {"word.letters": (sums / np.sqrt(np.maximum(sizes, 1)))[ids], "word.meaning": by_meaning[ids]}


class Model(NamedTuple):
    stages: list[Stage]
    curves: Floats  # For each view, the slope and the intercept of the log odds.

    def grades(self, words: Words, ids: Ints, views: Ints, columns: Columns) -> Floats:
        grades = sum(base_margin(views, columns).values(), np.zeros(len(views)))
        for stage in self.stages:
            known = columns | stage.priors(words, ids)
            for view in set(views.tolist()):
                if trees := stage.trees.get(VIEWS[view]):
                    chosen = views == view
                    grades[chosen] += trees.forest.predict(trees.table(known, chosen))
        return grades

    def log_odds(self, grades: Floats, views: Ints) -> Floats:
        return self.curves[views, 0] * grades + self.curves[views, 1]

    def save(self, path: Path) -> None:
        stored = {"format": FORMAT, "version": FORMAT_VERSION, **self._asdict()}
        with replacing(path) as stream:
            stream.write(msgspec.json.encode(stored, enc_hook=lambda array: _short(array).tolist()))


def base_margin(views: Ints, columns: Columns) -> Columns:
    """What the trees start from. Steps are too coarse to order the thousands of photos that share a
    common tag, so the smooth visual evidence counts directly, and more the better the tag is known."""
    if "looks.cosine" not in columns:
        return {}
    trust = 1 - 50 / (np.expm1(columns["use.owners"]) + 50)
    by_concepts, by_vector = views == VIEWS.index("concepts"), views > VIEWS.index("concepts")
    start = {
        "looks.cosine": 2 * trust * columns["looks.cosine"] * by_concepts,
        "vector.cosine": 2 * trust * columns["vector.cosine"] * by_vector,
        "votes.far": (0.1 * by_concepts + 0.05 * by_vector) * trust * columns["votes.far"],
    }
    return start | ({"sight.for_both": 12 * columns["sight.for_both"]} if "sight.for_both" in columns else {})


@cache
def shipped_model() -> Model:
    return _parse((files("tagrank_es.data") / "learned.json").read_bytes())


def load_model(path: Path) -> Model:
    try:
        return _parse(path.read_bytes())
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: this is not a model that this tagrank reads ({error})") from None


def _parse(text: bytes) -> Model:
    stored = msgspec.json.decode(text)
    if (stored["format"], stored["version"]) != (FORMAT, FORMAT_VERSION):
        raise ValueError(
            f"its format is {stored['format']} {stored['version']}, not {FORMAT} {FORMAT_VERSION}"
        )
    stages = [
        Stage(
            np.array(letters, np.float64).reshape(GRAM_BUCKETS),
            np.array(meaning, np.float64).reshape(describe([]).meaning.shape[1]),
            {VIEWS[VIEWS.index(view)]: _trees(*trees) for view, trees in by_view.items()},
        )
        for letters, meaning, by_view in stored["stages"]
    ]
    curves = np.array(stored["curves"], np.float64).reshape(len(VIEWS), 2)
    return Model(stages, curves)


def _trees(columns: list[str], arrays: list[Any]) -> Trees:
    forest = Forest.of(*arrays)
    # The compiled code does not check its indexes.
    if len(set(map(len, forest))) > 1 or forest.features.max(initial=0) >= len(columns):
        raise ValueError("its trees are damaged")
    return Trees(columns, forest)


def _short(array: Any) -> Any:
    """With the fewest digits that give a float32 back."""
    return array.astype(np.float32).astype(str).astype(np.float64) if array.dtype.kind == "f" else array

"""Refit the coefficients of inference, tagrank_es/data/inference.json. It needs the vision extra.

    python scripts/fit_inference.py DATA

DATA holds mirflickr/, landmarks/ and parks/. Half of a collection's owners teach, and the tags of the other
half are predicted. The words of mirflickr/queries.tsv are left out of all that search uses,
since benchmarks/search.py measures on them. Their labels set only the scale of suggestions' scores.
"""

import argparse
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize

from tagrank_es import Recipe, Settings, read_photos
from tagrank_es.columns.arrays import Flags, Floats, Ints, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.inference.associations import POWER
from tagrank_es.methods.inference.calibration import Calibration
from tagrank_es.methods.inference.categories import categories_of
from tagrank_es.methods.inference.checking import candidates, checks, is_surest_concept
from tagrank_es.methods.inference.inference import NEEDED, Inference, inference_for, values_at
from tagrank_es.methods.inference.words import concept_senses
from tagrank_es.settings import DEFAULT_VISION_MODEL

OUTPUT = Path(__file__).parents[1] / "tagrank_es" / "data" / "inference.json"
TEACHERS = (40_000, 2_500, 500)  # The curves must hold in small collections too.
ASKED = 5_000
NEGATIVES_KEPT = 0.02
SENSE_TERMS = 3  # The first of those in `checking.checks`.
VIEWS = {"concepts": Settings(retriever="sparse"), "vectors": Settings()}


class Trial(NamedTuple):
    """Photos whose tags are to be predicted from other owners' photos."""

    context: QueryContext
    inference: Inference
    own: SparseRows
    typed: Any
    usable: Flags  # For each sense of the vocabulary, and last for any other.


class Fit:
    def __init__(self, data: Path) -> None:
        files = {"mirflickr": "photos.parquet", "landmarks": "photos.parquet", "parks": "photos.jsonl.gz"}
        step = {"parks": 4}
        self.photos = {
            name: Recipe().collect(islice(read_photos(data / name / file), 0, None, step.get(name)), NEEDED)[
                0
            ]
            for name, file in files.items()
        }
        queries = (data / "mirflickr" / "queries.tsv").read_text().splitlines()[1:]
        rows = (line.split("\t") for line in queries)
        self.labels = {Lexicon.load().phrases(text)[0].sense: set(ids.split()) for text, ids in rows}
        self._corpora: dict[tuple[str, int], MemoryCorpus] = {}

    def trial(self, name: str, view: str = "vectors", teachers: int = TEACHERS[0]) -> Trial:
        batch = self.photos[name]
        order = np.argsort(batch.hashes)
        teaching = batch.owners[order] % 2 == 0
        if (name, teachers) not in self._corpora:
            self._corpora[name, teachers] = MemoryCorpus(batch.take(order[teaching][:teachers]))
        asked = batch.take(order[~teaching][:ASKED])
        context = QueryContext(self._corpora[name, teachers], asked, VIEWS[view])
        inference, own = inference_for(context), context.senses(asked.tags)
        # A category would give itself away, since the photo's tags include its members.
        spared = {*self.labels, *categories_of(context.lexicon).other_names}
        usable = np.array([*(sense not in spared for sense in inference.vocabulary.names), True])
        return Trial(context, inference, own, inference.vocabulary.matrix(own), usable)

    def curve(self, view: str) -> tuple[list[float], list[float]]:
        trials = [self.trial("mirflickr", view, teachers) for teachers in TEACHERS]
        trials += [self.trial("landmarks")] if view == "vectors" else []
        terms, typed = map(np.concatenate, zip(*map(_curve_examples, trials), strict=True))
        weights = logistic_regression(terms, typed, np.where(typed, 1, 1 / NEGATIVES_KEPT))
        return weights[: len(weights) // 2], weights[len(weights) // 2 :]

    def typing_rates(self) -> dict[str, float]:
        """How often a tag is typed where something else vouches for it: a sure tagger, or the caption."""
        subjects, places = self.trial("mirflickr"), [self.trial("parks"), self.trial("landmarks")]
        autotags = subjects.context.batch.autotags
        return {
            "subject": _typed_share(subjects, autotags.where(autotags.weights >= 0.95), "subject"),
            "place": sum(_typed_share(t, t.context.batch.concepts["caption"], "place") for t in places) / 2,
        }

    def associations(self) -> dict[str, float]:
        trials = [self.trial(name) for name in ("parks", "landmarks")]
        hazards, typed = map(np.concatenate, zip(*map(_association_examples, trials), strict=True))

        def loss(weights: Floats) -> float:
            total = np.linalg.norm(hazards * weights, POWER, axis=1) + 1e-3
            return float(total[~typed].sum() - np.log(-np.expm1(-total[typed])).sum()) / len(typed)

        weights = minimize(loss, np.full(3, 0.5), bounds=[(0.01, 2)] * 3).x
        return dict(zip(("tags", "place", "caption"), weights.tolist(), strict=True))

    def checks(self, way: str, calibration: Calibration) -> list[float]:
        """Typed tags, of thousands of words, weigh the terms. People's labels then set just the scale."""
        model = ImageText(DEFAULT_VISION_MODEL) if way == "pixels" else None
        trials = [
            self.trial("mirflickr", view, teachers)
            for view in (["vectors"] if model else VIEWS)
            for teachers in TEACHERS
        ]
        examples = [self._check_examples(trial, model, way, calibration) for trial in trials]
        terms, typed, words, shown = map(np.concatenate, zip(*examples, strict=True))
        typing = np.array(logistic_regression(terms[words < 0], typed[words < 0]))
        labelled = (words >= 0) & ~typed & (shown >= 0)
        terms, words, shown = terms[labelled], words[labelled], shown[labelled] > 0
        scale = np.column_stack([terms[:, :SENSE_TERMS], terms @ typing])
        weights = np.bincount(words)[words] ** -0.5  # So that the commonest words do not decide alone.
        _report_folded(way, scale, shown, weights, words)
        *offsets, slope = logistic_regression(scale, shown, weights)
        typing *= slope
        typing[:SENSE_TERMS] += offsets
        return typing.round(4).tolist()

    def surest_concept(self, calibration: Calibration) -> float:
        """Among photos that lack the tag. Each labelled word counts alike, by the rule of succession."""
        trial = self.trial("mirflickr")
        found = candidates(trial.context, trial.own, calibration)
        found = found.where(is_surest_concept(trial.context, found) & ~found.found_in(trial.own))
        words, shown = self._labelled(trial, found)
        known = (words >= 0) & (shown >= 0)
        right, asked = (
            np.bincount(words[known], weights, len(self.labels)) for weights in (shown[known], None)
        )
        return round(float(np.mean((right + 1) / (asked + 2))), 3)

    def _check_examples(
        self, trial: Trial, model: ImageText | None, way: str, calibration: Calibration
    ) -> Any:
        """Each candidate's terms, whether it is typed, its labelled word or -1, and its label or -1."""
        found = candidates(trial.context, trial.own, calibration)
        which, terms = checks(trial.context, found, model)[way]
        found = found.where(which)
        return terms, found.found_in(trial.own), *self._labelled(trial, found)

    def _labelled(self, trial: Trial, found: SparseRows) -> tuple[Ints, Ints]:
        ids = trial.context.batch.ids
        words = found.ids_in({sense: number for number, sense in enumerate(self.labels)})
        shown = [
            ids[row] in self.labels.get(sense, ()) if int(ids[row]) % 2 else -1
            for row, sense in zip(found.rows.tolist(), found.entry_names(), strict=True)
        ]
        return words, np.array(shown, np.int64)


def _report_folded(way: str, terms: Floats, shown: Flags, weights: Floats, words: Ints) -> None:
    """How often a suggestion is right, by its score from a fit to the other words."""
    scores = np.zeros(len(shown))
    for word in np.unique(words):
        rest = words != word
        scores[~rest] = logistic(terms[~rest] @ logistic_regression(terms[rest], shown[rest], weights[rest]))
    for tenth in range(3, 10):
        if (near := np.rint(10 * scores) == tenth).any():
            print(f"{way}: near {tenth / 10}, {shown[near].mean():.0%} of {near.sum():,} are right")


def logistic_regression(terms: Floats, truth: Flags, weights: Any = 1) -> list[float]:
    """By Newton's method."""
    fitted = np.zeros(terms.shape[1])
    for _ in range(30):
        predicted = logistic(terms @ fitted)
        curvature = (terms.T * (weights * predicted * (1 - predicted))) @ terms
        fitted += np.linalg.solve(
            curvature + 1e-6 * np.eye(len(fitted)), terms.T @ (weights * (truth - predicted))
        )
    return fitted.round(4).tolist()


def _curve_examples(trial: Trial) -> tuple[Floats, Flags]:
    ((model, rows),) = trial.inference.appearances(trial.context)
    scores = model.scores(model.features(trial.context.batch)[rows], trial.typed[rows])
    typed = trial.typed[rows][:, : model.size].toarray() > 0
    drawn = np.random.default_rng(0).random(typed.shape, np.float32) < NEGATIVES_KEPT
    photos, senses = np.nonzero((typed | drawn) & trial.usable[: model.size])
    terms = model.curve_terms()[senses]
    return np.hstack([terms * model.damped(scores[photos, senses])[:, None], terms]), typed[photos, senses]


def _association_examples(trial: Trial) -> tuple[Floats, Flags]:
    sources = list(trial.inference.associated(trial.context, trial.own).values())
    rows, ids = sum(sources[1:], sources[0]).nonzero()
    rows, ids = rows[trial.usable[ids]], ids[trial.usable[ids]]
    hazards = np.column_stack([values_at(source, rows, ids) for source in sources])
    return hazards, values_at(trial.typed, rows, ids) > 0


def _typed_share(trial: Trial, vouched: SparseRows, kind: Any) -> float:
    vocabulary = trial.inference.vocabulary
    rows, ids = vocabulary.matrix(concept_senses(vouched, trial.context.lexicon)).nonzero()
    kept = vocabulary.of_kinds(kind)[ids] & trial.usable[ids]
    return float(values_at(trial.typed, rows[kept], ids[kept]).mean())


def main(data: Path) -> None:
    fit = Fit(data)
    calibration = Calibration(
        {view: fit.curve(view) for view in VIEWS},
        {source: round(weight, 3) for source, weight in fit.associations().items()},
        {kind: round(rate, 3) for kind, rate in fit.typing_rates().items()},
        checks={},
        surest_concept=0,
    )
    calibration = replace(
        calibration, checks={way: fit.checks(way, calibration) for way in ("look", "pixels")}
    )
    calibration = replace(calibration, surest_concept=fit.surest_concept(calibration))
    OUTPUT.write_bytes(msgspec.json.format(msgspec.json.encode(calibration)) + b"\n")
    print(calibration)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)

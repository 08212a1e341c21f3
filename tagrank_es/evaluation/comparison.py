"""Ranks the same photos with several methods, and measures each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.batch import Batch
from tagrank_es.engines.protocol import Corpus
from tagrank_es.engines.statistics import Statistics
from tagrank_es.evaluation.intervals import compare
from tagrank_es.evaluation.measures import Confusion, LabelledRanking
from tagrank_es.evaluation.results import Evaluation, Sweeps
from tagrank_es.methods.baselines import LacksDataError
from tagrank_es.methods.registry import method_for
from tagrank_es.photo import MODALITIES, Modality
from tagrank_es.ranker import Ranker
from tagrank_es.readers.labels import Labels
from tagrank_es.results import RankedPhoto
from tagrank_es.settings import METHODS, PAPER_VARIANTS, Fusion, Settings

KS = (50, 100, 200, 300, 500)  # Those of the paper's Figure 6.

Measure = Callable[[list[RankedPhoto]], dict[str, Floats]]  # Its first value is the one that counts most.


class Task(NamedTuple):
    """Some photos to rank, the voters, and how the result is measured."""

    corpus: Corpus
    photos: Batch
    measure: Measure
    grades: Labels | None = None  # For the measures of noise removal.
    suggest: int = 0


@dataclass(frozen=True)
class MethodComparison:
    """With no `methods`, every method that the data allows takes part."""

    settings: Settings
    methods: Sequence[str] = ()
    threads: int | None = None
    progress: Callable[[Sequence[str]], Iterable[str]] = iter

    @property
    def modalities(self) -> set[Modality]:
        """Those that the photos must be encoded with."""
        names = [*self.names, "nvgvsc"]
        return {modality for name in names for modality in method_for(self.settings_for(name)).modalities}

    def run(self, task: Task, evaluation: Evaluation) -> None:
        """Add each method's figures on the task to the evaluation."""
        values: dict[str, dict[str, Floats]] = {}
        for name in self.progress(self.names):
            try:
                ranked = self._rank(task, self.settings_for(name))
            except LacksDataError as error:
                if self.methods:
                    raise
                evaluation.left_out[name] = str(error)
                continue
            for measure, found in (task.measure(ranked) if ranked else {}).items():
                values.setdefault(measure, {})[name] = found
            if task.grades:
                confusion = Confusion.of(
                    LabelledRanking.of(ranked, task.grades), self.settings.min_score, self.settings.keep
                )
                evaluation.refinement[name] = confusion.figures()
        evaluation.measures |= {measure: compare(by_method) for measure, by_method in values.items()}

    def sweep(self, task: Task) -> Sweeps | None:
        """The paper's methods under each fusion and each k."""
        statistics, sweeps = task.corpus.statistics(), Sweeps("", {}, {})

        def mean(settings: Settings) -> float:
            sweeps.measure, values = next(iter(task.measure(self._rank(task, settings)).items()))
            return float(values.mean())

        for name in self.progress([name for name in PAPER_VARIANTS if not _lacking(name, statistics)]):
            settings = self.settings_for(name)
            sweeps.ks[name] = {k: mean(replace(settings, k=k)) for k in KS}
            if len(PAPER_VARIANTS[name]) > 1:
                sweeps.fusions[name] = {way: mean(replace(settings, fusion=way)) for way in get_args(Fusion)}
        return sweeps if sweeps.ks else None

    @property
    def names(self) -> list[str]:
        # Embedding tags takes minutes and a large download, so it happens only when asked for.
        return list(self.methods) or [
            name for name in METHODS if name not in ("zero-shot", "salient") or self.settings.vision
        ]

    def settings_for(self, name: str) -> Settings:
        # A variant's name says which modalities it has.
        modalities = None if name in PAPER_VARIANTS else self.settings.modalities
        return self.settings.changed(method=name, modalities=modalities, min_score=None)

    def _rank(self, task: Task, settings: Settings) -> list[RankedPhoto]:
        """Nothing, if the task is to suggest and the method does not."""
        if lacking := _lacking(settings.method, task.corpus.statistics()):
            raise LacksDataError(f"{settings.method} needs the {lacking[0]} modality, and no voter has it")
        ranker = Ranker(task.corpus, replace(settings, suggest=task.suggest), threads=self.threads)
        if task.suggest and not ranker.method.suggests:
            return []
        return list(ranker.rank_many(task.photos))


def paper_modalities(statistics: Statistics) -> list[Modality]:
    """Those of the paper's three that some voter has, with `place` standing in for `geo`."""
    had = list(filter(statistics.has, MODALITIES))
    return [m for m in had if m in PAPER_VARIANTS["nvgvsc"] or (m == "place" and "geo" not in had)]


def _lacking(method: str, statistics: Statistics) -> list[Modality]:
    had = ["geo" if modality == "place" else modality for modality in paper_modalities(statistics)]
    return [modality for modality in PAPER_VARIANTS.get(method, ()) if modality not in had]

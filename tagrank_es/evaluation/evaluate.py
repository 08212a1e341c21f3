"""A whole evaluation: from photos and any labels to the findings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.errors import InputError, SettingsError
from tagrank_es.evaluation import tasks
from tagrank_es.evaluation.agreement import agreement
from tagrank_es.evaluation.comparison import MethodComparison, paper_modalities
from tagrank_es.evaluation.coverage import coverage
from tagrank_es.evaluation.findings import Findings
from tagrank_es.methods.context import QueryContext
from tagrank_es.photo import Photo
from tagrank_es.readers.labels import Labels, are_judgements, read_labels

_COVERED = 2_000  # Photos. More would not change the second decimal.


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """With no labels, it plants and hides tags."""

    comparison: MethodComparison
    recipe: Recipe = field(default_factory=Recipe)
    labels: Path | None = None  # Grades, or judgements.
    judged: Path | None = None
    second_labels: Path | None = None
    depths: Sequence[int] = (1, 3, 5)
    sweep: bool = False

    def run(self, photos: Iterable[Photo]) -> Findings:
        settings, modalities = self.comparison.settings, self.comparison.modalities
        files = self._read_labels()  # First, so that a faulty one fails at once.
        findings = Findings(0, settings.k, settings.min_score)
        if self.labels and self.second_labels:
            findings.agreement = agreement(files[self.labels], read_labels(self.second_labels))
        if files:
            batch, findings.repeated = self.recipe.collect(photos, modalities)
            planned = self._labelled(files, batch, findings)
        else:
            photos = list(photos)
            batch, findings.repeated = self.recipe.collect(photos, modalities)
            latest = list({photo.id: photo for photo in photos}.values())
            planned = tasks.unlabelled(latest, batch, self.recipe, modalities)
        findings.photos = len(batch)
        for number, task in enumerate(planned):
            self.comparison.hold(task, findings)
            if number == 0:
                self._look_closer(task, batch, findings)
        if not findings.measures:
            raise InputError("too few photos have enough tags to plant or hide any; give --labels")
        return findings

    def _read_labels(self) -> dict[Path, Labels]:
        if self.second_labels and not self.labels:
            raise SettingsError("--second-labels is compared with --labels, so give both")
        files = {path: read_labels(path) for path in (self.labels, self.judged) if path}
        if self.judged and not are_judgements(files[self.judged]):
            raise InputError(f"{self.judged}: --judged takes 0 and 1; give grades from 1 to 5 to --labels")
        if sum(map(are_judgements, files.values())) > 1:
            raise InputError(f"{self.labels}: it has judgements of 0 and 1, as --judged has; give just one")
        return files

    def _labelled(self, files: dict[Path, Labels], batch: Batch, findings: Findings) -> Iterator[tasks.Task]:
        corpus = MemoryCorpus(batch, self.recipe)
        matched = {path: _matching(path, labels, batch, findings.warnings) for path, labels in files.items()}
        for path, labels in matched.items():
            if not are_judgements(files[path]):
                yield tasks.graded(corpus, labels, self.depths)
            elif any(1 in grades.values() for grades in labels.values()):
                yield tasks.judged(corpus, labels)
            else:
                raise InputError(
                    f"{path}: no tag of the input is judged 1, so there is nothing to search for"
                )

    def _look_closer(self, task: tasks.Task, batch: Batch, findings: Findings) -> None:
        untouched = batch.take(batch.rows_of(task.photos.ids[:_COVERED]))
        context = QueryContext(task.corpus, untouched, self.comparison.settings)
        findings.coverage = coverage(context, paper_modalities(context.statistics))
        if self.sweep:
            findings.sweeps = self.comparison.sweep(task)


def _matching(path: Path, labels: Labels, batch: Batch, warnings: list[str]) -> Labels:
    """The labels of the photos that are there, in an order that the file's own does not affect."""
    present = sorted(labels.keys() & set(batch.ids))
    if not present:
        raise InputError(f"{path}: none of its ids, such as {next(iter(labels))!r}, is in the input")
    if absent := sorted(labels.keys() - set(present)):
        warnings.append(
            f"{path}: {len(absent):,} photos, such as {absent[0]!r}, are not in the input; left out"
        )
    carried = dict(zip(present, batch.tags.take(batch.rows_of(present)).lists(), strict=True))
    if strays := [(tag, photo) for photo in present for tag in labels[photo] if tag not in carried[photo]]:
        example = "such as {!r} of {!r}".format(*strays[0])
        if len(strays) == sum(len(labels[photo]) for photo in present):
            raise InputError(f"{path}: none of its tags, {example}, is on its photo")
        warnings.append(f"{path}: {len(strays):,} tags, {example}, are not on their photos; ranked last")
    return {photo: labels[photo] for photo in present}

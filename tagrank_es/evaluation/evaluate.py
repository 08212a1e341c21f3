"""Compares ranking methods on a collection, with labels or without."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import NamedTuple

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.errors import InputError, SettingsError
from tagrank_es.evaluation import label_free
from tagrank_es.evaluation.agreement import agreement
from tagrank_es.evaluation.comparison import MethodComparison, Task, paper_modalities
from tagrank_es.evaluation.coverage import coverage
from tagrank_es.evaluation.label_free import Perturbation
from tagrank_es.evaluation.measures import LabelledRanking, average_precisions, ndcg, precision_at
from tagrank_es.evaluation.results import Evaluation
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.encoding import REPEATED, Encoder, Feedback
from tagrank_es.methods.registry import method_for, method_for_images
from tagrank_es.photo import Modality, Photo, tag_key
from tagrank_es.readers import PhotoSource
from tagrank_es.readers.labels import Labels, are_judgements, read_labels
from tagrank_es.results import RankedPhoto
from tagrank_es.settings import Settings, whole_number

LabelSource = Mapping[str, Mapping[str, int]] | str | PathLike[str]

_COVERED = 2_000  # Photos. More would not change the second decimal.


def evaluate(
    photos: PhotoSource,
    settings: Settings | None = None,
    *,
    labels: LabelSource | None = None,
    judged: LabelSource | None = None,
    second_labels: LabelSource | None = None,
    methods: Sequence[str] = (),
    depths: Sequence[int] = (1, 3, 5),
    sweep: bool = False,
    recipe: Recipe | None = None,
    threads: int | None = None,
    feedback: Feedback | None = None,
    progress: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> Evaluation:
    """Compare ranking methods, as `tagrank evaluate` does. With no labels, it plants and hides tags.

    Args:
        photos: Records, `Photo` objects, a DataFrame or a path.
        settings: The ranking options, which apply to every method.
        labels: A label file, or a grade for each photo id and tag: from 1 to 5, or else 0 or 1.
        judged: More labels, of 0 and 1, by which to measure the search for a tag.
        second_labels: Another person's labels of the same tags, for Cohen's kappa against `labels`.
        methods: The names of those to compare. By default, all that the data allows.
        depths: Each n of NDCG@n and P@n.
        sweep: Also measure the paper's methods under each fusion and each number of voters.
        recipe: How concepts are made.
        threads: How many to rank with. By default, one for each core.
        feedback: Where bad records and warnings go.
        progress: Wraps the list of methods as they are run, as `tqdm` does.

    >>> photos = [{"id": "1", "tags": ["nikon", "dog"]}, {"id": "2", "tags": ["2013", "dog"]}]
    >>> found = evaluate(photos, labels={"1": {"dog": 5, "nikon": 1}}, methods=["learned", "owner-order"])
    >>> {name: round(estimate.mean, 2) for name, estimate in found.measures["ndcg"].methods.items()}
    {'learned': 1.0, 'owner-order': 0.65}
    """
    depths = sorted({whole_number("a depth", depth, 1, 9_999) for depth in depths or [0]})
    names = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    comparison = MethodComparison(settings or Settings(), names, threads, progress)
    recipe, feedback, modalities = recipe or Recipe(), feedback or Feedback(), comparison.modalities
    label_sets = _label_sets(labels, judged)  # First, so that a faulty one fails at once.
    evaluation = Evaluation(0, comparison.settings.k, comparison.settings.min_score)
    if second_labels is not None:
        if labels is None:
            raise SettingsError("--second-labels is compared with --labels, so give both")
        evaluation.agreement = agreement(
            label_sets[0].labels, _LabelSet.of(second_labels, "second_labels").labels
        )

    first = method_for(comparison.settings_for(comparison.names[0]))
    read = Encoder(first, recipe, feedback).photos(photos)
    kept = [] if label_sets else list(read)
    batch, evaluation.repeated = recipe.collect(kept or read, modalities)
    evaluation.photos = len(batch)
    feedback.counts[REPEATED] += evaluation.repeated
    vision = method_for_images(first, batch).settings.vision
    comparison = replace(comparison, settings=replace(comparison.settings, vision=vision))

    if label_sets:
        corpus = MemoryCorpus(batch, recipe)
        tasks: Iterable[Task] = [some.task(corpus, depths, evaluation.warnings) for some in label_sets]
    else:
        tasks = _label_free_tasks(kept, batch, recipe, modalities)
    return _measured(evaluation, comparison, tasks, batch, sweep)


def _measured(
    evaluation: Evaluation, comparison: MethodComparison, tasks: Iterable[Task], batch: Batch, sweep: bool
) -> Evaluation:
    for number, task in enumerate(tasks):
        comparison.run(task, evaluation)
        if number == 0:
            unchanged = batch.take(batch.rows_of(task.photos.ids[:_COVERED]))
            context = QueryContext(task.corpus, unchanged, comparison.settings)
            evaluation.coverage = coverage(context, paper_modalities(context.statistics))
            evaluation.sweeps = comparison.sweep(task) if sweep else None
    if not evaluation.measures:
        raise InputError("too few photos have enough tags to plant or hide any; give --labels")
    return evaluation


class _LabelSet(NamedTuple):
    name: str  # For messages.
    labels: Labels

    @classmethod
    def of(cls, source: LabelSource, argument: str) -> "_LabelSet":
        if not isinstance(source, Mapping):
            return cls(str(source), read_labels(str(source)))
        labels = {
            str(photo): {tag_key(tag): whole_number("a grade", grade, 0, 5) for tag, grade in grades.items()}
            for photo, grades in source.items()
            if grades
        }
        given = {grade for grades in labels.values() for grade in grades.values()}
        if not given or (0 in given and max(given) > 1):
            raise InputError(f"{argument}: give grades from 1 to 5, or judgements of 0 and 1")
        return cls(argument, labels)

    def task(self, corpus: MemoryCorpus, depths: Sequence[int], warnings: list[str]) -> Task:
        labels = self._matching(corpus.batch, warnings)

        def by_grades(ranked: list[RankedPhoto]) -> dict[str, Floats]:
            ranking = LabelledRanking.of(ranked, labels)
            return {
                "ndcg": ndcg(ranking),
                **{f"ndcg@{depth}": ndcg(ranking, depth) for depth in depths},
                **{f"p@{depth}": precision_at(ranking, depth) for depth in depths},
            }

        def by_judgements(ranked: list[RankedPhoto]) -> dict[str, Floats]:
            return {"map": average_precisions(LabelledRanking.of(ranked, labels))}

        if not are_judgements(self.labels):
            return Task(corpus, corpus.photos(list(labels)), by_grades, labels)
        if not any(1 in grades.values() for grades in labels.values()):
            raise InputError(
                f"{self.name}: no tag of the input is judged 1, so there is nothing to search for"
            )
        return Task(corpus, corpus.photos(list(labels)), by_judgements)

    def _matching(self, batch: Batch, warnings: list[str]) -> Labels:
        """The labels of the photos that are there, in an order that the file's own does not affect."""
        name, labels = self
        present = sorted(labels.keys() & set(batch.ids))
        if not present:
            raise InputError(f"{name}: none of its ids, such as {next(iter(labels))!r}, is in the input")
        if absent := sorted(labels.keys() - set(present)):
            warnings.append(
                f"{name}: {len(absent):,} photos, such as {absent[0]!r}, are not in the input; left out"
            )
        carried = dict(zip(present, batch.tags.take(batch.rows_of(present)).lists(), strict=True))
        if strays := [
            (tag, photo) for photo in present for tag in labels[photo] if tag not in carried[photo]
        ]:
            example = "such as {!r} of {!r}".format(*strays[0])
            if len(strays) == sum(len(labels[photo]) for photo in present):
                raise InputError(f"{name}: none of its tags, {example}, is on its photo")
            warnings.append(f"{name}: {len(strays):,} tags, {example}, are not on their photos; ranked last")
        return {photo: labels[photo] for photo in present}


def _label_sets(labels: LabelSource | None, judged: LabelSource | None) -> list[_LabelSet]:
    given = {"labels": labels, "judged": None if judged == labels else judged}
    sets = [_LabelSet.of(source, argument) for argument, source in given.items() if source is not None]
    if judged is not None and not are_judgements(sets[-1].labels):
        raise InputError(f"{sets[-1].name}: --judged takes 0 and 1; give grades from 1 to 5 to --labels")
    if len(sets) > 1 and are_judgements(sets[0].labels):
        raise InputError(f"{sets[0].name}: it has judgements of 0 and 1, as --judged has; give just one")
    return sets


def _label_free_tasks(
    records: Sequence[Photo], batch: Batch, recipe: Recipe, modalities: Collection[Modality]
) -> Iterator[Task]:
    """Those that the photos allow. Each has a collection of its own, so they are made one at a time."""
    photos = list({photo.id: photo for photo in records}.values())

    def task(change: Perturbation, name: str, measure: Callable[..., Floats], suggest: int = 0) -> Task:
        corpus = MemoryCorpus(change.apply(batch, recipe, modalities), recipe)
        targets = corpus.photos(list(change.targets))
        return Task(corpus, targets, lambda ranked: {name: measure(ranked, change)}, suggest=suggest)

    if (change := label_free.plant(photos)).targets:
        yield task(change, "planted", label_free.depths)
    if (change := label_free.plant_on_owners(photos)).targets:
        yield task(change, "planted_on_owner", label_free.depths)
    if (change := label_free.hide(photos)).targets:
        yield task(change, "hidden_p@5", label_free.recovered, label_free.SUGGESTIONS)

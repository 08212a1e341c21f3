"""What methods are put through: some photos to rank, the voters, and how the result is measured."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.engines.protocol import Corpus
from tagrank_es.evaluation import hiding, planting
from tagrank_es.evaluation.measures import Marked, average_precisions, ndcg, precision_at
from tagrank_es.evaluation.trial import Trial
from tagrank_es.photo import Modality, Photo
from tagrank_es.readers.labels import Labels
from tagrank_es.results import RankedPhoto

Measure = Callable[[list[RankedPhoto]], dict[str, Floats]]  # Its first value is the one that counts most.


class Task(NamedTuple):
    corpus: Corpus
    photos: Batch
    measure: Measure
    grades: Labels | None = None  # For the measures of noise removal.
    suggest: int = 0


def graded(corpus: Corpus, grades: Labels, depths: Sequence[int]) -> Task:
    def measure(ranked: list[RankedPhoto]) -> dict[str, Floats]:
        marked = Marked.of(ranked, grades)
        return {
            "ndcg": ndcg(marked),
            **{f"ndcg@{depth}": ndcg(marked, depth) for depth in depths},
            **{f"p@{depth}": precision_at(marked, depth) for depth in depths},
        }

    return Task(corpus, corpus.photos(list(grades)), measure, grades)


def judged(corpus: Corpus, judgements: Labels) -> Task:
    def measure(ranked: list[RankedPhoto]) -> dict[str, Floats]:
        return {"map": average_precisions(Marked.of(ranked, judgements))}

    return Task(corpus, corpus.photos(list(judgements)), measure)


def unlabelled(
    photos: Sequence[Photo], batch: Batch, recipe: Recipe, modalities: Collection[Modality]
) -> Iterator[Task]:
    """Those that the photos allow. Each has a collection of its own, so they are made one at a time."""

    def task(trial: Trial, name: str, measure: Callable[[list[RankedPhoto], Trial], Floats]) -> Task:
        corpus = MemoryCorpus(trial.apply(batch, recipe, modalities), recipe)
        return Task(corpus, corpus.photos(list(trial.targets)), lambda ranked: {name: measure(ranked, trial)})

    if (trial := planting.plant(photos)).targets:
        yield task(trial, "planted", planting.depths)
    if (trial := planting.plant_on_owners(photos)).targets:
        yield task(trial, "planted_on_owner", planting.depths)
    if (trial := hiding.hide(photos)).targets:
        yield task(trial, "hidden_p@5", hiding.recovered)._replace(suggest=hiding.SUGGESTIONS)

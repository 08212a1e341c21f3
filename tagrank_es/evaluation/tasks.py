"""What methods are put through: some photos to rank, the voters, and how the result is measured."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.engines.protocol import Corpus
from tagrank_es.evaluation import label_free
from tagrank_es.evaluation.label_free import Perturbation
from tagrank_es.evaluation.measures import LabelledRanking, average_precisions, ndcg, precision_at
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
        ranking = LabelledRanking.of(ranked, grades)
        return {
            "ndcg": ndcg(ranking),
            **{f"ndcg@{depth}": ndcg(ranking, depth) for depth in depths},
            **{f"p@{depth}": precision_at(ranking, depth) for depth in depths},
        }

    return Task(corpus, corpus.photos(list(grades)), measure, grades)


def judged(corpus: Corpus, judgements: Labels) -> Task:
    def measure(ranked: list[RankedPhoto]) -> dict[str, Floats]:
        return {"map": average_precisions(LabelledRanking.of(ranked, judgements))}

    return Task(corpus, corpus.photos(list(judgements)), measure)


def unlabelled(
    photos: Sequence[Photo], batch: Batch, recipe: Recipe, modalities: Collection[Modality]
) -> Iterator[Task]:
    """Those that the photos allow. Each has a collection of its own, so they are made one at a time."""

    def task(
        perturbation: Perturbation, name: str, measure: Callable[[list[RankedPhoto], Perturbation], Floats]
    ) -> Task:
        corpus = MemoryCorpus(perturbation.apply(batch, recipe, modalities), recipe)
        return Task(
            corpus,
            corpus.photos(list(perturbation.targets)),
            lambda ranked: {name: measure(ranked, perturbation)},
        )

    if (perturbation := label_free.plant(photos)).targets:
        yield task(perturbation, "planted", label_free.depths)
    if (perturbation := label_free.plant_on_owners(photos)).targets:
        yield task(perturbation, "planted_on_owner", label_free.depths)
    if (perturbation := label_free.hide(photos)).targets:
        yield task(perturbation, "hidden_p@5", label_free.recovered)._replace(suggest=label_free.SUGGESTIONS)

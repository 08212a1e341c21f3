"""The options that say who votes, and the ranker that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import InputOptions
from tagrank_es.cli.ranking import RankingOptions, RecipeOptions, Threads
from tagrank_es.errors import SettingsError

if TYPE_CHECKING:
    from tagrank_es.batch import Batch
    from tagrank_es.ranker import Ranker

REPEATED = "replaced by a later record with the same id"


@dataclass
class RankerOptions:
    ranking: RankingOptions
    concepts: RecipeOptions
    reading: InputOptions
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The photos that vote. [default: INPUT]")
    ] = None
    threads: Threads = None

    def open(self, inputs: Sequence[str], outcome: Outcome) -> tuple["Ranker", "Batch"]:
        """The ranker, and the photos of INPUT."""
        from tagrank_es.ranker import Ranker
        from tagrank_es.scoring.catalogue import method_for

        settings, recipe = self.ranking.settings(), self.concepts.recipe()
        modalities = method_for(settings).modalities
        if not (inputs or self.corpus):
            raise SettingsError("name the photos that vote: INPUT, or --corpus FILE")

        def collect(sources: Sequence[str]) -> "Batch":
            batch, repeated = recipe.collect(self.reading.read(sources, outcome), modalities)
            outcome.counts[REPEATED] += repeated
            return batch

        from tagrank_es.corpus.memory.engine import MemoryCorpus

        batch = collect(inputs)
        corpus = MemoryCorpus(collect(self.corpus) if self.corpus else batch, recipe)
        statistics = corpus.statistics()
        for modality in settings.modalities or ():
            if not (statistics.with_concepts.get(modality) or statistics.with_vectors.get(modality)):
                say(f"warning: no voter has the {modality} modality")
        return Ranker(corpus, settings, threads=self.threads), batch

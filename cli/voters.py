"""The options that say who votes, and the ranker that they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from tagrank_es.cli.connection import ConnectionOptions
from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import InputOptions, vector_model_for, with_pictures
from tagrank_es.cli.ranking import RankingOptions, RecipeOptions, Threads
from tagrank_es.errors import SettingsError
from tagrank_es.index.options import BRIEF_PATIENCE
from tagrank_es.photo import Photo

if TYPE_CHECKING:
    from tagrank_es.columns.batch import Batch
    from tagrank_es.engines.protocol import Corpus
    from tagrank_es.ranker import Ranker

REPEATED = "replaced by a later record with the same id"


@dataclass
class RankerOptions:
    ranking: RankingOptions
    concepts: RecipeOptions
    reading: InputOptions
    connection: ConnectionOptions
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The photos that vote. [default: INPUT]")
    ] = None
    threads: Threads = None

    def uses_index(self, inputs: Sequence[str]) -> bool:
        """Whether an index's photos vote. TAGRANK_ES alone does not decide that, where there is INPUT."""
        if self.corpus and self.connection.typed:
            raise SettingsError("the voters come from --corpus or from an index, not both")
        if self.corpus or self.connection.typed or self.connection.name:
            return not self.corpus
        if not inputs and not ((found := self.connection.connection()).url or found.cloud_id):
            raise SettingsError("name the photos that vote: INPUT, --corpus FILE, or --es URL --index NAME")
        return not inputs

    def open(
        self,
        inputs: Sequence[str],
        outcome: Outcome,
        on_photo: Callable[[Photo], Photo] = lambda photo: photo,
    ) -> tuple["Ranker", "Batch"]:
        """The ranker, and the photos of INPUT. Each photo that is read passes through `on_photo`."""
        from tagrank_es.methods.registry import method_for
        from tagrank_es.ranker import Ranker

        def collect(sources: Sequence[str]) -> "Batch":
            photos = self.reading.read(sources, outcome)
            photos = with_pictures(photos, vector_model_for(method.settings), outcome)
            batch, repeated = recipe.collect(map(on_photo, photos), method.modalities)
            outcome.counts[REPEATED] += repeated
            return batch

        if self.uses_index(inputs):
            index = self.connection.open(self.concepts.recipe())
            corpus: Corpus = index.corpus(BRIEF_PATIENCE if inputs else 0)
            method, recipe = method_for(index.settings(**self.ranking.given())), corpus.recipe
            if inputs and not self.connection.typed:
                say(f"the voters are in the index {index.name!r}, which TAGRANK_INDEX names")
            batch = collect(inputs)
        else:
            from tagrank_es.engines.memory.corpus import MemoryCorpus

            method, recipe = method_for(self.ranking.settings()), self.concepts.recipe()
            batch = collect(inputs)
            corpus = MemoryCorpus(collect(self.corpus) if self.corpus else batch, recipe)
        ranker = Ranker(corpus, method, threads=self.threads)
        _warn_of_idle_options(ranker, batch)
        return ranker, batch


def _warn_of_idle_options(ranker: "Ranker", batch: "Batch") -> None:
    settings, statistics = ranker.settings, ranker.corpus.statistics()
    for modality in settings.modalities or ():
        if not statistics.has(modality):
            say(f"warning: no voter has the {modality} modality")
    if settings.vision and len(batch) and not batch.has_vector("visual").any():
        say("warning: no photo is an image file or has a visual vector, so --vision changes nothing")

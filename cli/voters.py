"""The options that say who votes, and the ranker that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tagrank_es.cli.connection import ConnectionOptions
from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import InputOptions
from tagrank_es.cli.ranking import RankingOptions, RecipeOptions, Threads
from tagrank_es.errors import SettingsError
from tagrank_es.index.options import BRIEF_PATIENCE
from tagrank_es.settings import Settings

if TYPE_CHECKING:
    from tagrank_es.columns.batch import Batch
    from tagrank_es.ranker import Ranker


@dataclass
class RankerOptions:
    ranking: RankingOptions
    concepts: RecipeOptions
    reading: InputOptions
    connection: ConnectionOptions
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The photos that vote. [default: INPUT]")
    ] = None
    corrections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Verdicts from 'tagrank correct', to apply.")
    ] = None
    threads: Threads = None

    def uses_index(self, inputs: Sequence[str]) -> bool:
        """Whether an index's photos vote. TAGRANK_ES alone does not decide that, where there is INPUT."""
        if self.corpus and self.connection.typed:
            raise SettingsError("the voters come from --corpus or from an index, not both")
        named = self.connection.typed or self.connection.name
        if self.corpus or (inputs and not named):
            return False
        if not (named or (found := self.connection.connection()).url or found.cloud_id):
            raise SettingsError("name the photos that vote: INPUT, --corpus FILE, or --es URL --index NAME")
        if self.corrections:
            raise SettingsError("an index keeps its own corrections, so leave out --corrections")
        return True

    def open(self, inputs: Sequence[str], outcome: Outcome) -> tuple["Ranker", "Batch"]:
        """The ranker, and the photos of INPUT."""
        from tagrank_es.engines.memory.corpus import MemoryCorpus
        from tagrank_es.ranker import Ranker

        shared: dict[str, Any] = {"threads": self.threads, "feedback": outcome.feedback()}
        if self.uses_index(inputs):
            index = self.connection.open(self.concepts.recipe())
            corpus = index.corpus(BRIEF_PATIENCE if inputs else 0)
            settings = index.settings(**self.ranking.given())
            ranker = Ranker(corpus, settings, corrections=index.corrections(), **shared)
            if inputs and not self.connection.typed:
                say(f"the voters are in the index {index.name!r}, which TAGRANK_INDEX names")
        else:
            settings = Settings().changed(**self.ranking.given())
            voters = self.reading.read(self.corpus or inputs, outcome)
            ranker = Ranker(
                voters, settings, recipe=self.concepts.recipe(), corrections=self.corrections, **shared
            )
            if not self.corpus and isinstance(ranker.corpus, MemoryCorpus):
                return ranker, ranker.corpus.batch
        return ranker, ranker.encode(self.reading.read(inputs, outcome))

"""What `evaluate` and `audit` share: the photos that they look at, and the forms of their output."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Protocol, TypeVar

import msgspec
import typer

from tagrank_es.cli.connection import ConnectionOptions
from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import InputOptions
from tagrank_es.cli.ranking import RankingOptions, RecipeOptions, Threads
from tagrank_es.errors import SettingsError
from tagrank_es.index import DEFAULT_NAME
from tagrank_es.readers.index_url import without_secrets
from tagrank_es.runtime.files import replacing
from tagrank_es.settings import Settings

if TYPE_CHECKING:
    from tagrank_es.evaluation.source import Source


class _Result(Protocol):
    warnings: list[str]

    def text(self) -> str: ...

    def html(self, subject: str) -> str: ...


Result = TypeVar("Result", bound=_Result)


@dataclass
class CollectionOptions:
    ranking: RankingOptions
    concepts: RecipeOptions
    reading: InputOptions
    connection: ConnectionOptions
    corrections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Verdicts from 'tagrank correct', to apply to INPUT.")
    ] = None
    threads: Threads = None

    def source(self, inputs: Sequence[str], outcome: Outcome) -> tuple["Source", dict[str, Any]]:
        """The photos of INPUT with the options that rank them; or with no INPUT, the index."""
        if inputs:
            return self.reading.read(inputs, outcome), {
                "settings": Settings().changed(**self.ranking.given()),
                "recipe": self.concepts.recipe(),
                "threads": self.threads,
                "corrections": self.corrections,
                "feedback": outcome.feedback(),
            }
        if not ((cluster := self.connection.connection()).url or cluster.cloud_id):
            raise SettingsError("name the photos: INPUT, or --es URL --index NAME")
        if idle := [*self.ranking.given(), *["corrections"] * bool(self.corrections)]:
            raise SettingsError(
                f"--{idle[0].replace('_', '-')} needs INPUT: an index is taken as it was ranked"
            )
        return self.connection.open(self.concepts.recipe()), {}

    def subject(self, inputs: Sequence[str]) -> str:
        """Just the names: a page gets passed around, and a path or URL can hold what is private."""
        if inputs and self.connection.index is not None:
            raise SettingsError("the photos come from INPUT or from --index, not both")
        names = ", ".join(Path(without_secrets(name)).name for name in inputs)
        return names or self.connection.name or DEFAULT_NAME


@dataclass
class ReportOptions:
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write one self-contained web page.")
    ] = None
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False

    def show(self, work: Callable[[], Result], subject: str) -> Result:
        """The page is opened first, so that a path that cannot be written fails before the work."""
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise SettingsError(
                f"the report is a web page, so its name must end in .html, unlike {self.report}"
            )
        with replacing(self.report) if self.report else nullcontext() as page:
            result = work()
            if page:
                page.write(result.html(subject).encode(errors="replace"))
        print(msgspec.json.encode(result).decode() if self.as_json else result.text())
        for warning in result.warnings:
            say(f"warning: {warning}")
        return result

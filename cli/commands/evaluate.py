from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from tqdm import tqdm

from tagrank_es.cli.console import Outcome
from tagrank_es.cli.inputs import OptionalInputs
from tagrank_es.cli.reports import CollectionOptions, ReportOptions
from tagrank_es.errors import SettingsError
from tagrank_es.readers.index_url import is_url

if TYPE_CHECKING:
    from tagrank_es.evaluation.results import Evaluation
    from tagrank_es.evaluation.search.results import SearchEvaluation


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


@dataclass
class LabelOptions:
    labels: Annotated[
        Path | None, _option("FILE", "Columns id, tag and grade: 1 (irrelevant) to 5, or 0 and 1.")
    ] = None
    judged: Annotated[Path | None, _option("FILE", "Labels of 0 and 1, to measure tag search.")] = None
    second_labels: Annotated[
        Path | None, _option("FILE", "Another's labels of the same tags, for Cohen's kappa.")
    ] = None
    methods: Annotated[
        str | None, _option("LIST", "The methods to compare. [default: all that the data allows]")
    ] = None
    depths: Annotated[str | None, _option("LIST", "Each n of NDCG@n and P@n. [default: 1,3,5]")] = None

    def run(
        self, inputs: list[str], options: CollectionOptions, sweep: bool, outcome: Outcome
    ) -> "Evaluation":
        from tagrank_es.evaluation.evaluate import evaluate

        if not inputs:
            raise SettingsError(
                "name the photos as INPUT, or give --queries to measure the search of an index"
            )
        if options.corrections or options.connection.typed:
            raise SettingsError(
                "--corrections and --es count in search alone, so they need --queries or --qrels"
            )
        depths = _items("1,3,5" if self.depths is None else self.depths)
        if not (depths and all(depth.isdecimal() and len(depth) < 5 for depth in depths)):
            raise SettingsError(
                f"--depths takes whole numbers from 1 to 9,999, as in 1,3,5, not {self.depths!r}"
            )
        return evaluate(
            options.reading.read(inputs, outcome),
            options.ranking.settings(),
            labels=self.labels,
            judged=self.judged,
            second_labels=self.second_labels,
            methods=_items(f"{options.ranking.method or ''},{self.methods or ''}"),
            depths=list(map(int, depths)),
            sweep=sweep,
            recipe=options.concepts.recipe(),
            threads=options.threads,
            feedback=outcome.feedback(),
            progress=_progress,
        )


@dataclass
class QueryOptions:
    queries: Annotated[
        Path | None, _option("FILE", "Measure search, on columns query and ids, or query, id and grade.")
    ] = None
    qrels: Annotated[Path | None, _option("FILE", "Measure search, on TREC's judgements.")] = None
    topics: Annotated[Path | None, _option("FILE", "The text of each query in --qrels.")] = None
    judged_photos: Annotated[
        Path | None, _option("FILE", "The ids that were judged, one a line. Other results are skipped.")
    ] = None
    template: Annotated[
        Path | None, _option("FILE", "Your own query as JSON, with {{query}} for the typed text.")
    ] = None
    template_index: Annotated[
        str | None, _option("INDEX", "Where to run it: a URL, or a name on the cluster of --es.")
    ] = None
    template_id: Annotated[str | None, _option("FIELD", "The photo's id in that index. [default: _id]")] = (
        None
    )

    def run(self, inputs: list[str], options: CollectionOptions, outcome: Outcome) -> "SearchEvaluation":
        from tagrank_es.evaluation.search.evaluate import evaluate_search
        from tagrank_es.evaluation.search.template import QueryTemplate

        if not (judgements := self.queries or self.qrels) or (self.queries and self.qrels):
            raise SettingsError("to measure search, give either --queries or --qrels")
        for option, needed in (
            ("qrels", "topics"),
            ("topics", "qrels"),
            ("template", "template_index"),
            ("template_index", "template"),
            ("template_id", "template"),
        ):
            if getattr(self, option) and not getattr(self, needed):
                raise SettingsError(f"--{option} needs --{needed}".replace("_", "-"))
        template = None
        if self.template and (index := self.template_index):
            cluster = None if is_url(index) else options.connection.connection()
            template = QueryTemplate(self.template, index, cluster, self.template_id)
        photos, more = options.source(inputs, outcome)
        return evaluate_search(
            photos,
            judgements,
            topics=self.topics,
            judged_photos=self.judged_photos,
            template=template,
            **more,
        )


def evaluate(
    inputs: OptionalInputs = None,
    *,
    tags: LabelOptions,
    search: QueryOptions,
    output: ReportOptions,
    options: CollectionOptions,
) -> None:
    """Compare ranking methods, with labels or without; or with --queries, compare searches."""
    outcome, files = Outcome(), inputs or []
    if search == QueryOptions():
        found = output.show(
            lambda: tags.run(files, options, bool(output.report), outcome), options.subject(files)
        )
        left_out = f"; the data does not allow {', '.join(found.left_out)}" if found.left_out else ""
        outcome.finish(f"evaluated on {found.photos:,} photos{left_out}")
    elif tags == LabelOptions():
        searched = output.show(lambda: search.run(files, options, outcome), options.subject(files))
        outcome.finish(f"evaluated {len(searched.queries):,} queries on {searched.photos:,} photos")
    else:
        raise SettingsError("measure either search (--queries, --qrels) or tag order (--labels, --methods)")


def _items(listed: str) -> list[str]:
    return listed.lower().replace(",", " ").split()


def _progress(methods: Sequence[str]) -> Iterable[str]:
    return tqdm(methods, "evaluating", leave=False, unit=" methods", delay=1, disable=None)

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from tqdm import tqdm

from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import InputOptions, Inputs, vector_model_for, with_pictures
from tagrank_es.cli.ranking import RankingOptions, RecipeOptions, Threads
from tagrank_es.cli.voters import REPEATED
from tagrank_es.errors import SettingsError
from tagrank_es.runtime.files import replacing

_File = Path | None


@dataclass
class EvaluationOptions:
    labels: Annotated[
        _File,
        typer.Option(metavar="FILE", help="Columns id, tag and grade: 1 (irrelevant) to 5, or 0 and 1."),
    ] = None
    judged: Annotated[
        _File, typer.Option(metavar="FILE", help="Labels of 0 and 1, to measure tag search.")
    ] = None
    second_labels: Annotated[
        _File, typer.Option(metavar="FILE", help="Another's labels of the same tags, for Cohen's kappa.")
    ] = None
    methods: Annotated[
        str,
        typer.Option(
            metavar="LIST",
            help="The methods to compare. [default: all that the data allows]",
            show_default=False,
        ),
    ] = ""
    depths: Annotated[str, typer.Option(metavar="LIST", help="Each n of NDCG@n and P@n.")] = "1,3,5"
    report: Annotated[
        _File, typer.Option(metavar="FILE.html", help="Write a page with plots of methods, fusions and k.")
    ] = None
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False


def evaluate(
    inputs: Inputs,
    *,
    options: EvaluationOptions,
    ranking: RankingOptions,
    concepts: RecipeOptions,
    reading: InputOptions,
    threads: Threads = None,
) -> None:
    """Compare methods on your labels or, with none, by planting and hiding tags."""
    from tagrank_es.evaluation.comparison import MethodComparison
    from tagrank_es.evaluation.evaluate import Evaluation
    from tagrank_es.evaluation.report import report
    from tagrank_es.evaluation.tables import tables

    _check_report(options.report)
    evaluation = Evaluation(
        comparison=MethodComparison(
            ranking.settings(), _items(f"{ranking.method or ''},{options.methods}"), threads, _progress
        ),
        recipe=concepts.recipe(),
        labels=options.labels,
        judged=options.judged,
        second_labels=options.second_labels,
        depths=_depths(options.depths),
        sweep=options.report is not None,
    )
    outcome = Outcome()
    # Opened first, so that a path that cannot be written fails before the work.
    with replacing(options.report) if options.report else nullcontext() as page:
        findings = evaluation.run(
            with_pictures(reading.read(inputs, outcome), vector_model_for(ranking.settings()), outcome)
        )
        if page:
            # Just the names: a report gets passed around, and a path or URL can hold what is private.
            page.write(
                report(findings, ", ".join(Path(name).name for name in inputs)).encode(errors="replace")
            )
    if options.as_json:
        print(msgspec.json.encode(findings).decode())
    else:
        print(*("\n".join(table.lines()) for table in tables(findings)), sep="\n\n")
    for warning in findings.warnings:
        say(f"warning: {warning}")
    outcome.counts[REPEATED] += findings.repeated
    left_out = f"; the data does not allow {', '.join(findings.left_out)}" if findings.left_out else ""
    outcome.finish(f"evaluated on {findings.photos:,} photos{left_out}")


def _items(listed: str) -> list[str]:
    return list(dict.fromkeys(listed.lower().replace(",", " ").split()))


def _depths(listed: str) -> list[int]:
    items = _items(listed)
    if not (items and all(item.isdecimal() and len(item) < 5 and int(item) for item in items)):
        raise SettingsError(f"--depths takes whole numbers from 1 to 9,999, as in 1,3,5, not {listed!r}")
    return sorted(set(map(int, items)))


def _check_report(path: Path | None) -> None:
    """A slip, such as naming the labels, must not replace a file of data."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise SettingsError(f"the report is a web page, so its name must end in .html, unlike {path}")


def _progress(methods: Sequence[str]) -> Iterable[str]:
    return tqdm(methods, "evaluating", leave=False, unit=" methods", delay=1, disable=None)

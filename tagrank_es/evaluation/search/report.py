"""An evaluation of search, as tables for the terminal and as a page with the results side by side."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from tagrank_es.evaluation.intervals import Comparison
from tagrank_es.evaluation.pages import Table, listing, page, section, table, text
from tagrank_es.evaluation.plots import PLOT_LEGEND, methods_plot
from tagrank_es.evaluation.search.measures import DEPTH, TITLES

if TYPE_CHECKING:
    from tagrank_es.evaluation.search.results import QueryRuns, Result, SearchEvaluation

_HEADINGS = {
    "map": ("All results", f"Mean average precision of the first {DEPTH:,} results, where 1 is perfect"),
    "ndcg@10": ("The first ten", "How near the first ten results come to the best possible, which scores 1"),
    "p@20": ("The first twenty", "The share of the first twenty results that is relevant"),
}
_SEARCHES = {
    "bm25": "bm25 is a standard keyword search of tags, titles and descriptions.",
    "yours": "yours is your query on your index.",
}
_MOST_SIDE_BY_SIDE = 200  # Queries.


def tables(evaluation: "SearchEvaluation") -> Iterator[Table]:
    yield from (_headline(evaluation, key) for key in evaluation.measures)
    yield from _judged_only(evaluation)
    rows = [["Query", "Relevant", *evaluation.judged_share]]
    for query in evaluation.queries:
        rows.append(
            [
                query.query,
                f"{query.relevant:,}",
                *(f"{run.measures['map']:.3f}" for run in query.runs.values()),
            ]
        )
    yield Table("Each query", "The number of relevant photos, and each search's average precision.", rows)


def html(evaluation: "SearchEvaluation", subject: str) -> str:
    about = [meaning for name, meaning in _SEARCHES.items() if name in evaluation.judged_share]
    summary = f"{subject}: {evaluation.photos:,} photos and {len(evaluation.queries):,} queries."
    sections = [
        listing("Warnings", evaluation.warnings),
        *(
            _headline(evaluation, key).html(methods_plot(found, TITLES[key]))
            for key, found in evaluation.measures.items()
        ),
        *(shown.html() for shown in _judged_only(evaluation)),
        _side_by_side(evaluation.queries),
    ]
    return page("tagrank search evaluation", " ".join([summary, *about, PLOT_LEGEND]), sections)


def _headline(evaluation: "SearchEvaluation", key: str) -> Table:
    (title, meaning), found = _HEADINGS[key], evaluation.measures[key]
    note = f"{meaning}, over {found.count:,} queries."
    if evaluation.judged_photos is not None:
        note += f" Just the {evaluation.judged_photos:,} judged photos count."
    elif evaluation.judged_only:
        note += "\nMany results are unjudged and count as irrelevant, so these figures may be too low."
    return Table(title, note, found.rows(TITLES[key], "Search"))


def _judged_only(evaluation: "SearchEvaluation") -> Iterator[Table]:
    def cell(found: Comparison, name: str) -> str:
        mean, interval = found.methods[name].mean, found.methods[name].interval
        return f"{mean:.3f}" + (" ({:.3f} to {:.3f})".format(*interval) if interval else "")

    if measures := evaluation.judged_only:
        rows = [["Search", *TITLES.values(), "Judged"]]
        for name in measures["map"].methods:
            rows.append(
                [
                    name,
                    *(cell(found, name) for found in measures.values()),
                    f"{evaluation.judged_share[name]:.0%}",
                ]
            )
        note = (
            "The same with unjudged results skipped, and 95% intervals. These figures tend to be too high.\n"
            "The last column is the share of the first twenty results that is judged.\n"
            "If you know which photos were judged, name them with --judged-photos to get exact figures."
        )
        yield Table("Judged results only", note, rows)


def _side_by_side(queries: list["QueryRuns"]) -> str:
    def cell(result: "Result") -> str:
        return result.photo.html(_mark(result.grade))

    def details(place: int, query: "QueryRuns") -> str:
        figures = ", ".join(f"{name} {run.measures['map']:.2f}" for name, run in query.runs.items())
        columns = [
            list(map(cell, run.results)) or ["<small>Nothing was found.</small>"]
            for run in query.runs.values()
        ]
        shown = table([list(query.runs), *zip_longest(*columns, fillvalue="")], range(len(columns)))
        summary = f"<summary><b>{text(query.query)}</b><span>{figures}</span></summary>"
        return f"<details{'' if place else ' open'}>{summary}{shown}</details>"

    note = (
        "Each query has its average precisions. Open one to see the first ten results: "
        "✓ is relevant, ✗ is irrelevant, and ? was not judged."
    )
    if len(queries) > _MOST_SIDE_BY_SIDE:
        note += f" The first {_MOST_SIDE_BY_SIDE} queries are shown."
    return section("Results side by side", note, "".join(map(details, range(_MOST_SIDE_BY_SIDE), queries)))


def _mark(grade: int | None) -> str:
    style, meaning, sign = (
        ("quiet", "not judged", "?")
        if grade is None
        else ("good", "relevant", "✓")
        if grade
        else ("bad", "irrelevant", "✗")
    )
    return f'<b class="{style}" role="img" aria-label="{meaning}">{sign}</b> '

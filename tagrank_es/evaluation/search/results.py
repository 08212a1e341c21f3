"""What an evaluation of search found. `tagrank evaluate --json` prints it."""

from msgspec import Struct

from tagrank_es.evaluation.intervals import Comparison
from tagrank_es.evaluation.pages import PhotoSummary, as_text
from tagrank_es.evaluation.search import report


class Result(Struct):
    """A photo that a search found."""

    photo: PhotoSummary
    grade: int | None  # None if nobody judged it.


class Run(Struct):
    """One search's answer to one query."""

    measures: dict[str, float]
    results: list[Result]  # The first ten.


class QueryRuns(Struct):
    query: str
    relevant: int  # Photos.
    runs: dict[str, Run]  # By search.


class SearchEvaluation(Struct):
    """What `evaluate_search` found. The searches are named "bm25", "tagrank" and "yours".

    Attributes:
        photos: How many public photos were searched.
        judged_photos: How many of them the results were limited to, if that list was given.
        measures: The searches compared by "map", "ndcg@10" and "p@20". Unjudged results are irrelevant.
        judged_only: The same with unjudged results skipped. It is empty where few results are unjudged.
        judged_share: For each search, the share of the first 20 results that is judged.
        queries: Each query's measures and first results.
        warnings: What was left out, and why.
    """

    photos: int
    judged_photos: int | None
    measures: dict[str, Comparison]
    judged_only: dict[str, Comparison]
    judged_share: dict[str, float]
    queries: list[QueryRuns]
    warnings: list[str]

    def text(self) -> str:
        """The tables that `tagrank evaluate` prints."""
        return as_text(report.tables(self))

    def html(self, subject: str = "Your photos") -> str:
        """One page with the tables, plots, and results side by side. `subject` names the collection."""
        return report.html(self, subject)

"""Runs judged queries through each search, and measures the results."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from tagrank_es.engines.store import PhotoStore
from tagrank_es.errors import InputError, SettingsError
from tagrank_es.evaluation.intervals import Comparison, compare
from tagrank_es.evaluation.pages import PhotoSummary
from tagrank_es.evaluation.search.bm25 import Bm25
from tagrank_es.evaluation.search.judgements import File, JudgedQuery, judgements_of, read_qrels, read_queries
from tagrank_es.evaluation.search.measures import DEPTH, TITLES, measure
from tagrank_es.evaluation.search.results import QueryRuns, Result, Run, SearchEvaluation
from tagrank_es.evaluation.search.template import QueryTemplate
from tagrank_es.evaluation.source import Source, ranked_cards, ranker_for
from tagrank_es.ranker import Ranker
from tagrank_es.runtime.files import read_lines
from tagrank_es.search.search import MAX_DEPTH
from tagrank_es.settings import Settings

Search = Callable[[str, int], list[str]]  # From a text and a size to the ids of the first results.

_SHOWN = 10
_WELL_JUDGED = 0.9  # Below this share of judged results, a second set of figures skips the unjudged ones.


def evaluate_search(
    photos: Source,
    queries: File | Mapping[str, Mapping[str, int] | Iterable[str]],
    settings: Settings | None = None,
    *,
    topics: File | None = None,
    judged_photos: File | Iterable[str] | None = None,
    template: QueryTemplate | None = None,
    **options: Any,
) -> SearchEvaluation:
    """Compare tagrank's search with BM25 and with your own, as `tagrank evaluate --queries` does.

    Args:
        photos: An `Index` or a `Ranker`; or records, `Photo` objects, a DataFrame or a path.
        queries: A file of judged queries, or for each query its relevant ids or its grades by id.
        settings: The ranking options, for photos that are not ranked yet.
        topics: TREC's topics file. With it, `queries` is a file of qrels.
        judged_photos: If just a part of the collection was judged, its ids or a file with one a line.
            Results outside that part are skipped.
        template: Your own query on your own index.
        options: `recipe`, `threads`, `corrections` and `feedback`, as for `Ranker`.

    >>> photos = [{"id": "1", "tags": ["newyork"]}, {"id": "2", "tags": ["york"]}]
    >>> found = evaluate_search(photos, {"new york": ["1"]})
    >>> {name: estimate.mean for name, estimate in found.measures["map"].methods.items()}
    {'tagrank': 1.0, 'bm25': 0.0}
    """
    given, part = _read(queries, topics), _ids(judged_photos)  # First, so that a faulty file fails at once.
    ranker, warnings = ranker_for(photos, settings, **options), list[str]()
    bm25 = Bm25(ranked_cards(ranker, warnings), [query.text for query in given])
    public = frozenset(bm25.ids)
    searches: dict[str, Search] = {"bm25": bm25.search, "tagrank": _tagrank(ranker)}
    if template:
        searches["yours"] = _among(public, template.search, warnings)
    part = None if part is None else part & public
    usable = _usable(given, public if part is None else part, warnings)
    judged = _judged(usable, part)
    results = {
        name: [
            _results(search, query.text, own, len(public)) for query, own in zip(usable, judged, strict=True)
        ]
        for name, search in searches.items()
    }
    counted = {
        name: [some.every if part is None else some.judged for some in results[name]] for name in results
    }
    shares = {name: _judged_share(counted[name], judged) for name in counted}
    judged_only = {name: [some.judged for some in results[name]] for name in results}
    return SearchEvaluation(
        len(public),
        None if part is None else len(part),
        _compare(counted, usable),
        _compare(judged_only, usable) if min(shares.values()) < _WELL_JUDGED else {},
        shares,
        [
            _runs(ranker.store, query, own, {name: counted[name][place] for name in counted})
            for place, (query, own) in enumerate(zip(usable, judged, strict=True))
        ],
        list(dict.fromkeys(warnings)),
    )


class _Results(NamedTuple):
    """The first `DEPTH` results of one search, and the first `DEPTH` that are judged."""

    every: list[str]
    judged: list[str]


def _results(search: Search, text: str, judged: Collection[str], photos: int) -> _Results:
    """Asks for as many as should hold enough judged ones, and for all that it can if they do not."""
    for size in sorted({min(5 * DEPTH * photos // (4 * max(len(judged), 1)), MAX_DEPTH), MAX_DEPTH}):
        found = search(text, size)
        kept = [photo for photo in found if photo in judged]
        if len(kept) >= min(DEPTH, len(judged)):
            break
    return _Results(found[:DEPTH], kept[:DEPTH])


def _read(queries: File | Mapping[str, Any], topics: File | None) -> list[JudgedQuery]:
    if isinstance(queries, Mapping):
        return judgements_of(queries)
    return read_qrels(queries, topics) if topics else read_queries(queries)


def _ids(source: File | Iterable[str] | None) -> frozenset[str] | None:
    if source is None:
        return None
    return frozenset(read_lines(Path(source)) if isinstance(source, str | PathLike) else map(str, source))


def _tagrank(ranker: Ranker) -> Search:
    def search(text: str, size: int) -> list[str]:
        try:
            return [match.photo.id for match in ranker.search(text, size=size).matches]
        except SettingsError as error:
            raise InputError(f"the query {text[:80]!r} cannot be searched: {error}") from None

    return search


def _among(public: Collection[str], search: Search, warnings: list[str]) -> Search:
    """The same search on the photos that the others can find, so that it is not marked down for the rest."""

    def limited(text: str, size: int) -> list[str]:
        found = dict.fromkeys(search(text, size))
        if not all(map(public.__contains__, found)):
            warnings.append(
                "your query finds documents that are not among the public photos; they are skipped "
                "(if its ids are in a field, name that with --template-id)"
            )
        return list(filter(public.__contains__, found))

    return limited


def _usable(
    queries: Sequence[JudgedQuery], photos: Collection[str], warnings: list[str]
) -> list[JudgedQuery]:
    """The queries that have a relevant photo among these, without their grades of any other."""
    present = [
        JudgedQuery(text, {photo: grades[photo] for photo in grades if photo in photos})
        for text, grades in queries
    ]
    usable = [query for query in present if any(query.grades.values())]
    absent = sorted({photo for query in queries for photo in query.grades if photo not in photos})
    if not usable:
        example = f", such as {absent[0]!r}," if absent else ""
        raise InputError(f"no photo that is judged relevant{example} is among the photos to search")
    if absent:
        warnings.append(f"{len(absent):,} judged photos are not among the public photos to search; left out")
    if empty := [query.text for query in present if not any(query.grades.values())]:
        warnings.append(f"{len(empty):,} queries, such as {empty[0]!r}, have no relevant photo; left out")
    return usable


def _judged(queries: Sequence[JudgedQuery], part: frozenset[str] | None) -> list[Collection[str]]:
    """For each query, the judged photos. Where just relevant ones are listed, any query's stand for all."""
    if part is None and not all(all(query.grades.values()) for query in queries):
        return [query.grades.keys() for query in queries]
    return [part or {photo for query in queries for photo in query.grades}] * len(queries)


def _judged_share(results: Sequence[list[str]], judged: Sequence[Collection[str]]) -> float:
    flags = [photo in own for found, own in zip(results, judged, strict=True) for photo in found[:20]]
    return fmean(flags or [True])


def _compare(results: Mapping[str, list[list[str]]], queries: Sequence[JudgedQuery]) -> dict[str, Comparison]:
    values = {
        name: [measure(found, query.grades) for found, query in zip(results[name], queries, strict=True)]
        for name in results
    }
    return {
        key: compare({name: np.array([each[key] for each in values[name]]) for name in values})
        for key in TITLES
    }


def _runs(
    store: PhotoStore, query: JudgedQuery, judged: Collection[str], results: Mapping[str, list[str]]
) -> QueryRuns:
    def shown(ids: list[str]) -> list[Result]:
        return [
            Result(PhotoSummary.of(card), query.grades.get(card.id, 0) if card.id in judged else None)
            for card in store.cards(ids[:_SHOWN])
            if card and not card.private
        ]

    runs = {name: Run(measure(found, query.grades), shown(found)) for name, found in results.items()}
    return QueryRuns(query.text, sum(map(bool, query.grades.values())), runs)

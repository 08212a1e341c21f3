"""Typed text as a clause for a team's own Elasticsearch query."""

import math
from typing import Any

from tagrank_es.errors import SettingsError
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.search.terms import terms_of
from tagrank_es.settings import Settings


def query_clause(
    text: str, settings: Settings | None = None, *, field: str = "search_weights", boost: float = 1.0
) -> dict[str, Any]:
    """An Elasticsearch query that scores photos by how probably they show what was typed, from 0 to `boost`.

    It sends no request. Put it into the `should` list of a `bool` query, or use it alone.

    Args:
        text: What somebody typed.
        settings: Those that the photos were ranked with. Only `synonyms` counts.
        field: The name that the `search_weights` field has in your index.
        boost: The score of a photo that certainly shows everything.

    >>> query_clause("Bears", boost=5)["bool"]["should"][0]["dis_max"]["queries"][0]
    {'term': {'search_weights': {'value': 'bear', 'boost': 5.0}}}
    """
    if not (isinstance(boost, int | float) and 0 < boost < math.inf):
        raise SettingsError(f"boost must be a number above zero, not {boost!r}")
    if not isinstance(field, str) or not field.strip():
        raise SettingsError("field must be the name of a field")
    terms = terms_of(text, Lexicon.load(settings.synonyms if settings else None))
    clauses: dict[str, list[dict[str, Any]]] = {}
    for term in terms:
        queries = [
            {"term": {field: {"value": sense, "boost": weight * boost / len(terms)}}}
            for sense, weight in term.senses.items()
        ]
        clauses.setdefault("must" if term.is_required else "should", []).append(
            {"dis_max": {"queries": queries}}
        )
    return {"bool": clauses}

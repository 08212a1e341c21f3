"""The one definition of search, which both engines, the command line and the service use."""

from collections.abc import Sequence
from typing import get_args

from tagrank_es.engines.store import PhotoStore
from tagrank_es.errors import SettingsError
from tagrank_es.search.free_text import search_text
from tagrank_es.search.results import Found, Order
from tagrank_es.search.tagged import search_tagged
from tagrank_es.settings import Settings

MAX_DEPTH = 10_000  # Elasticsearch's limit for offset plus size.


def search(
    store: PhotoStore,
    settings: Settings,
    query: str | Sequence[str],
    *,
    size: int = 10,
    offset: int = 0,
    order: Order = "relevance",
    tagged: bool = False,
) -> Found:
    """Find public photos, best first.

    Args:
        store: A corpus's photo store.
        settings: Those that the photos were ranked with. `synonyms` and `vision` count here.
        query: Free text, or a list of tags that a photo must all carry.
        size: How many photos to give.
        offset: How many to skip first.
        order: "match" gives the photos that carry the tags, as a search without tagrank would order them.
        tagged: Read the text as tags that a photo must all carry.
    """
    if order not in get_args(Order):
        raise SettingsError(f"order must be one of {', '.join(get_args(Order))}, not {order!r}")
    if offset < 0 or not offset <= offset + size <= MAX_DEPTH:
        raise SettingsError(f"a search reaches the first {MAX_DEPTH:,} photos")
    window = range(offset, offset + size)
    if tagged or order == "match" or not isinstance(query, str):
        return search_tagged(store, query, order, window)
    return search_text(store, settings, query, window)

"""Rank the tags of photos by the votes of similar photos."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagrank_es.concepts.recipe import Recipe as Recipe
    from tagrank_es.elastic.connection import Connection as Connection
    from tagrank_es.errors import TagrankError as TagrankError
    from tagrank_es.index.index import Index as Index
    from tagrank_es.photo import Photo as Photo
    from tagrank_es.ranker import Ranker as Ranker
    from tagrank_es.ranker import rank as rank
    from tagrank_es.readers import ReadOptions as ReadOptions
    from tagrank_es.readers import read_photos as read_photos
    from tagrank_es.results import RankedPhoto as RankedPhoto
    from tagrank_es.settings import Settings as Settings

# Each name is imported on first use, so that importing the package costs nothing.
_HOMES = {
    "Connection": "elastic.connection",
    "Index": "index.index",
    "Photo": "photo",
    "RankedPhoto": "results",
    "Ranker": "ranker",
    "ReadOptions": "readers",
    "Recipe": "concepts.recipe",
    "Settings": "settings",
    "TagrankError": "errors",
    "rank": "ranker",
    "read_photos": "readers",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

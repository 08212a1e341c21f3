"""Asks an image-text model about words that no tag covers."""

from functools import lru_cache
from typing import TYPE_CHECKING

from tagrank_es.engines.store import Clause, PhotoStore
from tagrank_es.search.weights import weight_of

if TYPE_CHECKING:
    from tagrank_es.vision.tags import TagEmbedder

PHOTOS = 100
# The model says which photos fit best, but not whether any fits. So the best counts as even odds, and the
# odds halve with each so much that the cosine falls.
_BEST, _HALVING = 0.5, 0.01


def seen_in(store: PhotoStore, model: str, text: str) -> list[Clause]:
    """A clause for each of the photos whose visual vectors are nearest to the text's."""
    embedder = _embedder(model)
    cosines = store.nearest(embedder.embed_query(text), embedder.name, PHOTOS)
    best = max(cosines.values(), default=0)
    probabilities = {name: _BEST * 2 ** ((cosine - best) / _HALVING) for name, cosine in cosines.items()}
    return [Clause("id", name, float(weight_of(p))) for name, p in probabilities.items() if p >= 0.01]


@lru_cache(maxsize=2)
def _embedder(model: str) -> "TagEmbedder":
    from tagrank_es.vision.tags import TagEmbedder  # It needs the vision extra.

    return TagEmbedder(model)

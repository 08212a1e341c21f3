"""Visual concepts: the words of a vocabulary whose vectors lie nearest to an image's."""

from collections.abc import Iterable
from functools import cached_property
from importlib import resources

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.errors import SettingsError
from tagrank_es.photo import tag_key
from tagrank_es.records import MAX_NAME_LENGTH, distinct_tags
from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.tags import TagEmbedder

MAX_VOCABULARY = 100_000
MOST, FEWEST = 12, 3  # Concepts a photo.
THRESHOLD = 0.3  # Past the first FEWEST, a concept needs this confidence.

# confidence = sigmoid(_SLOPE * (cosine - _EVEN)), spread as the learned method expects.
_SLOPE, _EVEN = 80, 0.067
# The default model's cosines between a photo and arbitrary concepts. Other models' are shifted to match.
_MEAN, _DEVIATION = -0.004, 0.023
_ARBITRARY = slice(None, None, 8)


def default_vocabulary() -> list[str]:
    return (resources.files("tagrank_es.data") / "visual-concepts.txt").read_text("utf-8").splitlines()


def arbitrary_vectors(embedder: TagEmbedder) -> Floats:
    """Those of 200 unrelated concepts, which show what cosine is usual for an image."""
    return embedder.embed(default_vocabulary()[_ARBITRARY])


class ConceptScorer:
    def __init__(self, model: str, vocabulary: Iterable[str] | None = None) -> None:
        self._names = _checked(
            default_vocabulary() if vocabulary is None else distinct_tags(list(vocabulary))
        )
        self._embedder = TagEmbedder(model)

    def confidences(self, image: Floats) -> dict[str, float]:
        """For an image's unit vector, best first."""
        cosines = self._vectors @ image
        if self._embedder.name != DEFAULT_MODEL:
            arbitrary = self._arbitrary_vectors @ image
            cosines = (cosines - arbitrary.mean()) / arbitrary.std() * _DEVIATION + _MEAN
        best = np.argsort(-cosines, kind="stable")[:MOST]
        confidences = (1 / (1 + np.exp(_SLOPE * (_EVEN - cosines[best].astype(np.float64))))).round(3)
        kept = confidences >= np.where(np.arange(len(best)) < FEWEST, 0.001, THRESHOLD)
        return dict(zip([self._names[row] for row in best[kept]], confidences[kept].tolist(), strict=True))

    @cached_property
    def _vectors(self) -> Floats:
        return self._embedder.embed([tag_key(name) for name in self._names])

    @cached_property
    def _arbitrary_vectors(self) -> Floats:
        return arbitrary_vectors(self._embedder)


def _checked(names: list[str]) -> list[str]:
    if not 0 < len(names) <= MAX_VOCABULARY:
        raise SettingsError(
            f"a list of concepts must hold 1 to {MAX_VOCABULARY:,} of them, not {len(names):,}"
        )
    if len(longest := max(names, key=len)) > MAX_NAME_LENGTH:
        raise SettingsError(f"a concept is longer than {MAX_NAME_LENGTH:,} characters: {longest[:40]!r}...")
    return names

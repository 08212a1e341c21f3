"""Reads a model file of format 1.

Its first stage was the model that shipped then, which today's replaces. Each later stage holds what
`tagrank train` learned from a team's labels, as a change of grade, and is kept.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tagrank_es.lexicon.wordnet import CLASSES
from tagrank_es.methods.learned.forest import NEVER, Forest

Json = dict[str, Any]

# For each view, the slope and intercept that turned a grade into log odds before any training.
_SHIPPED_CURVES = {
    "tags": (1.7683, -5.8939),
    "concepts": (1.9441, -6.4018),
    "vectors": (1.9857, -6.5455),
    "vision": (2.1332, -7.1102),
}
_GROUPS = {
    "use": "usage",
    "company": "cooccurrence",
    "votes": "visual_votes",
    "looks": "concept_centroid",
    "vector": "vector_centroid",
    "shown": "concepts",
    "sight": "image_text",
}
_NAMES = {
    "word.letters": "word.letters_prior",
    "word.meaning": "word.embedding_prior",
    "word.known": "word.embedded",
    "use.owners": "usage.voices",
    "use.share": "usage.chance",
    "votes.count": "visual_votes.votes",
    "company.centre": "cooccurrence.similarity",
    "company.nearest": "cooccurrence.most_similarity",
    **{f"word.class_{number}": f"word.{name.replace('.', '_')}" for number, name in enumerate(CLASSES)},
}
# Today's features lack these, so their splits are decided for good. -1 was a list whose order said nothing.
_CONSTANTS = {"list.place": -1, "list.share": -1, "shown.any": 1}


def trained_stages(stored: Json) -> Iterator[Json]:
    """The stages that training added, in format 2."""
    curves = dict(zip(_SHIPPED_CURVES, stored["curves"], strict=True))
    _, *stages = stored["stages"]
    for number, (letters, embedding, by_view) in enumerate(stages, 1):
        ensembles = [
            _ensemble(view, *by_view.get(view, (["list.size"], ([], [], []))))
            | (_curve(view, *curves[view]) if number == len(stages) else {})
            for view in _SHIPPED_CURVES
        ]
        yield {"letters": letters, "embedding": embedding, "as_typed": True, "ensembles": ensembles}


def _ensemble(view: str, columns: list[str], arrays: list[Any]) -> Json:
    forest = Forest.of(*arrays)
    thresholds = forest.thresholds
    for number, name in enumerate(columns):
        if name in _CONSTANTS:
            decided = np.where(_CONSTANTS[name] > thresholds, -NEVER, NEVER)
            thresholds = np.where(forest.features == number, decided, thresholds)
    features = ["list.size" if name in _CONSTANTS else _renamed(name) for name in columns]
    return {
        "views": [view],
        "needs_setting": False,
        "features": features,
        "weights": [0] * len(features),
        "forest": (forest.features, thresholds, forest.values * _SHIPPED_CURVES[view][0]),
        "slope": 1,
        "intercept": 0,
    }


def _renamed(name: str) -> str:
    group, _, field = name.partition(".")
    return _NAMES.get(name, f"{_GROUPS.get(group, group)}.{field}")


def _curve(view: str, slope: float, intercept: float) -> Json:
    """From log odds by the shipped curve to log odds by the one that training fitted."""
    shipped_slope, shipped_intercept = _SHIPPED_CURVES[view]
    return {
        "slope": slope / shipped_slope,
        "intercept": intercept - slope / shipped_slope * shipped_intercept,
    }

"""The learned score in words: the kinds of evidence that moved it most."""

from collections import defaultdict

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.methods.learned.features.table import VIEWS, Features
from tagrank_es.methods.learned.model import Model, base_margin
from tagrank_es.methods.learned.rules import Rules
from tagrank_es.results import VoteCount

_WORTH_SAYING = 0.12  # In grades.
_MOST_SAID = 3

# For each kind of evidence, what to say when it raises a score and when it lowers one.
_SAYINGS = {
    "sight": (
        "The image-text model sees it in the picture.",
        "The image-text model does not see it in the picture.",
    ),
    "shown": (
        "Its meaning is close to the photo's visual concepts.",
        "None of the photo's visual concepts means much the same.",
    ),
    "looks": (
        "The photo looks like other people's photos with this tag.",
        "Little in the photo's look points to this tag.",
    ),
    "company": (
        "It goes well with the photo's other tags.",
        "The photo's other tags give it little support.",
    ),
    "word": ("Words like this one usually describe a photo.", "Words like this one seldom describe a photo."),
    "use": (
        "The number of other owners who use it ({owners:,}) speaks for it.",
        "The number of other owners who use it ({owners:,}) speaks against it.",
    ),
    "list": (
        "The length of the list and its place there speak for it.",
        "The length of the list and its place there speak against it.",
    ),
}
_SAME_AS = {"votes": "looks", "vector": "looks"}
_VOTERS = {
    "place": "taken nearby",
    "event": "from the same place and days",
    "geo": "from similar kinds of place",
    "caption": "with a similar caption",
}


def give_reasons(model: Model, evidence: Features, rules: Rules) -> list[tuple[list[VoteCount], list[str]]]:
    moves = _moves(model, evidence)
    return [
        (
            [
                VoteCount(name, int(v.cast[1, entry]), float(v.expected[1, entry]))
                for name, v in evidence.votes.items()
            ],
            _from_context(evidence, rules, entry) + _from_trees(evidence, moves, entry),
        )
        for entry in range(len(evidence.views))
    ]


def _moves(model: Model, evidence: Features) -> dict[str, Floats]:
    """How far each kind of evidence moved each entry's grade."""
    moves: dict[str, Floats] = defaultdict(lambda: np.zeros(len(evidence.views)))
    for name, move in base_margin(evidence.views, evidence.columns).items():
        moves[_kind(name)] += move
    for stage in model.stages:
        columns = evidence.columns | stage.priors(evidence.words, evidence.tags.ids)
        for view, trees in stage.trees.items():
            entries = evidence.views == VIEWS.index(view)
            for name, move in zip(
                trees.columns, trees.forest.contributions(trees.table(columns, entries)), strict=True
            ):
                moves[_kind(name)][entries] += move
    return moves


def _kind(column: str) -> str:
    kind = column.partition(".")[0]
    return _SAME_AS.get(kind, kind)


def _from_trees(evidence: Features, moves: dict[str, Floats], entry: int) -> list[str]:
    largest = sorted(moves, key=lambda kind: -abs(moves[kind][entry]))[:_MOST_SAID]
    said = [kind for kind in largest if kind == largest[0] or abs(moves[kind][entry]) >= _WORTH_SAYING]
    owners = evidence.usage.owners[entry]
    return [_SAYINGS[kind][int(moves[kind][entry] < 0)].format(owners=owners) for kind in said]


def _from_context(evidence: Features, rules: Rules, entry: int) -> list[str]:
    reasons = []
    for modality, confirmed in rules.confirmed.items():
        if confirmed[entry] >= 0.2:
            cast, voters, expected = (counts[1, entry] for counts in evidence.votes[modality])
            reasons.append(
                f"{cast} of {voters} photos {_VOTERS[modality]} have it, where chance gives {expected:.1f}."
            )
    if rules.doubt[entry] >= 0.4:
        reasons.append("Photos with the same setting or caption have it less often than photos in general.")
    if rules.belongs[entry] < 0.6:
        reasons.append(
            "It looks out of place: people nearby seldom use it, and it fits the other tags poorly."
        )
    if rules.mentioned[entry]:
        reasons.append("The title or description says it too.")
    return reasons

"""The learned score in words: the groups of features that moved it most, beginning with one that agrees."""

from tagrank_es.columns.arrays import Floats
from tagrank_es.methods.learned.features.table import GROUP_ROWS, GROUPS, Features
from tagrank_es.methods.learned.model import Model

_WORTH_SAYING = 0.25  # In log odds.
_MOST_SAID = 3
_NO_REASON = {True: "Nothing speaks clearly against it.", False: "Nothing speaks clearly for it."}


def give_reasons(model: Model, features: Features) -> list[list[str]]:
    """For each entry, the reasons on the side of its score, and then the strongest on the other side."""
    moves, is_high = model.contributions(features), model.log_odds(features) >= 0
    return [_reasons(features, entry, moves[:, entry], high) for entry, high in enumerate(is_high.tolist())]


def _reasons(features: Features, entry: int, moves: Floats, is_high: bool) -> list[str]:
    strengths: dict[bool, dict[str, float]] = {True: {}, False: {}}
    for group, applies in zip(GROUPS, features.applies[:, entry], strict=True):
        rows = GROUP_ROWS[group.name]
        if applies and (move := float(moves[rows].sum())):
            values = group.values(*features.values[rows, entry].tolist())
            if reason := group.reason(values, move > 0):
                strengths[move > 0][reason] = strengths[move > 0].get(reason, 0) + abs(move)
    agreeing, opposing = (_strongest(strengths[side]) for side in (is_high, not is_high))
    agreeing = agreeing or [
        max(strengths[is_high], key=strengths[is_high].__getitem__, default=_NO_REASON[is_high])
    ]
    return [
        *agreeing[: _MOST_SAID - len(opposing[:1])],
        *(f"But {_lower(reason)}" for reason in opposing[:1]),
    ]


def _strongest(strengths: dict[str, float]) -> list[str]:
    ordered = sorted(strengths, key=strengths.__getitem__, reverse=True)
    return [reason for reason in ordered if strengths[reason] >= _WORTH_SAYING]


def _lower(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]

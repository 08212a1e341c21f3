"""How well two sets of labels agree."""

from collections import Counter

from msgspec import Struct

from tagrank_es.errors import InputError
from tagrank_es.readers.labels import Labels, are_judgements


class Agreement(Struct):
    tags: int  # That both label.
    observed: float  # The share of them with the same grade.
    by_chance: float
    kappa: float | None  # Cohen's. None if both give one grade throughout.


def agreement(first: Labels, second: Labels) -> Agreement:
    """kappa = (observed - by chance) / (1 - by chance)"""
    if are_judgements(first) != are_judgements(second):
        raise InputError(
            "one set of labels has grades from 1 to 5 and the other 0 and 1, so they cannot agree"
        )
    pairs = [
        (grade, second[photo_id][tag])
        for photo_id, grades in first.items()
        for tag, grade in grades.items()
        if tag in second.get(photo_id, {})
    ]
    if not pairs:
        raise InputError("the two sets of labels have no tag of any photo in common")
    firsts, seconds = map(Counter, zip(*pairs, strict=True))
    observed = sum(one == other for one, other in pairs) / len(pairs)
    by_chance = sum(firsts[grade] * seconds[grade] for grade in firsts) / len(pairs) ** 2
    kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
    return Agreement(len(pairs), observed, by_chance, kappa)

"""A cache for functions that are quick only when they work on many texts at once."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Value = TypeVar("Value")

_REMEMBERED, _AT_ONCE = 300_000, 10_000


class Memo(Generic[Value]):
    """Threads may share it: at worst, two compute the same value."""

    def __init__(self, compute: Callable[[list[str]], list[Value]]) -> None:
        self._compute = compute
        self._values: dict[str, Value] = {}

    def __call__(self, texts: Sequence[str]) -> list[Value]:
        values = self._values
        try:
            return list(map(values.__getitem__, texts))
        except KeyError:
            if len(values) > max(_REMEMBERED, 2 * len(texts)):
                values = self._values = {}
        lacking = [text for text in dict.fromkeys(texts) if text not in values]
        for start in range(0, len(lacking), _AT_ONCE):
            some = lacking[start : start + _AT_ONCE]
            values.update(zip(some, self._compute(some), strict=True))
        return list(map(values.__getitem__, texts))

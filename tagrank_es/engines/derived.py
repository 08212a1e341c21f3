"""Results that are worked out once from data that never changes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Derivable:
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)
    _lock: RLock = field(default_factory=RLock, init=False, repr=False)

    def derive(self, compute: Callable[..., Result], *arguments: Hashable) -> Result:
        """`compute(self, *arguments)`, worked out once for this object."""
        key = (compute, *arguments)
        if key not in self._derived:
            with self._lock:
                if key not in self._derived:
                    self._derived[key] = compute(self, *arguments)
        return self._derived[key]

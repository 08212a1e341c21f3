"""Short names for array types, and what NumPy leaves to its users."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: Any) -> Function:
    """Compile with Numba, cached on disk. It runs without the GIL, so threads use every core."""
    import numba

    return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)


def without_allocation(function: Function) -> Function:
    """Compile a hot loop that makes no arrays, and so needs no reference counts for threads to fight over."""
    return compiled(function, _nrt=False)


def places_in(ordered: Ints, wanted: Ints) -> Ints:
    """Where each wanted number is in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    places = np.minimum(ordered.searchsorted(wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def logistic(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)  # This form never overflows.

"""Short names for array types, and the decorator of compiled loops."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile with Numba, cached on disk. It runs without the GIL, so threads use every core."""
    import numba

    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)

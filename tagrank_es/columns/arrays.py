"""Short names for array types, and what NumPy leaves to its users."""

import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (tagrank_es[\w.]*) import \(?\s*(\w+)", re.MULTILINE)
_COMPILES = re.compile(rb"^@(compiled|without_allocation|intrinsic|partial\(compiled)", re.MULTILINE)


def compiled(function: Function, **options: Any) -> Function:
    """Compile with Numba, cached on disk. It runs without the GIL, so threads use every core."""
    import numba

    # Numba names the cache after the function, and watches only the function's own file.
    function.__qualname__ += f"_{_digest_with_imports(Path(function.__code__.co_filename))}"
    options = {"nogil": True, "error_model": "numpy"} | options
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable, so every run compiles.
        return numba.njit(**options)(function)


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


@cache
def _digest_with_imports(file: Path) -> str:
    """Changes with any module of compiled code that this one imports, directly or through others."""
    digests, source = [], file.read_bytes()
    for package, names in _IMPORT.findall(source.decode()):
        folder = _ROOT.joinpath(*package.split("."))
        for other in (folder.with_suffix(".py"), folder / f"{names}.py"):
            if other.is_file() and other != Path(__file__) and _COMPILES.search(other.read_bytes()):
                digests.append(_digest_with_imports(other))
    return sha256(source + "".join(digests).encode()).hexdigest()[:8]

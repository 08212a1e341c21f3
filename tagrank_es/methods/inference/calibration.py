"""The coefficients of inference that all collections share. scripts/fit_inference.py fits them."""

from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct


class Calibration(Struct, frozen=True):
    """How each kind of evidence becomes a probability.

    Attributes:
        curves: For "concepts" and for "vectors", the weights of `Appearance.curve_terms`: first in the
            slope, and then in the intercept, of the log-odds that an owner types a tag.
        associations: What the other "tags", the "place" and the "caption" each count for.
        typing_rates: Of the photos that show a "subject", or are of a "place", the share tagged so.
        checks: For the "look" and the "pixels", the weights of the terms in `checking.checks`, in the
            log-odds that a suggestion is right.
        surest_concept: The probability that the concept which a tagger is surest of is right.
    """

    curves: dict[str, tuple[list[float], list[float]]]
    associations: dict[str, float]
    typing_rates: dict[str, float]
    checks: dict[str, list[float]]
    surest_concept: float


@cache
def shipped_calibration() -> Calibration:
    """The coefficients in the package's data."""
    return msgspec.json.decode((files("tagrank_es.data") / "inference.json").read_bytes(), type=Calibration)

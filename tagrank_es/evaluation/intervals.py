"""Means with 95% confidence intervals, by the paired bootstrap."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from tagrank_es.columns.arrays import Floats

RESAMPLES = 2_000

Interval = tuple[float, float] | None  # None where there is just one value to resample.


class Estimate(Struct):
    mean: float
    interval: Interval
    difference: float  # From the best method's mean.
    difference_interval: Interval

    @property
    def is_behind(self) -> bool:
        """Whether chance is an unlikely cause of the difference."""
        return self.difference_interval is not None and self.difference_interval[1] < 0


class Comparison(Struct):
    count: int  # Of the photos, tags, owners or queries that each mean is over.
    methods: dict[str, Estimate]  # Best first.

    def rows(self, measure: str, heading: str = "Method") -> list[list[str]]:
        """As a table, with the header first."""
        rows = [[heading, measure, "95% interval", "Against best", "95% interval", "Verdict"]]
        for place, (name, found) in enumerate(self.methods.items()):
            verdict = "behind" if found.is_behind else "too close"
            against = [f"{found.difference:+.3f}", _span(found.difference_interval, "+"), verdict]
            rows.append(
                [name, f"{found.mean:.3f}", _span(found.interval), *(against if place else ["", "", "best"])]
            )
        return rows


def compare(values: Mapping[str, Floats]) -> Comparison:
    """Each method's values are for the same things in the same order. Higher is better."""
    names = sorted(values, key=lambda name: -values[name].mean())
    table, random = np.array([values[name] for name in names]), np.random.default_rng(0)
    means, count = table.mean(axis=1), table.shape[1]
    # All methods get the same draw, so what makes a photo hard for all of them cancels in the differences.
    resampled = np.array(
        [table[:, random.integers(count, size=count)].mean(axis=1) for _ in range(RESAMPLES)]
    )

    def interval(draws: Floats) -> Interval:
        return tuple(np.quantile(draws, [0.025, 0.975]).tolist()) if count > 1 else None

    estimates = [
        Estimate(float(mean), interval(draws), float(mean - means[0]), interval(draws - resampled[:, 0]))
        for mean, draws in zip(means, resampled.T, strict=True)
    ]
    return Comparison(count, dict(zip(names, estimates, strict=True)))


def _span(interval: Interval, sign: str = "") -> str:
    return "-" if interval is None else " to ".join(f"{end:{sign}.3f}" for end in interval)

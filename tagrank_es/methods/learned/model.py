"""The fitted model. Its stages build up the log odds that a tag is relevant, one after another.

The shipped model has one stage, and `train` adds another.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.methods.learned.features.table import PRIOR_ROWS, ROWS, Features
from tagrank_es.methods.learned.forest import Forest
from tagrank_es.methods.learned.word_prior import WordPrior


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Where it applies, log odds become slope * (log odds + linear terms + trees) + intercept."""

    views: tuple[View, ...]
    needs_setting: bool  # Whether it covers just the photos that have a location or a caption.
    features: list[str]
    weights: Floats  # One for each feature.
    forest: Forest
    slope: float = 1.0
    intercept: float = 0.0

    def covers(self, features: Features) -> Flags:
        covered = self._has_view[features.views]
        return covered & features.has_setting if self.needs_setting else covered

    def table(self, features: Features, priors: Floats, chosen: Flags) -> Floats:
        """At [feature, chosen entry]."""
        table = features.values.take(self.rows, axis=0)
        table[self._priors[0]] = priors[self._priors[1]]
        return table if chosen.all() else table.compress(chosen, axis=1)

    def applied(self, log_odds: Floats, table: Floats) -> Floats:
        return self.slope * (log_odds + self.forest.predict(table, self.weights)) + self.intercept

    @cached_property
    def rows(self) -> Ints:
        return np.array([ROWS[name] for name in self.features], np.int64)

    @cached_property
    def _has_view(self) -> Flags:
        return np.array([view in self.views for view in View])

    @cached_property
    def _priors(self) -> tuple[Ints, Ints]:
        """Which of its features are word priors, and which priors those are."""
        places = np.flatnonzero((self.rows >= PRIOR_ROWS.start) & (self.rows < PRIOR_ROWS.stop))
        return places, self.rows[places] - PRIOR_ROWS.start


class Stage(NamedTuple):
    prior: WordPrior
    ensembles: list[Ensemble]
    as_typed: bool = False  # Whether the prior reads tags as typed, and not in English.

    def priors(self, features: Features) -> Floats:
        texts = features.tags if self.as_typed else features.texts
        return self.prior.of(texts.names).take(texts.ids, axis=1)


class Model(NamedTuple):
    stages: list[Stage]

    def log_odds(self, features: Features) -> Floats:
        log_odds = np.zeros(len(features.views))
        for ensemble, chosen, table in self._steps(features):
            log_odds[chosen] = ensemble.applied(log_odds[chosen], table)
        return log_odds

    def contributions(self, features: Features) -> Floats:
        """At [feature, entry], how far each feature moved the log odds."""
        moves = np.zeros(features.values.shape)
        for ensemble, chosen, table in self._steps(features):
            own = ensemble.forest.contributions(table) + ensemble.weights[:, None] * table
            moves[np.ix_(ensemble.rows, chosen)] += own
            moves[:, chosen] *= ensemble.slope
        return moves

    def _steps(self, features: Features) -> Iterator[tuple[Ensemble, Flags, Floats]]:
        for stage in self.stages:
            priors = stage.priors(features)
            for ensemble in stage.ensembles:
                if (chosen := ensemble.covers(features)).any():
                    yield ensemble, chosen, ensemble.table(features, priors, chosen)

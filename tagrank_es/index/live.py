"""What an `Index` keeps between calls, and renews as the index changes."""

import time
from collections.abc import Callable, Mapping
from functools import cached_property
from threading import Lock
from typing import Any, Generic, TypeVar

from tagrank_es.concepts.recipe import Recipe
from tagrank_es.corrections import Corrections
from tagrank_es.elastic.engine import corpus as engine
from tagrank_es.elastic.state.definition import Definition, read_definition
from tagrank_es.elastic.state.store import State
from tagrank_es.index.corrections import corrections_version, read_corrections
from tagrank_es.index.ranking import Basis
from tagrank_es.index.staleness import settings_of
from tagrank_es.methods.encoding import Feedback
from tagrank_es.methods.method import Method
from tagrank_es.ranker import Ranker

Value = TypeVar("Value")


class _Renewed(Generic[Value]):
    """A value that is read again once it is a moment old. Other threads meanwhile go on with the old one."""

    def __init__(self, read: Callable[[], Value]) -> None:
        self._read, self._lock = read, Lock()
        self._fresh_until: float | None = None
        self._value: Value

    def get(self) -> Value:
        until = self._fresh_until
        if (until is None or time.monotonic() >= until) and self._lock.acquire(blocking=until is None):
            try:
                self._value = self._read()
                self._fresh_until = time.monotonic() + engine.FRESH_SECONDS
            finally:
                self._lock.release()
        return self._value

    def expire(self) -> None:
        with self._lock:
            self._fresh_until = None


class Live:
    """The definition, statistics and corrections of one index."""

    def __init__(self, state: State, recipe: Recipe) -> None:
        self._state, self._recipe = state, recipe
        self.definition = _Renewed(lambda: read_definition(state.cluster, state.photos))
        self.corrections = _Renewed(self._newest_corrections)
        self._corrections: tuple[object, Corrections] = None, Corrections()

    @cached_property
    def corpus(self) -> engine.ElasticCorpus:
        return engine.ElasticCorpus(self._state.cluster, self._state.photos, self._recipe)

    def published(self, definition: Definition) -> Basis:
        snapshot, statistics = self.corpus.current()
        return Basis(statistics, snapshot.counts.fingerprint(definition.muted))

    def expire(self) -> None:
        """Call after a write, so that the next read sees it."""
        self.definition.expire()
        self.corrections.expire()
        if "corpus" in vars(self):
            self.corpus.expire()

    def _newest_corrections(self) -> Corrections:
        definition = self.definition.get()
        if (version := corrections_version(self._state, definition)) != self._corrections[0]:
            self._corrections = version, read_corrections(self._state, definition)
        return self._corrections[1]


class LiveRanker(Ranker):
    """A ranker over an index that follows the index's settings and corrections as they change."""

    def __init__(
        self, live: Live, changes: Mapping[str, Any], threads: int | None, feedback: Feedback | None = None
    ) -> None:
        self._live, self._changes, self._options = live, changes, (threads, feedback)
        self._latest: tuple[Definition, Corrections, Ranker] | None = None
        self._now()

    def __getattr__(self, name: str) -> Any:
        """The attributes that a ranker's methods use are those of the present one."""
        return getattr(self._now(), name)

    def changed(self, **options: Any) -> Ranker:
        return self._now().changed(**options)

    def _now(self) -> Ranker:
        definition, corrections, latest = (
            self._live.definition.get(),
            self._live.corrections.get(),
            self._latest,
        )
        same_settings = latest is not None and (latest[0] is definition or latest[0] == definition)
        if latest is None or not same_settings or latest[1] is not corrections:
            settings = settings_of(definition, self._changes)
            loaded: Method | None = None
            if latest and latest[0].ranking == definition.ranking and latest[2].settings == settings:
                loaded = latest[2].method
            threads, feedback = self._options
            ranker = Ranker(
                self._live.corpus,
                loaded or settings,
                threads=threads,
                corrections=corrections,
                feedback=feedback,
            )
            latest = self._latest = definition, corrections, ranker
        return latest[2]

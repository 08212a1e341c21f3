"""The loop of `sync --watch`."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from threading import Event

from tagrank_es.errors import TagrankError
from tagrank_es.index.sync.background import Background
from tagrank_es.index.sync.monitor import Health, answering
from tagrank_es.index.sync.options import Synced, WatchOptions
from tagrank_es.index.sync.session import Session, Stopped

_PAUSE_AFTER_FAILURE = 2.0  # Seconds.


class Watcher:
    def __init__(self, session: Session, options: WatchOptions, stop: Event) -> None:
        self._session, self._options, self._stop = session, options, stop
        self._health, self._say, self._last_error = Health(options.max_lag), session.feedback.on_notice, ""
        self._background = Background(
            session.index, session.state, session.options.pace, options.refresh_rate, self._report
        )

    def run(self, on_pass: Callable[[Synced], None]) -> Synced:
        options = self._options
        with suppress(Stopped), ExitStack() as stack:
            if options.port is not None:
                url = stack.enter_context(answering(self._health, options.host, options.port))
                self._say(f"health and metrics are at {url}")
            stack.enter_context(self._session)
            stack.enter_context(self._background)
            while not self._stop.is_set():
                began = time.monotonic()
                if counts := self._pass(began):
                    on_pass(counts)
                self._stop.wait(
                    began + options.interval - time.monotonic() if counts else _PAUSE_AFTER_FAILURE
                )
        return self._health.totals

    def _pass(self, began: float) -> Synced | None:
        """The first one has a backlog of any size, and so is not made in haste."""
        session, health = self._session, self._health
        try:
            job = session.hasty_pass(self._background.exchange) if health.passes else session.whole_pass()
        except TagrankError as error:
            health.is_failing = True
            self._report(error)
            return None
        if health.is_failing:
            self._say("sync is working again")
            self._last_error = ""
        health.passed(began, job.counts, len(self._background.waiting))
        return job.counts

    def _report(self, error: TagrankError) -> None:
        self._health.failures += 1
        if str(error) != self._last_error:
            self._last_error = str(error)
            self._say(f"error: {error}; sync keeps trying")

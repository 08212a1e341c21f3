"""The slow work of `sync --watch`, in a thread of its own, so that changes need not wait for it."""

import time
from collections import deque
from collections.abc import Callable
from copy import deepcopy
from threading import Event, Thread

from tagrank_es.elastic.state.store import State
from tagrank_es.errors import TagrankError
from tagrank_es.index.options import Pace
from tagrank_es.index.sync.drift import most_affected
from tagrank_es.index.sync.ledger import Progress
from tagrank_es.index.sync.steady import SteadyIndex
from tagrank_es.index.sync.upkeep import review

REVIEW_SECONDS = 60.0  # From the end of one review to the start of the next.
_STEP_SECONDS = 2.0


class Background:
    """It changes only the photos' index. The passes see those changes there, and write them back."""

    def __init__(
        self,
        index: SteadyIndex,
        state: State,
        pace: Pace,
        rate: float,
        on_error: Callable[[TagrankError], None],
    ) -> None:
        self._index, self._state, self._pace, self._rate, self._on_error = index, state, pace, rate, on_error
        self._progress: Progress | None = None  # As of the last pass. The first one needs no help.
        self._reviewed = deque[int]()  # The withdrawals that each finished review has covered.
        self._refreshed = self._reported = self._reviewed_once = 0
        self._next_review, self._ended = time.monotonic() + REVIEW_SECONDS, Event()
        self.waiting = deque[str]()
        self._thread = Thread(target=self._work, daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        """It does not wait for a review, which may be cut off at any point."""
        self._ended.set()
        self._thread.join(_STEP_SECONDS)

    def exchange(self, progress: Progress) -> int:
        """A pass calls this once its changes are in. Returns the rankings refreshed since the last call."""
        if not self._thread.is_alive() and not self._ended.is_set():
            raise RuntimeError("the background thread of sync has died")
        while self._reviewed:
            progress.reviewed = min(self._reviewed.popleft(), progress.withdrawals)
        self._progress = deepcopy(progress)
        new, self._reported = (refreshed := self._refreshed) - self._reported, refreshed
        return new

    def _work(self) -> None:
        began = time.monotonic()
        while not self._ended.wait(max(began + _STEP_SECONDS - time.monotonic(), 0)):
            began = time.monotonic()
            if self._progress is None:
                continue
            try:
                if began >= self._next_review:
                    self._review(self._progress)
                else:
                    self._index.renew()
                    self._refresh_some()
            except TagrankError as error:
                self._on_error(error)

    def _review(self, progress: Progress) -> None:
        try:
            self._refreshed += review(self._state, self._pace, progress.withdrawals > progress.reviewed)
            # Passes have meanwhile ranked with the older statistics, so a withdrawal takes two reviews.
            self._reviewed.append(min(self._reviewed_once, progress.withdrawals))
            self._reviewed_once = progress.withdrawals
            self._index.renew()
            if most := int(2 * self._rate * REVIEW_SECONDS):
                frequencies = self._index.statistics().frequencies
                self.waiting = deque(most_affected(self._state, frequencies, progress, most))
        finally:
            self._next_review = time.monotonic() + REVIEW_SECONDS

    def _refresh_some(self) -> None:
        size = min(max(round(self._rate * _STEP_SECONDS), 1), len(self.waiting))
        if ids := [self.waiting.popleft() for _ in range(size)]:
            self._refreshed += self._index.rerank_photos(ids, self._pace)

"""A source that is being followed. Only one process does that at a time."""

import secrets
from collections.abc import Callable
from threading import Event
from typing import Self

from tagrank_es.elastic.errors import UnsuitableIndexError
from tagrank_es.elastic.state.lease import Lease
from tagrank_es.index.index import Index
from tagrank_es.index.options import IngestOptions
from tagrank_es.index.staleness import SettingsLike
from tagrank_es.index.sync.drift import note_generation
from tagrank_es.index.sync.follower import Follower
from tagrank_es.index.sync.job import Job
from tagrank_es.index.sync.ledger import Progress
from tagrank_es.index.sync.options import Synced, SyncOptions
from tagrank_es.index.sync.passes import Pass
from tagrank_es.index.sync.steady import SteadyIndex
from tagrank_es.index.sync.upkeep import review
from tagrank_es.index.target_link import SYNC_LEASE
from tagrank_es.methods.encoding import Feedback

_ONE_AT_A_TIME = "another sync is at work on this index, and one is enough"

OnProgress = Callable[[Synced], None]  # Takes what a pass has done so far.


class Stopped(BaseException):
    """The caller has asked for a stop. No handler of errors may swallow it."""


class Session:
    """A context manager. Making one checks the source and the target, and writes nothing."""

    def __init__(
        self,
        index: Index,
        named: str | None,
        options: SyncOptions,
        settings: SettingsLike,
        feedback: Feedback,
        stop: Event,
    ) -> None:
        self.index, self.options, self.feedback = SteadyIndex(index), options, feedback
        self._settings, self._stop, self._prune = settings, stop, options.prune
        self._follower = Follower(index, named, options, feedback.on_notice)
        self.state = self._follower.state
        self._lease = Lease(self.state, SYNC_LEASE, secrets.token_hex(8), _ONE_AT_A_TIME)

    def __enter__(self) -> Self:
        options = self.options
        if self._follower.is_new:
            ingesting = IngestOptions(rank=True, added_tags=options.added_tags, pace=options.pace)
            self.index.ingest([], ingesting, settings=self._settings)
        self._lease.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._lease.__exit__()

    def wait_for_clusters(self) -> None:
        """Raises if they stay away for all of the job's patience."""
        self._follower.look()

    def whole_pass(self, on_progress: OnProgress = lambda done: None) -> Job:
        return self._pass(False, self._review, on_progress)

    def hasty_pass(self, exchange: Callable[[Progress], int]) -> Job:
        """In place of a review it calls `exchange`, which says how many rankings were refreshed elsewhere."""
        return self._pass(True, exchange, lambda done: None)

    def _pass(self, hasty: bool, upkeep: Callable[[Progress], int], on_progress: OnProgress) -> Job:
        def checkpoint(done: Synced) -> None:
            if self._stop.is_set():
                raise Stopped
            self._lease.check()
            on_progress(done)

        steps = Pass(self.index, self._follower, self.options.pace, self.feedback, checkpoint, hasty)
        steps.take_in(self._prune)
        self._prune = False
        steps.job.counts.refreshed = upkeep(steps.job.progress)
        note_generation(self.state, steps.job.progress)
        steps.write_back()
        return steps.job

    def _review(self, progress: Progress) -> int:
        options, withdrawn = self.options, progress.withdrawals > progress.reviewed
        try:
            ranked = review(self.state, options.pace, withdrawn, self._settings, options.added_tags)
        except UnsuitableIndexError as error:  # As when a rerank with new settings is under way.
            if self._settings or options.added_tags is not None:
                raise
            self.feedback.on_notice(f"old rankings were not looked over: {error}")
            return 0
        progress.reviewed = progress.withdrawals
        return ranked

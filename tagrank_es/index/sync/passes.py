"""One pass over a source's changes: take them in, remove what is gone, and write the fields back."""

from collections.abc import Callable

from tagrank_es.elastic.state.definition import read_definition
from tagrank_es.index.options import Pace
from tagrank_es.index.staleness import settings_of
from tagrank_es.index.sync.changes import Changes
from tagrank_es.index.sync.follower import Follower
from tagrank_es.index.sync.job import Job
from tagrank_es.index.sync.ledger import Ledger
from tagrank_es.index.sync.options import Synced
from tagrank_es.index.sync.removal import Removal
from tagrank_es.index.sync.steady import SteadyIndex
from tagrank_es.index.sync.write_back import ToOtherIndex, ToSource
from tagrank_es.index.target_fields import PhotoFields
from tagrank_es.methods.encoding import Feedback

_LARGE_CHANGE = 10_000  # Writes. In haste, fewer than these are ranked with the statistics as they are.
_PAGES_IN_HASTE = 2  # Of rankings that other jobs have changed, so that a rerank does not hold up new photos.


class Pass:
    """Call `take_in` and then `write_back`. In haste, it leaves all slow work to the background."""

    def __init__(
        self,
        index: SteadyIndex,
        follower: Follower,
        pace: Pace,
        feedback: Feedback,
        checkpoint: Callable[[Synced], None],
        hasty: bool,
    ) -> None:
        state, self._index, self._follower, self._hasty = follower.state, index, follower, hasty
        self._feeds = feeds = follower.look()
        writer, ledger = follower.prepare(feeds), Ledger(state.cluster, state.photos)
        self._definition = read_definition(state.cluster, state.photos)
        follower.remember(self._definition)
        self.job = job = Job(index, state, feeds.source, ledger, ledger.open(), pace, feedback, checkpoint)
        fields = PhotoFields(state, index.statistics, settings_of(self._definition))
        self._write_back = (ToOtherIndex if feeds.target else ToSource)(job, writer, fields)
        if job.progress.cursors.keys() != (keys := {key for feed in feeds if feed for key in feed.keys}):
            job.progress.cursors = {key: job.progress.cursors.get(key, -1) for key in sorted(keys)}
            job.progress.finished = False
            job.save()
        self._moved = job.moved(feeds.source)
        self._has_work, self._is_waiting = bool(self._moved) or not job.progress.finished, False

    def take_in(self, prune: bool) -> None:
        job, follower, moved = self.job, self._follower, self._moved
        if not (self._has_work or prune):
            return
        if any(job.cursor(shard) < 0 for shard in moved):
            follower.check_fields(job.source.layout)
        backlog = sum(shard.latest - job.cursor(shard) for shard in moved)
        changes = Changes(job, follower.records, recount=not self._hasty or backlog > _LARGE_CHANGE)
        changes.take(changes.unseen(moved))
        self._is_waiting = not Removal(job, changes, self._write_back.on_removed).run(moved, prune)
        self._has_work = True
        follower.remember(self._definition)

    def write_back(self) -> None:
        job, write_back, feeds = self.job, self._write_back, self._feeds
        photos = feeds.photos if self._hasty and not self._has_work else self._follower.look_at_photos()
        changed = [*(job.moved(feeds.target) if feeds.target else ()), *job.moved(photos)]
        # Rankings that were made with newer statistics wait for those, from which their text is made.
        most_pages = 0 if changed and self._index.is_outdated() else _PAGES_IN_HASTE
        write_back.follow(changed, most_pages if self._hasty else None)
        if self._has_work:
            write_back.finish_pending()
        for shard in self._moved:
            job.advance(shard, shard.latest)
        write_back.publish(self._follower.look)
        job.progress.finished = not (self._is_waiting or write_back.is_behind)
        job.save()

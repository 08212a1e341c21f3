"""What the steps of one pass share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tagrank_es.elastic.state.store import State
from tagrank_es.index.index import Index
from tagrank_es.index.options import Pace
from tagrank_es.index.sync.ledger import Ledger, Progress
from tagrank_es.index.sync.options import Synced
from tagrank_es.index.sync.shards import Feed, Shard
from tagrank_es.methods.encoding import Feedback
from tagrank_es.readers.entries import rejection_at


@dataclass(frozen=True)
class Job:
    index: Index
    state: State  # The index's, with the job's patience.
    source: Feed
    ledger: Ledger
    progress: Progress
    pace: Pace
    feedback: Feedback
    checkpoint: Callable[[Synced], None]
    counts: Synced = field(default_factory=Synced)

    def check(self) -> None:
        """Call this before a page's writes. It reports the counts, and raises if the job must not go on."""
        self.checkpoint(self.counts)

    def cursor(self, shard: Shard) -> int:
        return self.progress.cursors.get(shard.key, -1)

    def moved(self, feed: Feed) -> list[Shard]:
        """The shards that have been written to since their cursors, refreshed so that they can be read."""
        shards = [shard for shard in feed.shards if shard.latest > self.cursor(shard)]
        for shard in {shard.index: shard for shard in shards}.values():
            shard.cluster.refresh(shard.index)
        return shards

    def advance(self, shard: Shard, seq_no: int) -> None:
        self.progress.cursors[shard.key] = max(self.cursor(shard), min(seq_no, shard.settled))

    def save(self) -> None:
        self.check()
        self.ledger.save(self.progress)

    def reject(self, document_id: str, cause: str) -> None:
        self.counts.rejected += 1
        self.feedback.on_reject(rejection_at(self.source.name, document_id, cause))

"""Removes the photos that the source no longer gives. Their corrections are kept, in case they come back."""

from collections.abc import Callable, Iterable
from itertools import chain

from tagrank_es.elastic.bulk import action
from tagrank_es.elastic.schema.filters import EVERYTHING
from tagrank_es.elastic.state.definition import read_definition
from tagrank_es.index.removal import delete
from tagrank_es.index.scan import scan, writer
from tagrank_es.index.sync.changes import Changes
from tagrank_es.index.sync.deletions import deleted_from
from tagrank_es.index.sync.job import Job
from tagrank_es.index.sync.ledger import Entry
from tagrank_es.index.sync.shards import Shard


class Removal:
    """For one pass, once its changes are in. `on_removed` takes the ids of photos that have been removed."""

    def __init__(self, job: Job, changes: Changes, on_removed: Callable[[list[str]], None]) -> None:
        self._job, self._changes, self._on_removed = job, changes, on_removed
        self._shards = {shard.key: shard for shard in job.source.shards}

    def run(self, moved: Iterable[Shard], prune: bool) -> bool:
        """False if it has to wait, since a source that was never written to is about to be filled."""
        job = self._job
        if all(shard.latest < 0 for shard in job.source.shards):
            return False
        deleted = (entries for shard in moved for entries in deleted_from(shard, job.ledger))
        for entries in chain(deleted, job.ledger.outside(self._shards)):
            self._forget(entries)
        if prune or not job.progress.swept:
            self._sweep(prune)
            job.progress.swept = True
        return True

    def _forget(self, gone: list[Entry]) -> None:
        """A photo stays if another document gives it, as when its document has moved to another shard."""
        job, keys = self._job, {entry.key for entry in gone}
        digests = {entry.photo: entry.digest for entry in gone if entry.photo is not None}
        others = [entry for entry in job.ledger.of_photos(digests, self._shards) if entry.key not in keys]
        self._delete(list(digests.keys() - {entry.photo for entry in others}))
        differing: dict[str, list[str]] = {}
        for entry in others:
            if entry.digest != digests[str(entry.photo)] and not entry.pending:  # That was just read.
                differing.setdefault(entry.shard, []).append(entry.id)
        self._changes.take((self._shards[key], ids) for key, ids in differing.items())
        job.ledger.remove(gone)

    def _sweep(self, prune: bool) -> None:
        """A new ledger does not know what went before it. So the photos that came by sync carry a mark."""
        job, bulk = self._job, writer(self._job.state, self._job.pace)
        if (
            job.counts.added == job.state.cluster.count(job.state.photos, EVERYTHING)
            and not job.counts.deleted
        ):
            return
        job.progress.withdrawals += 1  # A lost ledger may have had some that were not yet reviewed.
        for hits in scan(job.state, EVERYTHING, _source=["synced"]):
            marked = {hit["_id"]: "synced" in hit.get("_source", ()) for hit in hits}
            given = {str(entry.photo) for entry in job.ledger.of_photos(marked, self._shards)}
            strays = [photo_id for photo_id in marked if photo_id not in given]
            self._delete(unwanted := [photo_id for photo_id in strays if prune or marked[photo_id]])
            job.counts.unrelated += len(strays) - len(unwanted)
            bulk.write_all([action("update", i, b'{"doc":{"synced":true}}') for i in given if not marked[i]])

    def _delete(self, ids: list[str]) -> None:
        job = self._job
        if ids:
            job.progress.withdrawals += len(ids)
            job.progress.deleted += len(ids)
            job.save()
            definition = read_definition(job.state.cluster, job.state.photos)
            deleted = delete(job.state, definition, ids, None, recount=False, keep_corrections=True)
            job.counts.deleted += deleted.photos
            self._on_removed(ids)

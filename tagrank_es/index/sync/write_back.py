"""Puts the photos' fields on the team's documents: the source's own, or those of another index by id."""

from abc import ABC, abstractmethod
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.filters import all_of, among
from tagrank_es.index.sync.follower import Feeds
from tagrank_es.index.sync.job import Job
from tagrank_es.index.sync.ledger import Entry
from tagrank_es.index.sync.shards import Shard
from tagrank_es.index.target import copy_by_id
from tagrank_es.index.target_fields import PhotoFields
from tagrank_es.index.target_writer import TargetWriter, Update


class WriteBack(ABC):
    """For one pass."""

    def __init__(self, job: Job, writer: TargetWriter, fields: PhotoFields) -> None:
        self._job, self._writer, self._fields = job, writer, fields
        self.is_behind = False  # Whether it has left some work to the next pass.

    def follow(self, shards: list[Shard], most_pages: int | None) -> None:
        """Write for the ids that have changed in the photos' index or the target, whoever changed them."""
        for shard in shards:
            reached, pages = shard.latest, shard.changes(self._job.cursor(shard))
            for hits in islice(pages, most_pages):
                self._job.check()
                self.of_photos([hit["_id"] for hit in hits])
            if hits := next(pages, []):
                reached, self.is_behind = hits[0]["_seq_no"] - 1, True
            self._job.advance(shard, reached)

    def finish_pending(self) -> None:
        """Write for the documents that have changed, such as those whose fields the team's pipeline wiped."""
        for entries in self._job.ledger.pages(
            all_of({"term": {"pending": True}}, among("shard", self._job.source.keys))
        ):
            self._job.check()
            self._of_entries(entries)

    def publish(self, look: Callable[[], Feeds]) -> None:
        """Make what was written searchable."""
        if self._job.counts.written:
            self._writer.refresh()

    def on_removed(self, ids: list[str]) -> None:  # noqa: B027
        """The source's own documents need nothing: they are gone, or pending."""

    @abstractmethod
    def of_photos(self, ids: list[str]) -> None: ...

    @abstractmethod
    def _of_entries(self, entries: list[Entry]) -> None: ...


class ToOtherIndex(WriteBack):
    def of_photos(self, ids: list[str]) -> None:
        if ids and (written := copy_by_id(self._writer, self._fields.read(ids)).written):
            self._job.counts.written += written
            self._writer.refresh()  # An id can come from both indexes.

    on_removed = of_photos

    def _of_entries(self, entries: list[Entry]) -> None:
        """A change to the source wipes nothing here, so `follow` has done all unless it is behind."""
        if self.is_behind:
            self.of_photos([entry.photo for entry in entries if entry.photo is not None])
        for entry in entries:
            entry.pending = False
        self._job.ledger.put(entries)


class ToSource(WriteBack):
    """A write applies only to the version that was read, so the new version is known to be our own."""

    def __init__(self, job: Job, writer: TargetWriter, fields: PhotoFields) -> None:
        super().__init__(job, writer, fields)
        self._shards = {shard.key: shard for shard in job.source.shards}
        self._own = defaultdict[str, "array[int]"](lambda: array("q"))  # Our writes' numbers, by shard.

    def of_photos(self, ids: list[str]) -> None:
        self._of_entries(self._job.ledger.of_photos(ids, self._shards))

    def publish(self, look: Callable[[], Feeds]) -> None:
        """A cursor also moves past our own writes, as far as nobody else's lie between them."""
        super().publish(look)
        for shard in look().source.shards if self._own else ():
            cursor, own = self._job.cursor(shard), np.sort(self._own[shard.key])
            if unbroken := np.count_nonzero(own == np.arange(len(own)) + cursor + 1):
                self._job.advance(shard, cursor + int(unbroken))

    def _of_entries(self, entries: list[Entry]) -> None:
        photos = self._fields.read([e.photo for e in entries if e.photo is not None and not e.private])
        by_shard = defaultdict[str, list[Entry]](list)
        for entry in entries:
            by_shard[entry.shard].append(entry)
        done = [
            entry for key, some in by_shard.items() for entry in self._write(self._shards[key], some, photos)
        ]
        for entry in done:
            entry.pending = entry.overtaken = False
        self._job.ledger.put(done)

    def _write(self, shard: Shard, entries: list[Entry], photos: dict[str, Json]) -> Iterator[Entry]:
        """The entries to store as done."""
        found = self._writer.find(shard.index, [entry.id for entry in entries], preference=shard.preference)
        documents, updates = {hit["_id"]: hit for hit in found}, list[tuple[Entry, Update]]()
        for entry in entries:
            document = documents.get(entry.id)
            photo = {} if entry.photo is None or entry.private else photos[entry.photo]
            # A document that changes faster than we pass, as by a counter of views, is written regardless.
            if document is None or (document["_seq_no"] != entry.seq_no and not entry.overtaken):
                self.is_behind = True
            elif not self._writer.is_current(shard.index, document, photo):
                updates.append((entry, Update(document, photo, conditional=not entry.overtaken)))
            elif entry.pending:
                yield entry
        results = self._writer.write(shard.index, [update for _, update in updates])
        for (entry, update), result in zip(updates, results, strict=True):
            if result.overtaken:
                self.is_behind = True
                continue
            if result.cause:
                self._job.reject(entry.id, f"Elasticsearch refused its update: {result.cause}")
            elif update.conditional:
                entry.seq_no = result.seq_no
                self._own[shard.key].append(result.seq_no)
            self._job.counts.written += not result.cause
            yield entry

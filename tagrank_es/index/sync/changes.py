"""Brings the source's new and changed documents into the index.

An entry is marked as pending before its photo is written, and a cursor moves only once its pass is done. So a
run that is killed at any point leaves nothing that the next one overlooks.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.documents import digests_of
from tagrank_es.errors import RecordError
from tagrank_es.index.sync.job import Job
from tagrank_es.index.sync.ledger import RETIRED, Entry
from tagrank_es.index.sync.records import Records
from tagrank_es.index.sync.shards import Shard
from tagrank_es.photo import Photo
from tagrank_es.runtime.parallel import map_ahead

Page = tuple[Shard, list[str]]  # The ids of some of a shard's documents.


class Changes:
    """For one pass. With `recount`, a large change is ranked with the statistics that it will bring."""

    def __init__(self, job: Job, records: Records, recount: bool) -> None:
        self._job, self._records, self._recount = job, records, recount
        self._named_by_file: dict[str, str] = {}  # An image that cannot be read is reported by its file.

    def unseen(self, shards: Iterable[Shard]) -> Iterator[Page]:
        """The documents that were written since the cursors, but not by us."""
        for shard in shards:
            cursor = self._job.cursor(shard)
            for hits in shard.changes(cursor):
                ids = [hit["_id"] for hit in hits]
                # With no cursor the shard may have been left for another, so its entries prove nothing.
                entries = self._job.ledger.get(shard.key, ids) if cursor >= 0 else [None] * len(ids)
                pairs = zip(hits, entries, strict=True)
                yield (
                    shard,
                    [hit["_id"] for hit, e in pairs if not e or e.pending or e.seq_no != hit["_seq_no"]],
                )

    def take(self, pages: Iterable[Page]) -> None:
        """Read these documents, and write each one's photo with its ranking."""
        job, refusals = self._job, dict[str, str]()
        photos = (photo for page in map_ahead(self._fetch, pages, 1) for photo in self._noted(*page))
        if (first := next(photos, None)) is None:
            return
        done = job.index.add_many(
            chain([first], photos),
            on_reject=refusals.__setitem__,
            pace=job.pace,
            recount=self._recount,
            mark=True,
        )
        job.counts.added += done.added
        job.counts.updated += done.updated
        job.progress.withdrawals += done.updated
        self._refuse({self._named_by_file.get(name, name): cause for name, cause in refusals.items()})

    def _fetch(self, page: Page) -> tuple[Shard, list[Json]]:
        shard, ids = page
        return shard, shard.documents(ids, self._records.wanted)

    def _noted(self, shard: Shard, hits: list[Json]) -> list[Photo]:
        """The documents' photos, once the ledger has their entries."""
        job, entries, found = self._job, list[Entry](), self._records.read(hits)
        job.check()
        before, withdrawn = job.ledger.get(shard.key, [hit["_id"] for hit in hits]), False
        for hit, photo, old in zip(hits, found, before, strict=True):
            new = _entry(shard, hit, photo, old)
            if isinstance(photo, RecordError):
                job.reject(new.id, str(photo))
            if old and old.photo not in (None, new.photo):
                entries.append(_retired(old))
            withdrawn = withdrawn or bool(old and old.digest != new.digest)
            entries.append(new)
        if withdrawn:
            job.progress.withdrawals += 1
            job.save()
        job.ledger.put(entries)
        job.counts.read += len(hits)
        photos = [photo for photo in found if isinstance(photo, Photo)]
        self._named_by_file |= {photo.file: photo.id for photo in photos if photo.file}
        return photos

    def _refuse(self, causes: dict[str, str]) -> None:
        """The index may still hold an older record, which could be public where the new one is not."""
        job = self._job
        for entry in job.ledger.of_photos(causes, job.source.keys) if causes else ():
            job.reject(entry.id, causes[str(entry.photo)])
            job.ledger.put([_retired(entry), Entry(entry.shard, entry.id, entry.seq_no, None, pending=True)])


def _entry(shard: Shard, hit: Json, photo: Photo | RecordError, old: Entry | None) -> Entry:
    entry = Entry(shard.key, hit["_id"], hit["_seq_no"], None, pending=True)
    if isinstance(photo, Photo):
        entry.photo, entry.digest, entry.private = photo.id, int(digests_of([photo])[0]), photo.private
    entry.overtaken = bool(old and old.pending and old.digest == entry.digest and old.seq_no != entry.seq_no)
    return entry


def _retired(entry: Entry) -> Entry:
    return Entry(RETIRED, str(entry.photo), 0, entry.photo, entry.digest)

"""Removes photos: by id, by owner, or because the input no longer has them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import owner_hashes, stable_hashes
from tagrank_es.elastic.bulk import Bulk, action, version_of
from tagrank_es.elastic.client import Json, hits_of
from tagrank_es.elastic.paging import frozen_pages
from tagrank_es.elastic.schema.filters import EVERYTHING, owned_by, with_hashes
from tagrank_es.elastic.schema.rankings import labels_of
from tagrank_es.elastic.state.absent import AbsentPhoto, AbsentPhotos
from tagrank_es.elastic.state.definition import Definition
from tagrank_es.elastic.state.snapshot import is_due, publish, read_snapshot, withdraw
from tagrank_es.elastic.state.store import State
from tagrank_es.errors import SettingsError, TagrankError
from tagrank_es.index.options import IngestOptions, Pace
from tagrank_es.index.scan import scan, writer
from tagrank_es.records import parse_record
from tagrank_es.results import Deleted
from tagrank_es.runtime.parallel import chunks

_IDS_AT_ONCE = 5_000
_MOST_ATTEMPTS = 5
_KEPT_FIELDS = ["corrections", "owner_hash"]


class PruneRefusedError(TagrankError):
    """The photos were indexed, but none was removed."""


def delete(
    state: State,
    definition: Definition,
    ids: Iterable[str],
    owner: str | None,
    recount: bool,
    keep_corrections: bool,
    on_removal: Callable[[list[str]], object] = lambda ids: None,
) -> Deleted:
    """With `recount`, it ends with new statistics, so that nothing of the photos stays in those."""
    cluster, bulk, absent = state.cluster, writer(state, Pace()), AbsentPhotos(state, definition.token)
    owner_hash, wanted = None if owner is None else _owner_hash(owner), dict.fromkeys(map(str, ids))

    def remove(hits: list[Json]) -> int:
        if keep_corrections:
            _keep_corrections(absent, hits)
        on_removal([hit["_id"] for hit in hits])
        return bulk.write_all([action("delete", hit["_id"]) for hit in hits])

    deleted = Deleted(0, [])
    for some in chunks(wanted, _IDS_AT_ONCE):
        hits = cluster.get_hits(state.photos, some, _KEPT_FIELDS)
        deleted.unknown += [photo_id for photo_id, hit in zip(some, hits, strict=True) if not hit]
        deleted.photos += remove([hit for hit in hits if hit])
    cluster.refresh(state.photos)
    if owner_hash is not None:
        deleted.photos += sum(map(remove, scan(state, owned_by([owner_hash]), _source=_KEPT_FIELDS)))
    if not keep_corrections:
        absent.forget(wanted, owner_hash)
    if recount or owner is not None or is_due(state, definition, read_snapshot(state), drift=False):
        publish(state)
    else:
        withdraw(state, stable_hashes(wanted.keys() - deleted.unknown).tolist())
    return deleted


class Pruning:
    """Made as an ingest begins. It removes no photo that another job has written since."""

    def __init__(self, state: State, absent: AbsentPhotos, options: IngestOptions) -> None:
        self._state, self._absent, self._options = state, absent, options
        body = {"sort": ["_shard_doc", "hash", "ingested"], "stored_fields": "_none_", "size": 10_000}
        pages = frozen_pages(state.cluster, state.photos, body)
        rows = [np.array([hit["sort"][1:3] for hit in hits], np.int64) for hits in pages]
        self._at_start = np.concatenate([np.zeros((0, 2), np.int64), *rows])  # Hashes, and when each came.

    def run(self, seen: Sequence[int], rejected: int, unwritten: int) -> int:
        """Remove the photos whose hashes are not among the `seen`, and say how many they were."""
        if rejected:
            raise PruneRefusedError("nothing was pruned, since the photo of a rejected record would go too")
        if not len(seen):
            raise PruneRefusedError("nothing was pruned, since the input holds no photos")
        cluster, name, limit = self._state.cluster, self._state.photos, self._options.prune_limit
        cluster.refresh(name)
        gone = self._at_start[~np.isin(self._at_start[:, 0], np.asarray(seen, np.int64))]
        if len(gone) > limit * (photos := cluster.count(name, EVERYTHING) + unwritten):
            raise PruneRefusedError(
                f"nothing was pruned: the input lacks {len(gone):,} of the {photos:,} indexed photos, which "
                f"is over the limit of {limit:.0%}; if they should go, raise --prune-limit"
            )
        bulk = writer(self._state, self._options.pace)
        return sum(
            self._remove(bulk, gone[at : at + _IDS_AT_ONCE]) for at in range(0, len(gone), _IDS_AT_ONCE)
        )

    def _remove(self, bulk: Bulk, rows: Ints) -> int:
        """A rerank changes a photo's version too, so a deletion that it overtakes is tried again."""
        cluster, name, came, removed = self._state.cluster, self._state.photos, dict(rows.tolist()), 0
        body = {"query": with_hashes(came), "size": len(came), "sort": ["hash", "ingested"]}
        for _ in range(_MOST_ATTEMPTS):
            hits = hits_of(
                cluster.search(name, body | {"_source": _KEPT_FIELDS, "seq_no_primary_term": True})
            )
            untouched = [hit for hit in hits if came[hit["sort"][0]] == hit["sort"][1]]
            _keep_corrections(self._absent, untouched)
            done = bulk.write_all(
                [action("delete", hit["_id"], version=version_of(hit)) for hit in untouched]
            )
            removed += done
            if done == len(untouched):
                break
            cluster.refresh(name)
        return removed


def _keep_corrections(absent: AbsentPhotos, hits: list[Json]) -> None:
    corrected = {
        hit["_id"]: AbsentPhoto(labels_of(source), source["corrections"]["time"], source["owner_hash"])
        for hit in hits
        if "corrections" in (source := hit["_source"])
    }
    if corrected:
        absent.change(lambda _: corrected)


def _owner_hash(owner: str) -> int:
    spelled = parse_record({"id": "any", "owner": owner}).owner  # As a record's owner is read.
    if spelled is None:
        raise SettingsError("the owner's name is empty")
    return int(owner_hashes([spelled], np.zeros(1, np.int64))[0])

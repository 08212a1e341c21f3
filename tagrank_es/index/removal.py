"""Removes photos: by id, by owner, or because the input no longer has them."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from tagrank_es.columns.batch import owner_hashes
from tagrank_es.elastic.bulk import action, version_of
from tagrank_es.elastic.state.snapshot import publish
from tagrank_es.elastic.state.store import State
from tagrank_es.errors import SettingsError, TagrankError
from tagrank_es.index.options import IngestOptions, Pace
from tagrank_es.index.scan import scan, writer
from tagrank_es.records import parse_record
from tagrank_es.runtime.parallel import chunks

_IDS_AT_ONCE = 5_000


class PruneRefusedError(TagrankError):
    """The photos were indexed, but none was removed."""


class Deleted(Struct):
    photos: int
    unknown: list[str]  # The ids that no photo had.


def delete(state: State, ids: Iterable[str], owner: str | None) -> Deleted:
    """It ends with new statistics, so that nothing of the photos stays in those."""
    bulk, deleted = writer(state.cluster, state.photos, Pace()), Deleted(0, [])
    owned = None if owner is None else {"term": {"owner_hash": _owner_hash(owner)}}
    for some in chunks(dict.fromkeys(ids), _IDS_AT_ONCE):
        stored = state.cluster.get_many(state.photos, some, ["hash"])
        deleted.unknown += [photo_id for photo_id, found in zip(some, stored, strict=True) if found is None]
        deleted.photos += bulk.write_all(
            [action("delete", i) for i, found in zip(some, stored, strict=True) if found]
        )
    if owned:
        state.cluster.refresh(state.photos)
        for hits in scan(state.cluster, state.photos, owned, _source=False):
            deleted.photos += bulk.write_all([action("delete", hit["_id"]) for hit in hits])
    publish(state)
    return deleted


def prune(state: State, seen: Sequence[int], options: IngestOptions) -> int:
    """Remove the photos whose hashes are not among the `seen`."""
    cluster, name, kept = state.cluster, state.photos, np.asarray(seen, np.int64)
    if not len(kept):
        raise PruneRefusedError("nothing was pruned, since the input holds no photos")
    kept.sort()
    cluster.refresh(name)
    photos, deletions = 0, []
    for hits in scan(cluster, name, {"match_all": {}}, _source=False, size=_IDS_AT_ONCE):
        hashes = np.array([hit["sort"][0] for hit in hits])
        gone = np.flatnonzero(kept.take(kept.searchsorted(hashes), mode="clip") != hashes)
        deletions += [action("delete", hits[row]["_id"], version=version_of(hits[row])) for row in gone]
        photos += len(hits)
    if len(deletions) > options.prune_limit * photos:
        raise PruneRefusedError(
            f"nothing was pruned: the input lacks {len(deletions):,} of the {photos:,} indexed photos, which "
            f"is over the limit of {options.prune_limit:.0%}; if they should go, raise --prune-limit"
        )
    return writer(cluster, name, options.pace).write_all(deletions)


def _owner_hash(owner: str) -> int:
    spelled = parse_record({"id": "any", "owner": owner}).owner  # As a record's owner is read.
    if spelled is None:
        raise SettingsError("the owner's name is empty")
    return int(owner_hashes([spelled], np.zeros(1, np.int64))[0])

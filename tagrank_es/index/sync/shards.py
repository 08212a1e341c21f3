"""The changes to any index, shard by shard.

A shard numbers its writes, and each document carries the number of its last one as `_seq_no`. So the changed
documents are those above the number that was reached last time, and no timestamp is needed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

import msgspec

from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.errors import UnavailableError
from tagrank_es.elastic.schema.filters import EVERYTHING, all_of
from tagrank_es.index.target_check import Layout, read_layout

PAGE_SIZE = 1_000
_STATISTICS = ["routing.primary", "seq_no", "commit.user_data.history_uuid"]


@dataclass(frozen=True)
class Shard:
    """One shard, as it was when it was looked at. Refresh its index after that, and then read it."""

    cluster: Cluster
    index: str
    number: int
    scope: Json  # The filter of the alias by which it was named.
    key: str  # Sequence numbers can be compared only under one key.
    latest: int  # The number of its last write.
    # Its global checkpoint. Writes finish out of order, but up to this one all are on every copy, for good.
    settled: int

    @property
    def preference(self) -> str:
        return f"_shards:{self.number}"

    def search(self, query: Json, **body: object) -> Json:
        body = {"query": all_of(self.scope, query), "track_total_hits": False} | body
        return self.cluster.search(self.index, body, preference=self.preference)

    def changes(self, after: int) -> Iterator[list[Json]]:
        """Pages of the ids and sequence numbers of the documents written since, oldest first."""
        body = {"size": PAGE_SIZE, "sort": ["_seq_no"], "seq_no_primary_term": True, "_source": False}
        while after < self.latest and (hits := hits_of(self.search(between(after, self.latest), **body))):
            yield hits
            after = hits[-1]["_seq_no"] if len(hits) == PAGE_SIZE else self.latest

    def documents(self, ids: Sequence[str], source: Json | bool) -> list[Json]:
        """Those of these documents that exist, with this much of their `_source`."""
        body = {"size": len(ids), "seq_no_primary_term": True, "_source": source}
        return hits_of(self.search({"ids": {"values": ids}}, **body)) if ids else []


def between(after: int, last: int, field: str = "_seq_no") -> Json:
    return {"range": {field: {"gt": after, "lte": last}}}


class Feed(NamedTuple):
    """The indexes behind a name, and their shards."""

    name: str
    layout: Layout
    shards: list[Shard]

    @property
    def keys(self) -> list[str]:
        return [shard.key for shard in self.shards]


def look_at(cluster: Cluster, name: str, purpose: object) -> Feed:
    """The shards' keys cover the `purpose` for which they are read, so a new one starts afresh."""
    hasty, wanted = cluster.patient(0), ",".join(f"indices.*.shards.*.{part}" for part in _STATISTICS)

    def attempt() -> Feed:
        layout = read_layout(hasty, name)
        found = hasty.request("GET", [name, "_stats", "docs"], level="shards", filter_path=wanted)
        shards = []
        for index, described in layout.items():
            uuid = described["settings"]["index.uuid"]
            scope = described["aliases"].get(name, {}).get("filter", EVERYTHING)
            for number in range(int(described["settings"]["index.number_of_shards"])):
                primary = _primary(found, index, number)
                # A shard that is restored from a snapshot starts a new history, and uses numbers again.
                history = primary["commit"]["user_data"]["history_uuid"]
                key = _digest([uuid, number, history, scope, purpose])
                numbers = primary["seq_no"]["max_seq_no"], primary["seq_no"]["global_checkpoint"]
                shards.append(Shard(cluster, index, number, scope, key, *numbers))
        return Feed(name, layout, shards)

    return cluster.insist(attempt)


def _primary(statistics: Json, index: str, number: int) -> Json:
    for copy in statistics.get("indices", {}).get(index, {}).get("shards", {}).get(str(number), ()):
        if copy["routing"]["primary"] and "seq_no" in copy and "commit" in copy:
            return copy
    raise UnavailableError(f"shard {number} of {index!r} is not available")


def _digest(value: object) -> str:
    return sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:16]

"""Bulk writes that fit themselves to what the cluster will take."""

import re
import time
from collections import deque
from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

import msgspec

from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.errors import (
    BUSY_STATUSES,
    TIMED_OUT,
    ClusterError,
    UnavailableError,
    reason_of,
    refusal,
)

_MOST_BYTES = 4 << 20
_TOO_LARGE = 413
_PRESSURE_LIMIT = re.compile(r"max_\w+_bytes=(\d+)")

Version = tuple[int, int]  # A document's sequence number and primary term.


class Written(NamedTuple):
    status: int
    cause: str = ""
    seq_no: int = -1

    @property
    def overtaken(self) -> bool:
        """Whether the document was changed or deleted since it was read."""
        return self.status in (404, 409)


def action(
    verb: str, document_id: str, body: bytes = b"", version: Version | None = None, routing: str | None = None
) -> bytes:
    """The lines of one write. Given a version, it applies to that version alone."""
    condition = b',"if_seq_no":%d,"if_primary_term":%d' % version if version else b""
    condition += b"" if routing is None else b',"routing":%b' % msgspec.json.encode(routing)
    head = b'{"%b":{"_id":%b%b}}\n' % (verb.encode(), msgspec.json.encode(document_id), condition)
    return b"%b%b\n" % (head, body) if body else head


def version_of(hit: Json) -> Version:
    return hit["_seq_no"], hit["_primary_term"]


class Bulk:
    """Thread-safe. `rate` limits the actions a second, and `params` go with every request."""

    def __init__(self, cluster: Cluster, index: str, rate: float | None = None, **params: str) -> None:
        self._cluster, self._index, self._rate = cluster, index, rate
        self._params = params | {"filter_path": "items.*.status,items.*.error,items.*._seq_no"}
        self._most_bytes: float = _MOST_BYTES
        self._next_turn, self._lock = time.monotonic(), Lock()

    def write(self, actions: Sequence[bytes]) -> list[Written]:
        """What became of each action. Raises once the cluster has taken none for all of its patience."""
        results = [Written(0)] * len(actions)
        waiting, pauses = deque(range(len(actions))), self._cluster.pauses()
        while waiting:
            sent = self._next_request(waiting, actions)
            for number, result in zip(sent, self._attempt([actions[n] for n in sent]), strict=True):
                results[number] = result
            again = [number for number in sent if results[number].status in BUSY_STATUSES]
            waiting.extendleft(reversed(again))
            if len(again) < len(sent):
                pauses = self._cluster.pauses()
            if again and not next(pauses, False):
                raise UnavailableError(results[again[0]].cause)
        return results

    def write_all(self, actions: Sequence[bytes]) -> int:
        """How many were written and not overtaken. Any other failure is an error."""
        return sum(result.status < 300 for result in self.write_checked(actions))

    def write_checked(self, actions: Sequence[bytes]) -> list[Written]:
        """As `write`, but any failure other than being overtaken is an error."""
        results = self.write(actions)
        for result in results:
            if result.cause and not result.overtaken:
                raise ClusterError(f"Elasticsearch refused a write: {result.cause}", result.status)
        return results

    def _next_request(self, waiting: deque[int], actions: Sequence[bytes]) -> list[int]:
        sent = [waiting.popleft()]
        room, most = self._most_bytes - len(actions[sent[0]]), self._rate or len(actions)
        while waiting and len(sent) < most and (room := room - len(actions[waiting[0]])) >= 0:
            sent.append(waiting.popleft())
        if self._rate:
            with self._lock:
                turn = max(self._next_turn, time.monotonic())
                self._next_turn = turn + len(sent) / self._rate
            time.sleep(max(turn - time.monotonic(), 0))
        return sent

    def _attempt(self, actions: list[bytes]) -> list[Written]:
        body = b"".join(actions)
        try:
            answer = self._cluster.patient(0).request("POST", [self._index, "_bulk"], body, **self._params)
        except ClusterError as error:
            if not isinstance(error, UnavailableError) and error.status != _TOO_LARGE:
                raise
            if error.kind == TIMED_OUT:  # A slow server would time out on the same request for ever.
                self._most_bytes = min(self._most_bytes, len(body) / 4)
            results = [Written(error.status if error.status in (429, _TOO_LARGE) else 503, str(error))]
            results *= len(actions)
        else:
            results = [_result(*item.values()) for item in answer["items"]]
        refused = next((result for result in results if result.status in (429, _TOO_LARGE)), None)
        if refused is None:
            self._most_bytes = min(self._most_bytes * 1.02, _MOST_BYTES)
            return results
        # A request over the server's limit is refused however long one waits, so the next is smaller.
        self._most_bytes = min(self._most_bytes, len(body) / 2)
        limit = _PRESSURE_LIMIT.search(refused.cause)
        if len(actions) == 1 and (refused.status == _TOO_LARGE or (limit and len(body) > int(limit[1]))):
            return [Written(_TOO_LARGE, "it is larger than the cluster takes in one request")]
        return [result._replace(status=429) if result.status == _TOO_LARGE else result for result in results]


def _result(item: Json) -> Written:
    if "error" not in item:
        return Written(item["status"], "", item.get("_seq_no", -1))
    if item["status"] == 403 or item["error"]["type"] == "index_not_found_exception":
        raise refusal(item["status"], item)  # Every other action would fail in the same way.
    return Written(503 if item["status"] >= 500 else item["status"], reason_of(item["error"]))

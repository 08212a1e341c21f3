"""Requests to a cluster, the same for client and server 8 and 9, with errors of our own."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar
from urllib.parse import quote

import msgspec

from tagrank_es.elastic.connection import Connection
from tagrank_es.elastic.errors import TIMED_OUT, ClusterError, UnavailableError, reason_of, refusal

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

Result = TypeVar("Result")
Json = dict[str, Any]
ClusterLike: TypeAlias = "str | Connection | Elasticsearch | Cluster"

# Both servers take the media types of version 8. Client 9 would send its own, which server 8 refuses.
_JSON = "application/vnd.elasticsearch+json; compatible-with=8"
_LINES = "application/vnd.elasticsearch+x-ndjson; compatible-with=8"
_SEARCHES_AT_ONCE = 64
_ALWAYS_KEPT = ("error", "timed_out", "_shards.total", "_shards.successful", "_shards.failures")
_OPTIONAL_SETTINGS = (
    "index.number_of_shards",  # Elastic Serverless manages shards and replicas itself.
    "index.auto_expand_replicas",
    "index.refresh_interval",
    "index.hidden",
    "index.mapping.exclude_source_vectors",  # Version 8 does not know this one.
)


@dataclass(frozen=True)
class Cluster:
    """Thread-safe. With no patience, a cluster that is down or busy is an error at once."""

    client: "Elasticsearch"
    patience: float = 0  # Seconds for which to try again.

    @classmethod
    def of(cls, where: ClusterLike) -> "Cluster":
        if isinstance(where, Cluster):
            return where
        if isinstance(where, str):
            where = Connection(url=where)
        client = where.client() if isinstance(where, Connection) else where
        # The client would repeat a refused request at once. It still tries other nodes when one is gone.
        return cls(client.options(retry_on_status=(), ignore_status=()))

    def patient(self, seconds: float) -> "Cluster":
        return replace(self, patience=seconds)

    def request(
        self, method: str, path: Sequence[str], body: Json | bytes | None = None, **params: Any
    ) -> Any:
        """The decoded answer. `path` is given in parts, and a body of bytes is lines of JSON."""
        return self.insist(lambda: self._send(method, path, body, params))

    def search(self, index: str | None, body: Json, keep: Sequence[str] = (), **params: str) -> Json:
        """A whole answer or an error, never that of some shards. `keep` names the parts that are wanted."""
        path = [index, "_search"] if index else ["_search"]
        params |= {"filter_path": ",".join([*keep, *_ALWAYS_KEPT])} if keep else {}
        return self.insist(lambda: _whole(self._send("POST", path, body, params)))

    def search_many(self, index: str, bodies: Sequence[bytes], keep: Sequence[str]) -> list[Json]:
        """As `search`, for encoded bodies, many to a request. Equal bodies are searched once."""
        params = {"filter_path": ",".join(f"responses.{part}" for part in (*keep, "status", *_ALWAYS_KEPT))}

        def attempt(some: list[bytes]) -> list[Json]:
            lines = b"".join([b'{"request_cache":false}\n%b\n' % body for body in some])
            return list(map(_whole, self._send("POST", [index, "_msearch"], lines, params)["responses"]))

        distinct, answers = list(dict.fromkeys(bodies)), dict[bytes, Json]()
        for start in range(0, len(distinct), _SEARCHES_AT_ONCE):
            some = distinct[start : start + _SEARCHES_AT_ONCE]
            answers.update(zip(some, self.insist(partial(attempt, some)), strict=True))
        return [answers[body] for body in bodies]

    def count(self, index: str, query: Json) -> int:
        body = {"query": query, "size": 0, "track_total_hits": True}
        return self.search(index, body)["hits"]["total"]["value"]

    def get_many(self, index: str, ids: Sequence[str], fields: Sequence[str]) -> list[Json | None]:
        """These fields of each document as it is now, refreshed or not. None where there is no document."""
        return [hit and hit.get("_source", {}) for hit in self.get_hits(index, ids, fields)]

    def get_hits(self, index: str, ids: Sequence[str], fields: Sequence[str]) -> list[Json | None]:
        """As `get_many`, but each document comes as a search gives it, with its id and its version."""
        params = {"_source_includes": ",".join(fields), "filter_path": "-docs._index"}

        def attempt() -> list[Json | None]:
            documents = self._send("POST", [index, "_mget"], {"ids": ids}, params)["docs"]
            for document in documents:
                if "error" in document:
                    raise refusal(403 if "security" in document["error"]["type"] else 503, document)
            return [document if document["found"] else None for document in documents]

        return self.insist(attempt) if ids else []

    def create(self, index: str, body: Json) -> None:
        """Create an index, unless another process just has.

        Settings that the server refuses by name are left out, if the index works without them.
        """
        try:
            self.request("PUT", [index], body)
        except ClusterError as error:
            refused = {name for name in _OPTIONAL_SETTINGS if name in str(error)} & body["settings"].keys()
            if refused and ("not available" in str(error) or "unknown setting" in str(error)):
                kept = {name: value for name, value in body["settings"].items() if name not in refused}
                self.create(index, body | {"settings": kept})
            elif error.kind != "resource_already_exists_exception":
                raise

    def refresh(self, index: str) -> None:
        """Make everything written so far searchable."""

        def attempt() -> None:
            if self._send("POST", [index, "_refresh"], None, {})["_shards"]["failed"]:
                raise UnavailableError(f"some shards of {index!r} could not be refreshed")

        self.insist(attempt)

    def insist(self, attempt: Callable[[], Result]) -> Result:
        pauses = self.pauses()
        while True:
            try:
                return attempt()
            except UnavailableError:
                if not next(pauses, False):
                    raise

    def pauses(self) -> Iterator[bool]:
        """Each step sleeps, longer than the last, until patience runs out."""
        deadline, pause = time.monotonic() + self.patience, 0.05
        while (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, pause * random.uniform(0.5, 1.5)))
            pause = min(2 * pause, 4)
            yield True

    def _send(self, method: str, path: Sequence[str], body: Json | bytes | None, params: Json) -> Any:
        import elasticsearch

        headers = {"accept": _JSON}
        if body is not None:
            headers["content-type"] = _LINES if isinstance(body, bytes) else _JSON
            body = body if isinstance(body, bytes) else msgspec.json.encode(body)
        target = "".join(f"/{quote(part, safe='')}" for part in path)
        try:
            return self.client.perform_request(method, target, params=params, headers=headers, body=body).body
        except (elasticsearch.UnsupportedProductError, elasticsearch.SerializationError):
            raise ClusterError(f"the server at {self._address()} is not Elasticsearch") from None
        except elasticsearch.ApiError as error:
            raise refusal(error.meta.status, error.body) from None
        except elasticsearch.SSLError as error:
            advice = "; name its authority with --ca-file" if "VERIFY_FAILED" in str(error.message) else ""
            raise ClusterError(f"TLS with {self._address()} failed: {error.message}{advice}") from None
        except elasticsearch.ConnectionTimeout:
            problem = f"Elasticsearch at {self._address()} did not answer in time"
            raise UnavailableError(problem, kind=TIMED_OUT) from None
        except elasticsearch.TransportError:
            raise UnavailableError(f"cannot reach Elasticsearch at {self._address()}") from None

    def _address(self) -> str:
        return ", ".join(sorted(node.base_url for node in self.client.transport.node_pool.all()))


def hits_of(answer: Json) -> list[Json]:
    return answer.get("hits", {}).get("hits", [])


def _whole(answer: Json) -> Json:
    if "error" in answer:
        raise refusal(answer["status"], answer)
    if answer["timed_out"]:
        raise UnavailableError("a search timed out in Elasticsearch, so its answer is incomplete")
    shards = answer["_shards"]
    if failed := shards["total"] - shards["successful"]:
        causes = [reason_of(failure["reason"]) for failure in shards.get("failures", ())]
        raise UnavailableError(
            ": ".join([f"{failed} of {shards['total']} shards did not answer", *causes[:1]])
        )
    return answer

"""What can go wrong with a cluster, sorted by what the caller can do about it."""

from typing import Any

from tagrank_es.errors import TagrankError

BUSY_STATUSES = frozenset({429, 502, 503, 504})
TIMED_OUT = "timed_out"  # The kind of error when no answer came in time.
_LONGEST_REASON = 400


class ClusterError(TagrankError):
    """The cluster refused a request, or cannot be used."""

    def __init__(self, message: str, status: int | None = None, kind: str = "") -> None:
        super().__init__(message)
        self.status, self.kind = status, kind  # The HTTP status and Elasticsearch's type of error, if any.


class UnavailableError(ClusterError):
    """The cluster is down, overloaded, or answered only in part. The same request may work later."""


class AccessError(ClusterError):
    """The credentials are wrong, or their role does not allow the request."""


class MissingIndexError(ClusterError):
    """No index or alias has the name."""


class UnsuitableIndexError(TagrankError):
    """The index is there, but the job cannot be done on it as it is."""


def refusal(status: int, body: Any) -> ClusterError:
    """The error for a failed request, or for one failed item of a bulk request or a multi-search."""
    error = body.get("error") if isinstance(body, dict) else None
    error = error if isinstance(error, dict) else {}
    kind, reason = error.get("type", ""), reason_of(error) or f"HTTP {status}"
    if status == 401:
        return AccessError("Elasticsearch needs credentials, or did not accept those given", status, kind)
    if status == 403:
        return AccessError(f"Elasticsearch does not allow this: {reason}", status, kind)
    if kind == "index_not_found_exception":
        return MissingIndexError(f"there is no index named {error.get('index', '')!r}", status, kind)
    if status in BUSY_STATUSES or status >= 500:
        return UnavailableError(f"Elasticsearch is overloaded or not ready: {reason}", status, kind)
    if not isinstance(body, dict):
        return ClusterError(f"the server answered HTTP {status}, and not as Elasticsearch does", status)
    return ClusterError(f"Elasticsearch refused the request: {reason}", status, kind)


def reason_of(error: dict[str, Any]) -> str:
    """The innermost cause, on one line."""
    inner = error.get("caused_by") or next(iter(error.get("root_cause", ())), None)
    reason = (inner and reason_of(inner)) or error.get("reason") or error.get("type", "")
    return " ".join(reason.split())[:_LONGEST_REASON]

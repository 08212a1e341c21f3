"""From an error to its reply."""

from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from tagrank_es.elastic.errors import (
    AccessError,
    ClusterError,
    MissingIndexError,
    UnavailableError,
    UnsuitableIndexError,
)
from tagrank_es.errors import MissingExtraError, RecordError, SettingsError, UnknownPhotoError


class Problem(msgspec.Struct):
    error: str


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return msgspec.json.encode(content)


def problem(error: Exception) -> Response:
    status, message = _describe(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    return JsonResponse(Problem(message), status, headers | ({"retry-after": "1"} if status == 503 else {}))


def _describe(error: Exception) -> tuple[int, str]:
    """A cluster's own words name its hosts and users, so they go to the log alone."""
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RecordError() | SettingsError():
            return 400, str(error)
        case ClientDisconnect():
            return 400, "the request ended before its body did"
        case UnknownPhotoError():
            return 404, str(error)
        case MissingExtraError():
            return 501, str(error)
        case UnavailableError() | AccessError() | MissingIndexError() | UnsuitableIndexError():
            return 503, "the index cannot be used just now; try again shortly"
        case ClusterError():
            return 502, "Elasticsearch refused the request; the service's log says why"
        case _:
            return 500, "something went wrong; the service's log says what"

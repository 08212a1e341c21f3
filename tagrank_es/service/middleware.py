"""What every request passes through: the host check, errors, headers, the log and the metrics."""

import logging
import re
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPMethod
from typing import Any

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagrank_es.service.guards import BROWSER_RULES, check_host
from tagrank_es.service.log import LOG
from tagrank_es.service.metrics import Metrics
from tagrank_es.service.problems import problem

_REQUEST_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_POLLED = ("/livez", "/readyz", "/metrics")


@dataclass
class RequestMiddleware:
    """ASGI middleware. Logs and labels name only known methods and `routes`, and nothing of a photo."""

    app: ASGIApp
    routes: Collection[str]
    metrics: Metrics
    has_key: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        start, headers = time.perf_counter(), Headers(scope=scope)
        given, failure = headers.get("x-request-id", ""), None
        fields: dict[str, Any] = {
            "request_id": given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8),
            "method": scope["method"] if scope["method"] in HTTPMethod.__members__ else "other",
            "route": scope["path"] if scope["path"] in self.routes else "other",
        }

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                fields["status"] = message["status"]
                own = (b"x-request-id", fields["request_id"].encode())
                message["headers"] = [*message["headers"], *BROWSER_RULES, own]
            await send(message)

        try:
            if not self.has_key:
                check_host(headers)
            await self.app(scope, receive, send_marked)
        except Exception as error:
            if "status" in fields:  # Half a reply has gone out.
                raise
            failure = error
            await problem(error)(scope, receive, send_marked)
        self._record(fields, time.perf_counter() - start, failure)

    def _record(self, fields: dict[str, Any], seconds: float, failure: Exception | None) -> None:
        status = fields["status"]
        self.metrics.count(fields["method"], fields["route"], status, seconds)
        fields["ms"] = round(seconds * 1_000, 2)
        if status >= 500:
            fields["cause"] = str(failure)
        if fields["route"] not in _POLLED or status != 200:
            level = logging.ERROR if status >= 500 else logging.INFO
            LOG.log(level, "request", extra={"fields": fields}, exc_info=failure if status == 500 else None)

"""Closes the connections whose clients have gone quiet, so that they cannot use up the process's files."""

import asyncio
import os
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADER_SECONDS = 10.0  # For a request's line and headers to arrive.
IDLE_SECONDS = 75  # Longer than a load balancer's minute, so that it is the one to hang up.
MAX_HEADER_BYTES = 100_000
# Half of the files that the process may open. The rest are for the index, images and uploads.
MAX_CONNECTIONS = min(os.sysconf("SC_OPEN_MAX") // 2, 4_096) if hasattr(os, "sysconf") else 512


class TimedConnection(HttpToolsProtocol):
    """Uvicorn's connection, with a deadline whenever it is the client's turn to send or to read.

    Uvicorn itself times only the pause between two requests, and any one byte ends that pause.
    """

    def __init__(self, *arguments: Any, waiting: "dict[TimedConnection, asyncio.TimerHandle]", **more: Any):
        """`waiting` is shared by a server's connections. It holds those with a deadline, oldest first."""
        super().__init__(*arguments, **more)
        self._waiting = waiting
        self._header_bytes: int | None = None  # None except while headers are arriving.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait(HEADER_SECONDS)
        if len(self.connections) > MAX_CONNECTIONS:
            next(iter(self._waiting))._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: Any) -> None:
        if self._header_bytes is not None:
            self._header_bytes += len(data)
        super().data_received(data)
        if (self._header_bytes or 0) > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"the headers are larger than the limit of {MAX_HEADER_BYTES:,} bytes")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._header_bytes = 0
        if self in self._waiting:  # Otherwise an earlier request of this client is still being answered.
            self._wait(HEADER_SECONDS)

    def on_headers_complete(self) -> None:
        self._header_bytes = None
        self._wait(IDLE_SECONDS)  # The application refuses a slow body sooner, with a reply.
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        if self.cycle and not self.cycle.response_complete:
            self._stop_waiting()
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._wait(IDLE_SECONDS)
        super().on_response_complete()

    def pause_writing(self) -> None:
        self._wait(IDLE_SECONDS)
        super().pause_writing()

    def _wait(self, seconds: float) -> None:
        self._stop_waiting()
        self._waiting[self] = self.loop.call_later(seconds, self._drop)

    def _stop_waiting(self) -> None:
        if timer := self._waiting.pop(self, None):
            timer.cancel()

    def _drop(self) -> None:
        self._stop_waiting()
        self.connections.discard(self)
        self.transport.abort()  # `close` would wait for a client that does not read.

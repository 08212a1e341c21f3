"""The health and the metrics of `sync --watch`, and the port on which they can be asked for."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

import msgspec

from tagrank_es.errors import SettingsError
from tagrank_es.index.sync.options import Synced


class Health:
    """The passes write to this, and any thread may read it."""

    def __init__(self, max_lag: float) -> None:
        self.totals, self.passes, self.failures, self.waiting = Synced(), 0, 0, 0
        self._max_lag, self._complete_until, self.is_failing = max_lag, time.monotonic(), False

    @property
    def lag(self) -> float:
        """Seconds since the last pass that ended well began. It made every earlier change searchable."""
        return time.monotonic() - self._complete_until

    @property
    def is_ready(self) -> bool:
        return self.passes > 0 and not self.is_failing and self.lag <= self._max_lag

    def passed(self, began: float, counts: Synced, waiting: int) -> None:
        self.totals.add(counts)
        self._complete_until, self.is_failing, self.waiting = began, False, waiting
        self.passes += 1

    def metrics(self) -> str:
        """In Prometheus's text format."""
        totals = {
            f'{{outcome="{name}"}}': count for name, count in msgspec.structs.asdict(self.totals).items()
        }
        metrics: list[tuple[str, str, dict[str, Any]]] = [
            (
                "lag_seconds",
                "The age of the oldest change that may not be searchable.",
                {"": round(self.lag, 3)},
            ),
            ("ready", "1 while passes succeed and the lag is within its limit.", {"": int(self.is_ready)}),
            ("refresh_waiting", "Old rankings that are about to be refreshed.", {"": self.waiting}),
            ("passes_total", "Passes that ended well.", {"": self.passes}),
            ("failures_total", "Passes and background jobs that failed.", {"": self.failures}),
            ("documents_total", "What became of documents and photos.", totals),
        ]
        lines = []
        for name, description, values in metrics:
            name, kind = f"tagrank_sync_{name}", "counter" if name.endswith("_total") else "gauge"
            lines += [f"# HELP {name} {description}", f"# TYPE {name} {kind}"]
            lines += [f"{name}{labels} {value}" for labels, value in values.items()]
        return "\n".join(lines) + "\n"


class _Handler(BaseHTTPRequestHandler):
    timeout = 5  # Seconds for which a connection may say nothing.

    def __init__(self, health: Health, *arguments: Any) -> None:
        self._health = health
        super().__init__(*arguments)

    def do_GET(self) -> None:
        health, path = self._health, self.path.partition("?")[0]
        if path == "/metrics":
            self._reply(200, "text/plain; version=0.0.4", health.metrics().encode())
        elif path in ("/healthz", "/readyz"):
            body = {"ready": (ready := health.is_ready), "lag_seconds": round(health.lag, 3)}
            self._reply(
                200 if ready or path == "/healthz" else 503, "application/json", msgspec.json.encode(body)
            )
        else:
            self._reply(404, "text/plain", b"there are /healthz, /readyz and /metrics\n")

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def _reply(self, status: int, media_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def answering(health: Health, host: str, port: int) -> Iterator[str]:
    """Answers in a thread of its own, and gives its URL. It tells numbers alone, so it needs no key."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def handle_error(self, *_: object) -> None:
            """A client that hangs up is no news."""

    try:
        server = Server((host, port), partial(_Handler, health))
    except OSError as error:
        raise SettingsError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    with server:
        Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://{f'[{host}]' if ':' in host else host}:{server.server_port}"
        finally:
            server.shutdown()

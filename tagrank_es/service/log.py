"""The service's log: one JSON object a line, on standard error."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from queue import Full, Queue
from threading import Thread

import msgspec

LOG = logging.getLogger("tagrank.service")

_MOST_WAITING = 10_000


class JsonLines(logging.Handler):
    """A thread of its own writes, so a reader that stalls loses lines and holds up no request."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: Queue[bytes] = Queue(_MOST_WAITING)
        self._writer = Thread(target=self._write, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        time = datetime.fromtimestamp(record.created, UTC)
        line = {"time": time, "level": record.levelname.lower(), "event": record.getMessage().strip()}
        line |= getattr(record, "fields", {})
        if record.exc_info:
            line["trace"] = logging.Formatter().formatException(record.exc_info)
        with suppress(Full):
            self._lines.put_nowait(msgspec.json.encode(line) + b"\n")

    def finish(self) -> None:
        with suppress(Full):
            self._lines.put_nowait(b"")
        self._writer.join(timeout=1)

    def _write(self) -> None:
        while line := self._lines.get():
            with suppress(OSError):
                os.write(sys.stderr.fileno(), line)


@contextmanager
def json_logging() -> Iterator[None]:
    """Ours, and the warnings of the HTTP server."""
    handler, loggers = JsonLines(), (LOG, logging.getLogger("uvicorn"))
    LOG.setLevel(logging.INFO)
    for logger in loggers:
        logger.addHandler(handler)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
        handler.finish()

"""The service's log: one JSON object a line, on standard error."""

import logging
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from threading import Event, Thread

import msgspec

LOG = logging.getLogger("tagrank.service")

_MOST_WAITING = 10_000
_SECONDS_BETWEEN_WRITES = 0.05


class JsonLines(logging.Handler):
    """A thread of its own writes, so a reader that stalls loses lines and holds up no request."""

    def __init__(self) -> None:
        super().__init__()
        self._lines, self._finished = deque[bytes](maxlen=_MOST_WAITING), Event()
        self._writer = Thread(target=self._write, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        time = datetime.fromtimestamp(record.created, UTC)
        line = {"time": time, "level": record.levelname.lower(), "event": record.getMessage().strip()}
        line |= getattr(record, "fields", {})
        if record.exc_info:
            line["trace"] = logging.Formatter().formatException(record.exc_info)
        self._lines.append(msgspec.json.encode(line) + b"\n")

    def finish(self) -> None:
        self._finished.set()
        self._writer.join(timeout=1)

    def _write(self) -> None:
        finished = False
        while not finished:
            finished = self._finished.wait(_SECONDS_BETWEEN_WRITES)
            text = b"".join([self._lines.popleft() for _ in range(len(self._lines))])
            with suppress(OSError):
                while text:  # Not through sys.stderr: at exit Python would wait for its lock.
                    text = text[os.write(sys.stderr.fileno(), text) :]


@contextmanager
def json_logging() -> Iterator[None]:
    """Ours, the library's, and the warnings of the HTTP server, in place of their usual handlers."""
    handler, loggers = JsonLines(), (LOG, *map(logging.getLogger, ("tagrank_es", "uvicorn")))
    usual = [logger.handlers for logger in loggers]
    LOG.setLevel(logging.INFO)
    for logger in loggers:
        logger.handlers = [handler]
    try:
        yield
    finally:
        for logger, handlers in zip(loggers, usual, strict=True):
            logger.handlers = handlers
        handler.finish()

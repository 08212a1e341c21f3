"""The port, and the server's life on it."""

import gc
import signal
import socket
from collections.abc import Callable
from functools import partial

import uvicorn

from tagrank_es.errors import SettingsError
from tagrank_es.service.api import Api
from tagrank_es.service.app import build_app
from tagrank_es.service.connections import IDLE_SECONDS, TimedConnection
from tagrank_es.service.log import LOG, json_logging
from tagrank_es.service.options import ServiceOptions
from tagrank_es.service.startup import STOP_SIGNALS, Progress, start
from tagrank_es.service.warming import warm

SECONDS_TO_FINISH = 20  # For the requests under way at a shutdown.


def serve(
    load: Callable[[Progress], Api], options: ServiceOptions, say: Callable[[str], None] = LOG.info
) -> None:
    """Load a collection, warm it up, and answer requests until SIGINT or SIGTERM.

    Args:
        load: Makes the API, and tells its argument how far it has come.
        options: Where to listen.
        say: Takes a line on the progress of the start every few seconds.
    """

    def prepare(progress: Progress) -> Api:
        warm(api := load(progress), progress)
        return api

    with reserve(options) as listener:
        _run(start(prepare, say), listener)


def reserve(options: ServiceOptions) -> socket.socket:
    """The port, still closed. If it is taken, the user hears so before the collection is loaded."""
    listener = socket.socket(
        socket.AF_INET6 if ":" in options.host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((options.host, options.port))
    except OSError as error:
        listener.close()
        raise SettingsError(
            f"cannot listen on {options.host}, port {options.port}: {error.strerror}"
        ) from None
    return listener


def build_server(api: Api) -> uvicorn.Server:
    """The HTTP server for an API, not yet running."""
    config = uvicorn.Config(
        build_app(api),
        http=partial(TimedConnection, waiting={}),  # type: ignore[arg-type]
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    config.load()
    return uvicorn.Server(config)


def _run(api: Api, listener: socket.socket) -> None:
    """Open the port, and answer requests until SIGINT or SIGTERM."""
    server = build_server(api)
    for number in STOP_SIGNALS:  # Uvicorn raises the signal again once it has finished.
        signal.signal(number, server.handle_exit)
    gc.freeze()  # Or the collector walks the whole collection now and then, in some request's time.
    gc.set_threshold(2_000)  # The command line collects seldom, which suits a job that ends.
    listener.listen(server.config.backlog)
    host, port = listener.getsockname()[:2]
    with json_logging():
        LOG.info(
            "listening", extra={"fields": {"url": f"http://{f'[{host}]' if ':' in host else host}:{port}"}}
        )
        server.run([listener])
        LOG.info("stopped")

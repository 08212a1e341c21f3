"""The port, and the server's life on it."""

import gc
import signal
import socket

import uvicorn

from tagrank_es.errors import SettingsError
from tagrank_es.service.api import Api
from tagrank_es.service.app import build_app
from tagrank_es.service.log import LOG, json_logging
from tagrank_es.service.options import ServiceOptions
from tagrank_es.service.warming import warm

SECONDS_TO_FINISH = 20  # For the requests under way at a shutdown.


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


def run(api: Api, listener: socket.socket) -> None:
    """Until SIGINT or SIGTERM."""
    warm(api)
    config = uvicorn.Config(
        build_app(api),
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,  # Longer than a load balancer's minute, so that it is the one to hang up.
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    config.load()
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):  # Uvicorn raises the signal again once it has finished.
        signal.signal(number, server.handle_exit)
    gc.freeze()  # Or the collector walks the whole collection now and then, in some request's time.
    gc.set_threshold(2_000)  # The command line collects seldom, which suits a job that ends.
    listener.listen(config.backlog)
    host, port = listener.getsockname()[:2]
    with json_logging():
        LOG.info(
            "listening", extra={"fields": {"url": f"http://{f'[{host}]' if ':' in host else host}:{port}"}}
        )
        server.run([listener])
        LOG.info("stopped")

"""A relay on loopback in front of one of the tests' own servers, which can fail or add TLS."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

_BUSY = b"HTTP/1.1 429 Busy\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n{}"


class Relay(BaseRequestHandler):
    """Passes bytes on while its server's `state` is "up". Once it hangs, a connection hangs for good."""

    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as target:
            other = {self.request: target, target: self.request}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65_536):
                match self.server.state:
                    case "up":
                        other[source].sendall(data)
                    case "busy":
                        self.request.sendall(_BUSY)
                        return
                    case "hanging":
                        self.server.over.wait()
                        return
                    case "down":
                        return


@contextmanager
def relay_to(url, tls=None):
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_address[1]}"
        server.target = (urlsplit(url).hostname, urlsplit(url).port)
        server.state, server.over, server.daemon_threads = "up", threading.Event(), True
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()

"""Clients that connect and then go quiet, and a service that is stopped while it starts."""

import signal
import socket
import subprocess
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from urllib.parse import urlsplit

import psutil
import pytest

from benchmarks.service_process import ServiceProcess
from benchmarks.timing import PROGRAM
from tagrank_es.service import connections
from tests.service.running import Http, eventually

LIVEZ = b"GET /livez HTTP/1.1\r\nHost: localhost\r\n\r\n"
HALF_A_BODY = b"POST /v1/rank/batch HTTP/1.1\r\nHost: localhost\r\nContent-Length: 30000000\r\n\r\n[{"
QUIET_CLIENTS = {
    "nothing": b"",
    "half the headers": LIVEZ[:25],
    "half a body": HALF_A_BODY,
    "one request": LIVEZ,
    "a request and half of the next": LIVEZ + LIVEZ[:25],
    "half of a refused body": HALF_A_BODY.replace(b"batch", b"wrong"),
}


def connect(url, sent=b""):
    client = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30)
    client.sendall(sent)
    return client


def read_until_closed(client):
    """Times out, and so fails its test, if the service keeps the connection."""
    received = b""
    with client, suppress(ConnectionError):
        while chunk := client.recv(65_536):
            received += chunk
    return received


@pytest.fixture
def impatient(memory, monkeypatch):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.3)
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.3)
    return memory


@pytest.mark.parametrize("sent", QUIET_CLIENTS.values(), ids=QUIET_CLIENTS)
def test_a_quiet_connection_is_closed(impatient, sent):
    assert (b"200 OK" in read_until_closed(connect(impatient.url, sent))) == sent.startswith(LIVEZ)


def test_a_byte_now_and_then_does_not_keep_a_connection(impatient):
    with connect(impatient.url, LIVEZ + b"GET /") as client, pytest.raises(ConnectionError):
        eventually(lambda: client.sendall(b"x"))


def test_a_request_at_work_outlasts_the_deadlines(impatient, records):
    assert len(impatient.post("/v1/rank/batch?suggest=50", records)) == len(records)


def test_endless_headers_are_refused(memory):
    with connect(memory.url, b"GET / HTTP/1.1\r\nX: ") as client, pytest.raises(ConnectionError):
        eventually(lambda: client.sendall(b"x" * connections.MAX_HEADER_BYTES), seconds=5)


def test_more_quiet_clients_than_the_process_has_files_leave_it_answering(records_file):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        resource.setrlimit(resource.RLIMIT_NOFILE, (1_024, hard))  # The service inherits it.
        service = stack.enter_context(ServiceProcess(records_file, "--method", "owner-order"))
        resource.setrlimit(resource.RLIMIT_NOFILE, (2_048, hard))
        for sent in islice(cycle([b"", HALF_A_BODY, LIVEZ[:25], HALF_A_BODY]), 1_100):
            stack.enter_context(connect(service.url, sent))
        http = Http(service.url)
        assert http.post("/v1/rank/batch", [{"id": "new", "tags": ["dog"]}])[0]["tags"][0]["tag"] == "dog"
        assert http.send("GET", "/").status == 200
        assert psutil.Process(service.process.pid).num_fds() < 600


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_slow_start_reports_its_progress_and_can_be_stopped(records_file, stop):
    command = [PROGRAM, "serve", "-", "--port", "0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdin.write(records_file.read_bytes())  # The input stays open, so the start never ends.
            reports = (line for line in islice(process.stderr, 20) if b"so far" in line)
            assert b"reading photos" in next(reports)
            process.send_signal(stop)
            assert process.wait(30) == 0
        finally:
            process.kill()

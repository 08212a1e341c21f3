"""A pytest plugin with real Elasticsearch servers.

`es_url` is the server that TAGRANK_TEST_ES names, or else one started here. `start_server` gives a test a
server of its own to stop, starve or lock. Maven fetches the build once, into tagrank's cache.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from tagrank_es.runtime.files import cache_folder

VERSION = "8.19.21"
ARTIFACT = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{VERSION}:zip"
SETTINGS = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "xpack.security.enabled": "false",
    "cluster.routing.allocation.disk.threshold_enabled": "false",
}
# Tests are short, so a JVM that starts quickly beats one that ends up fast.
JAVA_OPTIONS = "-Xms768m -Xmx768m -XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch"
START_SECONDS = 240


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "es_url" in item.fixturenames:
            item.add_marker(pytest.mark.elasticsearch)


@pytest.fixture(scope="session")
def es_url():
    if url := os.environ.get("TAGRANK_TEST_ES"):
        wait_until_ready(url)
        yield url
    else:
        with Server() as server:
            yield server.start().url


@pytest.fixture(scope="session")
def new_index_name(es_url):
    """Makes unused index names. Every index that starts with one is deleted at the end."""
    prefix = f"tagrank-test-{uuid.uuid4().hex[:8]}"
    yield lambda: f"{prefix}-{uuid.uuid4().hex[:8]}"
    delete_indexes(es_url, prefix)


@pytest.fixture
def index_name(es_url, new_index_name):
    name = new_index_name()
    yield name
    delete_indexes(es_url, name)


@pytest.fixture
def start_server():
    with ExitStack() as stack:
        yield lambda settings=None: stack.enter_context(Server(settings)).start()


class Server:
    """One node on loopback. It keeps its data between `stop` and `start`."""

    def __init__(self, settings=None):
        build = fetch_build()
        self.folder = Path(tempfile.mkdtemp(prefix="tagrank-es-"))
        self.home = self.folder / "home"
        shutil.copytree(build, self.home)
        (self.folder / "tmp").mkdir()
        ports = {"http.port": free_port(), "transport.port": free_port()}
        self.settings = SETTINGS | ports | (settings or {})
        self.url = f"http://127.0.0.1:{self.settings['http.port']}"
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self, ready=None):
        (self.home / "config/elasticsearch.yml").write_text(json.dumps(self.settings))
        log = self.folder / "output.log"
        with log.open("w") as output:
            self.process = self.launch("elasticsearch", stdout=output, stderr=output)
        try:
            wait_until_ready(self.url, lambda: self.process.poll() is None, ready)
        except TimeoutError:
            pytest.fail(f"Elasticsearch did not start:\n{log.read_text()[-3000:]}")
        return self

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def launch(self, program, *arguments, **options):
        """Starts a program of the server's bin folder."""
        if os.geteuid() == 0:  # Elasticsearch refuses to run as root.
            subprocess.run(["chown", "-R", "nobody", self.folder], check=True)
            options["user"] = "nobody"
        java_home = os.environ.get("ES_JAVA_HOME") or Path(shutil.which("java")).resolve().parents[1]
        env = os.environ | {"ES_JAVA_HOME": str(java_home), "ES_JAVA_OPTS": JAVA_OPTIONS}
        env["ES_TMPDIR"] = str(self.folder / "tmp")
        return subprocess.Popen([self.home / "bin" / program, *arguments], env=env, cwd=self.home, **options)


def fetch_build():
    build = cache_folder() / f"elasticsearch-{VERSION}"
    require("java", "Java 17 or later (default-jre-headless)")
    if not build.exists():
        require("mvn", "Maven (maven)")
        build.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=build.parent) as scratch:
            command = ["mvn", "-q", "-B", "dependency:copy", f"-Dartifact={ARTIFACT}"]
            done = subprocess.run(
                [*command, f"-DoutputDirectory={scratch}"], cwd=scratch, capture_output=True
            )
            if done.returncode:
                missing(f"Maven could not fetch {ARTIFACT}: {done.stdout[-500:].decode()}")
            shutil.unpack_archive(next(Path(scratch).glob("*.zip")), scratch)
            for program in Path(scratch, build.name, "bin").iterdir():
                program.chmod(0o755)
            Path(scratch, build.name).rename(build)
    return build


def require(program, package):
    if not shutil.which(program):
        missing(f"install {package} for these tests, or set TAGRANK_TEST_ES to a server's URL")


def missing(advice):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no Elasticsearch: {advice}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def call(url, method="GET", body=None):
    """One request that goes round tagrank's own client."""
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"content-type": "application/json"}, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
        return json.load(answer)


def wait_until_ready(url, alive=lambda: True, ready=None):
    deadline = time.monotonic() + START_SECONDS
    while alive() and time.monotonic() < deadline:
        try:
            return ready() if ready else call(f"{url}/_cluster/health?wait_for_status=yellow&timeout=5s")
        except OSError:
            time.sleep(0.2)
    raise TimeoutError(f"no Elasticsearch answers at {url}")


def delete_indexes(url, prefix):
    for name in call(f"{url}/{prefix}*/_settings?expand_wildcards=all"):
        call(f"{url}/{name}", "DELETE")

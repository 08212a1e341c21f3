"""The jobs on an index: their time, the server's share of it, and how their memory grows.

    python -m benchmarks.jobs --es URL [--photos N...] [--shape NAME | --input FILE] [--steps STEP...]

    two-passes  `ingest` and then `rerank`, and with --baseline the same by another installation
    one-pass    `ingest --rank`, whose rankings are compared with those of the two passes
    few         `ingest --rank` of 100 new photos, and `Index.add` of one at a time
    slice       one of four slices, with other settings

Processor times are printed too, since on a busy machine they say more than the clock does.
It replaces the index that --index names, and deletes it at the end unless --keep is given.
"""

import argparse
import json
import subprocess
import sys
import time
from hashlib import sha256
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import msgspec

from benchmarks import timing
from benchmarks.collection import PAPER_PHOTOS, SHAPES, collection
from tagrank_es import Index
from tagrank_es.elastic.schema.filters import EVERYTHING, hashes_from
from tagrank_es.elastic.schema.rankings import WEIGHT_FIELDS
from tagrank_es.index.scan import scan
from tagrank_es.readers.streams import open_bytes

STEPS = ("two-passes", "one-pass", "few", "slice")
WARMING_PHOTOS, FEW_PHOTOS, SLICES = 10_000, 100, 4


class Cost(NamedTuple):
    seconds: float
    client: float  # Processor seconds.
    server: float
    gigabytes: float  # The command's peak memory.

    def then(self, other: "Cost") -> "Cost":
        return Cost(*map(sum, zip(self[:3], other[:3], strict=True)), max(self.gigabytes, other.gigabytes))

    def against(self, other: "Cost") -> str:
        by_processor = (self.client + self.server) / (other.client + other.server)
        return f"{self.seconds / other.seconds:.2f} times by the clock, {by_processor:.2f} by processor time"


class Jobs:
    def __init__(self, options: argparse.Namespace, path: Path) -> None:
        self.options, self.path, self.index = options, path, Index(options.es, options.index)
        self.cluster = self.index.cluster
        self.separately: tuple[Cost, str] | None = None

    def warm(self) -> None:
        """Compiles tagrank's code and the server's."""
        for python in filter(None, (self.options.baseline, sys.executable)):
            self.drop()
            self._run("ingest", collection(WARMING_PHOTOS, self.options.shape), python=python)
            self._run("rerank", python=python)

    def two_passes(self) -> None:
        if python := self.options.baseline:
            self.drop()
            self._measure("baseline's ingest", "ingest", self.path, python=python)
            baseline = self._measure("baseline's rerank", "rerank", python=python)
            self._show_size()
        self.drop()
        ingest, rerank = self._measure("ingest", "ingest", self.path), self._measure("rerank", "rerank")
        if python:
            print(f"  against the baseline's: {rerank.against(baseline)}")
        self._show_size()
        self.separately = ingest.then(rerank), self._rankings()

    def one_pass(self) -> None:
        self.drop()
        cost = self._measure("ingest --rank", "ingest", self.path, "--rank")
        self._show_size()
        if self.separately:
            same = "the same" if self._rankings() == self.separately[1] else "OTHER"
            print(f"  two passes take {self.separately[0].against(cost)}, and give {same} rankings")

    def few(self) -> None:
        with open_bytes(str(self.path)) as lines:
            records = [json.loads(line) for line in islice(lines, 2 * FEW_PHOTOS)]
        new = [record | {"id": f"new-{number}"} for number, record in enumerate(records)]
        with NamedTemporaryFile("w", suffix=".jsonl") as file:
            print(*map(json.dumps, new[:FEW_PHOTOS]), sep="\n", file=file, flush=True)
            self._measure(f"ingest --rank of {FEW_PHOTOS} more", "ingest", file.name, "--rank")
        times = []
        for record in new[FEW_PHOTOS:]:
            start = time.perf_counter(), time.process_time()
            self.index.add(record)
            times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
        clock, processor = (1_000 * median(column) for column in zip(*times, strict=True))
        print(f"Index.add, median: {clock:.0f} ms, of which tagrank's processor {processor:.0f}")

    def slice(self) -> None:
        self._measure(f"rerank --slice 1/{SLICES}", "rerank", "--slice", f"1/{SLICES}", "-k", 49)
        status = self.index.status()
        print(f"  it ranked {status.photos - status.other_settings:,} photos")

    def drop(self) -> None:
        for suffix in ("-v1", "-v1-state"):
            self.cluster.request("DELETE", [self.index.name + suffix], ignore_unavailable="true")

    def _measure(self, what: str, *arguments: object, python: str = sys.executable) -> Cost:
        cost = self._run(*arguments, python=python)
        processor = f"tagrank {cost.client:6.1f} s, server {cost.server:6.1f} s"
        print(f"{what:<26}{cost.seconds:7.1f} s ({processor}) {cost.gigabytes:5.2f} GB", flush=True)
        return cost

    def _run(self, *arguments: object, python: str) -> Cost:
        where, before = ("--es", self.options.es, "--index", self.index.name), self._server_seconds()
        command = [python, "-IS", timing.__file__, *map(str, arguments), *where]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        seconds, client, gigabytes = map(float, done.stdout.split())
        return Cost(seconds, client, self._server_seconds() - before, gigabytes)

    def _server_seconds(self) -> float:
        nodes = self.cluster.request("GET", ["_nodes", "stats", "process"])["nodes"].values()
        return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1_000

    def _show_size(self) -> None:
        size = self.cluster.request("GET", [self.index.name, "_stats", "store"])["_all"]["primaries"]
        photos = self.cluster.count(self.index.name, EVERYTHING)
        print(f"  {photos:,} photos take {size['store']['size_in_bytes'] / 1e6:,.0f} MB on disk")

    def _rankings(self) -> str:
        """A digest of all that is stored of the rankings of an eighth of the photos."""
        digest, fields = sha256(), ["ranking.tags", *WEIGHT_FIELDS]
        for hits in scan(self.index.state, hashes_from(0, 1 << 60), _source=fields):
            digest.update(msgspec.json.encode([hit["_source"] for hit in hits], order="sorted"))
        return digest.hexdigest()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--es", required=True)
    parser.add_argument("--index", default="tagrank-benchmark")
    parser.add_argument("--photos", type=int, nargs="+", default=[PAPER_PHOTOS])
    parser.add_argument("--shape", choices=SHAPES, default="paper")
    parser.add_argument("--input", type=Path, help="JSON Lines of your own, in place of generated photos")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--baseline", metavar="PYTHON", help="that of an installation to compare with")
    parser.add_argument("--warm", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--keep", action="store_true")
    options = parser.parse_args()
    paths = [options.input] if options.input else [collection(n, options.shape) for n in options.photos]
    for path in paths:
        jobs = Jobs(options, path)
        if options.warm and path is paths[0]:
            jobs.warm()
        print(path.name, flush=True)
        for step in options.steps:
            getattr(jobs, step.replace("-", "_"))()
    if not options.keep:
        jobs.drop()

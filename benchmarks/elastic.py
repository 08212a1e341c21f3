"""Ingest, one request and rerank, each beside its baseline on the same server in the same run.

    python -m benchmarks.elastic --es URL [--photos N] [--shape NAME] [--shards N] [--steps STEP...]

CPU times are printed too, since on a busy machine they say more than the clock does.
It replaces the index that --index names, and deletes it at the end unless --keep is given.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from benchmarks.collection import PAPER_PHOTOS, SHAPES, collection
from benchmarks.elastic_baseline import Baseline, documents
from benchmarks.timing import run
from tagrank_es import Photo, Recipe, read_photos
from tagrank_es.elastic.bulk import action
from tagrank_es.elastic.client import Cluster
from tagrank_es.index.index import Index
from tagrank_es.index.options import IngestOptions, Pace
from tagrank_es.index.upload import Chunk
from tagrank_es.runtime.parallel import chunks, map_ahead
from tagrank_es.writers import write_records

STEPS = ("bulk", "ingest", "request", "rerank", "busy")
WARMING_PHOTOS = 20_000


def drop(cluster: Cluster, name: str) -> None:
    for index in (f"{name}-v1", f"{name}-v1-state"):
        cluster.request("DELETE", [index], ignore_unavailable="true")


def timed(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def bulk_body(photos: list[Photo]) -> bytes:
    encoded = Chunk(photos).encode([True] * len(photos), Recipe(), dense=False)
    return b"".join([action("index", photo.id, photo.document) for photo in encoded.photos])


def server_cpu(cluster: Cluster) -> float:
    """The seconds that its nodes have spent so far."""
    nodes = cluster.request("GET", ["_nodes", "stats", "process"])["nodes"].values()
    return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1_000


class Cost(NamedTuple):
    seconds: float
    server_cpu: float
    client_cpu: float
    gigabytes: float | None  # The peak memory of a command.


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.path = options, collection(options.photos, options.shape)
        self.index = Index(options.es, options.index)
        self.cluster = self.index.cluster
        self.bulk_cost: Cost | None = None
        self.baseline_seconds: float | None = None

    def bulk(self) -> None:
        """The server's own rate: the same documents and mapping, with the bodies made beforehand."""
        with TemporaryFile() as bodies:
            sizes = [bodies.write(bulk_body(some)) for some in chunks(read_photos(self.path), 1_000)]
            for wanted in (sizes[: WARMING_PHOTOS // 1_000], sizes):
                drop(self.cluster, self.index.name)
                self.index.ingest([], IngestOptions(shards=self.options.shards))
                bodies.seek(0)
                self.bulk_cost = self._cost(self._send, map(bodies.read, wanted))
        self._report("ready-made bulk bodies", self.bulk_cost)

    def ingest(self) -> None:
        drop(self.cluster, self.index.name)
        command = ("ingest", self.path, "--shards", self.options.shards)
        self._report("ingest", cost := self._cost(self._command, *command))
        if bulk := self.bulk_cost:
            by_cpu = (bulk.server_cpu + bulk.client_cpu) / (cost.server_cpu + cost.client_cpu)
            print(
                f"  {bulk.seconds / cost.seconds:.0%} of the server's rate by the clock, {by_cpu:.0%} by CPU"
            )
        self._report("ingest again, with nothing changed", self._cost(self._command, *command))

    def request(self) -> None:
        """Each photo goes to every ranker in turn, so that a busy machine slows them alike."""
        baseline = Baseline(self.options.es, f"{self.index.name}-baseline", self.path)
        photos = list(islice(read_photos(self.path), self.options.requests + self.options.warming))
        rankers: dict[str, tuple[Callable[..., Any], list[Any]]] = {
            "baseline": (baseline.rank, documents(photos))
        }
        rankers |= {name: (self.index.ranker(method=name).rank, photos) for name in self.options.methods}
        # A server runs for days, and its JVM needs thousands of requests, so the first ones do not count.
        times = [[timed(rank, some[row]) for rank, some in rankers.values()] for row in range(len(photos))]
        times = times[self.options.warming :]
        if not self.options.keep:
            baseline.drop()
        medians, tails = np.percentile(times, [50, 99], axis=0)
        for name, median, tail in zip(rankers, medians, tails, strict=True):
            print(
                f"one photo, {name}: {median * 1e3:.1f} ms (p99 {tail * 1e3:.0f}), {medians[0] / median:.1f}x"
            )
        self.baseline_seconds = medians[0] * self.options.photos

    def rerank(self) -> None:
        for method in self.options.methods:
            self._report(f"rerank, {method}", cost := self._cost(self._command, "rerank", "--method", method))
            if self.baseline_seconds:
                print(f"  {self.baseline_seconds / cost.seconds:.0f}x the baseline photo by photo")

    def busy(self) -> None:
        """Requests at default settings while an ingest adds new photos."""
        rank, times = self.index.ranker(method="learned").rank, []
        photos = list(islice(read_photos(self.path), WARMING_PHOTOS))
        rank(photos[0])
        with NamedTemporaryFile(suffix=".jsonl") as new, ThreadPoolExecutor() as pool:
            write_records((replace(photo, id=f"new-{photo.id}") for photo in photos), Path(new.name))
            ingesting = pool.submit(self._command, "ingest", new.name)
            while not ingesting.done():
                times.append(timed(rank, photos[len(times) % len(photos)]))
            ingesting.result()
        median, tail = np.percentile(times, [50, 99]) * 1e3
        print(f"one photo during an ingest: {median:.1f} ms (p99 {tail:.0f}), over {len(times):,} requests")

    def _send(self, bodies: Iterator[bytes]) -> None:
        def send(body: bytes) -> bool:
            return self.cluster.request("POST", [self.index.name, "_bulk"], body, filter_path="errors")[
                "errors"
            ]

        if any(map_ahead(send, bodies, Pace().workers)):
            sys.exit("the server refused some documents")
        self.cluster.refresh(self.index.name)

    def _command(self, *arguments: object) -> float:
        return run(*arguments, "--es", self.options.es, "--index", self.index.name).gigabytes

    def _cost(self, work: Callable[..., float | None], *arguments: Any) -> Cost:
        def so_far() -> np.ndarray:
            return np.array([time.perf_counter(), server_cpu(self.cluster), sum(os.times()[:4])])

        before = so_far()
        gigabytes = work(*arguments)
        return Cost(*so_far() - before, gigabytes)

    def _report(self, what: str, cost: Cost) -> None:
        rate = self.options.photos / cost.seconds
        cpu = f"CPU: server {cost.server_cpu:.0f} s, tagrank {cost.client_cpu:.0f} s"
        memory = f", {cost.gigabytes:.1f} GB" if cost.gigabytes else ""
        print(f"{what}: {cost.seconds:.1f} s, {rate:,.0f} photos a second ({cpu}){memory}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--es", required=True)
    parser.add_argument("--index", default="tagrank-benchmark")
    parser.add_argument("--photos", type=int, default=PAPER_PHOTOS)
    parser.add_argument("--shape", choices=SHAPES, default="paper")
    parser.add_argument("--shards", type=int, default=1)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--methods", nargs="+", default=["vote", "learned"])
    parser.add_argument("--requests", type=int, default=400)
    parser.add_argument("--warming", type=int, default=2_000, help="requests before the timed ones")
    parser.add_argument("--keep", action="store_true")
    benchmark = Benchmark(parser.parse_args())
    for step in benchmark.options.steps:
        getattr(benchmark, step)()
    if not benchmark.options.keep:
        drop(benchmark.cluster, benchmark.index.name)

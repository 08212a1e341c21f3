"""The HTTP service at default settings: one client, batches, and many clients at once.

    python -m benchmarks.service [--photos N] [--steps request batch crowd]      in memory
    python -m benchmarks.service --es URL [--index NAME]                         over an index

The index must hold the same collection: `python -m benchmarks.elastic --es URL --steps ingest --keep`.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from urllib.parse import urlsplit

import numpy as np
import psutil

from benchmarks.collection import PAPER_PHOTOS, collection
from benchmarks.elastic_plain import PlainRecipe
from benchmarks.service_process import ServiceProcess
from tagrank_es.runtime.parallel import chunks
from tagrank_es.service.bodies import MAX_BATCH

STEPS = ("request", "batch", "crowd")
RECORDS = 10_000


class Client:
    """One connection, kept open."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=120)

    def post(self, body: bytes, path: str = "/v1/rank") -> object:
        self._connection.request("POST", path, body, {"content-type": "application/json"})
        response = self._connection.getresponse()
        reply = response.read()
        if response.status != 200:
            raise HTTPException(f"status {response.status}")
        return json.loads(reply)


def seconds(work: Callable[[bytes], object], body: bytes) -> float:
    start = time.perf_counter()
    work(body)
    return time.perf_counter() - start


class Benchmark:
    def __init__(self, service: ServiceProcess, options: argparse.Namespace) -> None:
        self.service, self.options = service, options
        with collection(options.photos).open("rb") as lines:
            self.records = list(islice(lines, RECORDS))

    def request(self) -> None:
        """Each photo goes to the service and to its yardstick in turn, so a busy machine slows them alike."""
        ways = {"over HTTP": Client(self.service.url).post}
        if self.options.es:
            plain = PlainRecipe(self.options.es, self.options.index)
            ways["by the plain recipe, in-process"] = lambda body: plain.rank(json.loads(body))
        records = self.records[: 2 * self.options.requests]
        times = np.array([[seconds(way, record) for way in ways.values()] for record in records])
        medians, tails = np.percentile(times[len(times) // 2 :], [50, 99], axis=0)  # The first half warms.
        for name, median, tail in zip(ways, medians, tails, strict=True):
            print(f"one photo {name}: median {median * 1e3:.2f} ms, p99 {tail * 1e3:.1f} ms")
        print(f"the very first request: {times[0, 0] * 1e3:.1f} ms")
        if self.options.es:
            print(f"the service is {medians[1] / medians[0]:.2f}x as fast as the plain recipe")

    def batch(self) -> None:
        client, records = Client(self.service.url), self.records[: MAX_BATCH if self.options.es else None]
        bodies = [b"[%b]" % b",".join(some) for some in chunks(records, MAX_BATCH)]
        total = sum(seconds(lambda body: client.post(body, "/v1/rank/batch"), body) for body in bodies)
        print(f"batches of {MAX_BATCH:,}: {len(records) / total:,.0f} photos a second")

    def crowd(self) -> None:
        clients, duration = self.options.clients, self.options.seconds
        process, end, megabytes = psutil.Process(self.service.process.pid), time.monotonic() + duration, []
        with ThreadPoolExecutor(clients) as pool:
            running = [pool.submit(self._ask, self.records[n::clients], end) for n in range(clients)]
            for _ in range(6):
                time.sleep(duration / 6)
                megabytes.append(f"{process.memory_info().rss / 1e6:,.0f}")
        times = [elapsed for client in running for elapsed in client.result()[0]]
        errors = sum((client.result()[1] for client in running), Counter[str]())
        median, tail = np.percentile(times, [50, 99]) * 1e3
        print(f"{clients} clients for {duration} s: {len(times):,} answers, {errors.total()} errors")
        print(f"  {len(times) / duration:,.0f} a second, median {median:.0f} ms, p99 {tail:.0f} ms")
        print(f"  resident memory along the way: {', '.join(megabytes)} MB")
        if errors:
            sys.exit(f"errors: {dict(errors)}")

    def _ask(self, records: list[bytes], end: float) -> tuple[list[float], Counter[str]]:
        client, times, errors = Client(self.service.url), [], Counter[str]()
        for record in cycle(records):
            if time.monotonic() >= end:
                break
            try:
                times.append(seconds(client.post, record))
            except (OSError, HTTPException) as error:
                errors[repr(error)] += 1
                client = Client(self.service.url)
        return times, errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--es")
    parser.add_argument("--index", default="tagrank-benchmark")
    parser.add_argument("--photos", type=int, default=PAPER_PHOTOS)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--requests", type=int, default=400)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    voters = ["--es", options.es, "--index", options.index] if options.es else [collection(options.photos)]
    start = time.perf_counter()
    with ServiceProcess(*voters) as service:
        print(f"listening after {time.perf_counter() - start:.1f} s")
        benchmark = Benchmark(service, options)
        for step in options.steps:
            getattr(benchmark, step)()


if __name__ == "__main__":
    main()

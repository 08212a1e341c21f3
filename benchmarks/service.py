"""The HTTP service at default settings: one client, batches, and many clients at once.

    python -m benchmarks.service [--shape NAME] [--photos N] [--steps request batch crowd]
    python -m benchmarks.service --input FILE            a collection of your own
    python -m benchmarks.service --es URL [--keep]       over an index, beside the baseline
    python -m benchmarks.service --es URL --steps busy   while the index takes writes

With --es it fills the index that --index names and one for the baseline, and deletes both at the end
unless --keep is given. CPU times are printed too, since on a busy machine they say more than the clock does.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from itertools import cycle, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil
from msgspec.structs import replace

from benchmarks.collection import PAPER_PHOTOS, SHAPES, collection
from benchmarks.elastic import drop, server_cpu, timed
from benchmarks.elastic_baseline import Baseline, documents
from benchmarks.service_process import ServiceProcess
from tagrank_es import Index, Photo, Settings, read_photos
from tagrank_es.elastic.errors import MissingIndexError
from tagrank_es.runtime.parallel import chunks
from tagrank_es.service.bodies import MAX_BATCH
from tagrank_es.writers import write_records

STEPS = ("request", "batch", "crowd", "busy")
RECORDS = 10_000
ROUND = 100  # The service and the baseline take turns with so many photos, so a busy machine slows both.


class Client:
    """One connection, kept open."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=120)

    def reconnect(self) -> None:
        """After a pause, in which the service may have closed an idle connection."""
        self._connection.close()
        self._connection.connect()

    def post(self, body: bytes, path: str = "/v1/rank") -> object:
        self._connection.request("POST", path, body, {"content-type": "application/json"})
        response = self._connection.getresponse()
        reply = response.read()
        if response.status != 200:
            raise HTTPException(f"status {response.status}")
        return json.loads(reply)


def new_photos(file: Path) -> list[Photo]:
    """Photos from all over the collection, in a random order and under new ids."""
    random, chosen = np.random.default_rng(0), list[Photo]()
    for seen, photo in enumerate(read_photos(file)):
        if (place := random.integers(seen + 1)) < RECORDS:  # Reservoir sampling, which shuffles too.
            chosen.append(replace(photo, id=f"new-{photo.id}"))
            chosen[place], chosen[-1] = chosen[-1], chosen[place]
            del chosen[RECORDS:]
    return chosen


def json_records(photos: list[Photo]) -> list[bytes]:
    with TemporaryDirectory() as folder:
        write_records(photos, file := Path(folder, "photos.jsonl"))
        return file.read_bytes().splitlines()


class Benchmark:
    def __init__(self, service: ServiceProcess, baseline: Baseline | None, options: argparse.Namespace):
        self.service, self.baseline, self.options = service, baseline, options
        self.photos = new_photos(options.input)
        self.records = json_records(self.photos)

    def request(self) -> None:
        """No photo is asked about twice, so that no cache of answers helps either side."""
        warming, timed_photos = self.options.warming, self.options.requests
        ways: dict[str, tuple[Callable[[Any], object], list[Any]]] = {
            "over HTTP": ((client := Client(self.service.url)).post, self.records)
        }
        if self.baseline:
            ways["by the baseline, in-process"] = self.baseline.rank, documents(self.photos)
        print(f"the very first request: {timed(ways['over HTTP'][0], self.records[-1]) * 1e3:.1f} ms")
        times, cpu = {name: list[float]() for name in ways}, dict.fromkeys(ways, 0.0)
        # A server runs for days, and its JVM needs thousands of requests, so the first rounds do not count.
        for number, rows in enumerate(chunks(range(warming + timed_photos), ROUND)):
            client.reconnect()
            for name, (way, inputs) in ways.items():
                before, seconds = self._cpu(), [timed(way, inputs[row]) for row in rows]
                if number * ROUND >= warming:
                    times[name] += seconds
                    cpu[name] += self._cpu() - before
        for name in ways:
            median, tail = np.percentile(times[name], [50, 99]) * 1e3
            spent = cpu[name] / len(times[name]) * 1e3
            print(f"one photo {name}: median {median:.2f} ms, p99 {tail:.1f} ms, CPU {spent:.2f} ms")
        if self.baseline:
            (ours, theirs), (our_cpu, their_cpu) = map(np.median, times.values()), cpu.values()
            print(f"  {theirs / ours:.1f}x as fast as the baseline, and {their_cpu / our_cpu:.1f}x by CPU")

    def batch(self) -> None:
        client, before = Client(self.service.url), self._cpu()
        bodies = [b"[%b]" % b",".join(some) for some in chunks(self.records, MAX_BATCH)]
        seconds = sum(timed(client.post, body, "/v1/rank/batch") for body in bodies)
        rate, by_cpu = len(self.records) / seconds, len(self.records) / (self._cpu() - before)
        print(f"batches of {MAX_BATCH:,}: {rate:,.0f} photos a second, {by_cpu:,.0f} a second of CPU")

    def crowd(self) -> None:
        clients, duration = self.options.clients, self.options.seconds
        process, end, megabytes = psutil.Process(self.service.process.pid), time.monotonic() + duration, []
        with ThreadPoolExecutor(clients) as pool:
            running = [pool.submit(self._ask, cycle(self.records[n::clients]), end) for n in range(clients)]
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

    def busy(self) -> None:
        """Requests while another program adds 100 photos a second to the index, and ranks them."""
        index, end = self.options.served, time.monotonic() + self.options.seconds
        added = [replace(photo, id=f"added-{photo.id}") for photo in self.photos]
        with ThreadPoolExecutor() as pool:
            asking = pool.submit(self._ask, cycle(self.records), end)
            for some in takewhile(lambda _: time.monotonic() < end, chunks(added, 100)):
                time.sleep(max(1 - timed(index.add_many, some), 0))
        index.delete([photo.id for photo in added])
        times, errors = asking.result()
        median, tail = np.percentile(times, [50, 99]) * 1e3
        print(f"one photo amid writes: median {median:.2f} ms, p99 {tail:.0f} ms, {errors.total()} errors")

    def _ask(self, records: Iterator[bytes], end: float) -> tuple[list[float], Counter[str]]:
        client, times, errors = Client(self.service.url), [], Counter[str]()
        while time.monotonic() < end:
            try:
                times.append(timed(client.post, next(records)))
            except (OSError, HTTPException) as error:
                errors[repr(error)] += 1
                client = Client(self.service.url)
        return times, errors

    def _cpu(self) -> float:
        """The seconds so far of this client, the service and Elasticsearch together."""
        spent = time.process_time() + sum(psutil.Process(self.service.process.pid).cpu_times()[:2])
        return spent + (server_cpu(self.options.served.cluster) if self.options.es else 0)


def fill(index: Index, file: Path) -> None:
    """Unless a run with --keep has. Its segments stay as the ingest leaves them."""
    try:
        index.status()
    except MissingIndexError:
        index.ingest(file)


def main(options: argparse.Namespace) -> None:
    options.input = (options.input or collection(options.photos, options.shape)).resolve()
    voters, baseline = [options.input], None
    if options.es:
        index = Index(options.es, options.index or f"tagrank-{options.input.name.lower()}")
        fill(index, options.input)
        if "request" in options.steps:
            baseline = Baseline(options.es, f"{index.name}-baseline", options.input)
        voters, options.served = ["--es", options.es, "--index", index.name], index
    start = time.perf_counter()
    with ServiceProcess(*voters, "--method", options.method) as service:
        print(f"listening after {time.perf_counter() - start:.1f} s")
        benchmark = Benchmark(service, baseline, options)
        for step in options.steps:
            getattr(benchmark, step)()
    if options.es and not options.keep:
        drop(index.cluster, index.name)
        if baseline:
            baseline.drop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--es")
    parser.add_argument("--index", help="by default, tagrank- and the name of the collection's file")
    parser.add_argument("--keep", action="store_true")
    parser.add_argument("--input", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="paper")
    parser.add_argument("--photos", type=int, default=PAPER_PHOTOS)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS[:2])
    parser.add_argument("--method", default=Settings.method)
    parser.add_argument("--requests", type=int, default=300)
    parser.add_argument("--warming", type=int, default=1_000, help="requests before the timed ones")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=60)
    main(parser.parse_args())

"""`tagrank sync` on a shop's index: a first run, an idle one, replaced and deleted documents, and the lag.

    python -m benchmarks.sync URL [--photos N] [--rate N] [--seconds N] [--steps passes watch]

It makes and deletes indexes named tagrank-benchmark-sync*. The lag of a change is the time from the shop's
write until a search of the shop's index finds the document by the relevance of its new tag.
"""

import argparse
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import msgspec
import numpy as np

from benchmarks.collection import collection
from benchmarks.timing import PROGRAM, run
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.elastic.client import Cluster, hits_of

PHOTOS, SHOP = "tagrank-benchmark-sync", "tagrank-benchmark-sync-shop"
STEPS = ("passes", "watch")
_MAPPING = {"dynamic": False, "properties": {"title": {"type": "text"}, "tags": {"type": "keyword"}}}
_WRITES_A_SECOND = 10


class Shop:
    def __init__(self, url: str, photos: int, spare: int) -> None:
        self.cluster, self._chance = Cluster.of(url).patient(60), random.Random(0)
        self.sync = ("sync", f"{url}/{SHOP}", "--es", url, "--index", PHOTOS)
        with collection(photos + spare).open("rb") as lines:
            self.records = list(map(msgspec.json.decode, islice(lines, photos)))
            self._spare = list(map(msgspec.json.decode, lines))

    def create(self) -> None:
        self.remove()
        settings = {"number_of_shards": 2, "number_of_replicas": 0}
        self.cluster.request("PUT", [SHOP], {"settings": settings, "mappings": _MAPPING})
        self.put(self.records)
        self._chance.shuffle(self.records)

    def remove(self) -> None:
        for name in self.cluster.request("GET", [f"{PHOTOS}*", "_settings"], expand_wildcards="all"):
            self.cluster.request("DELETE", [name])

    def put(self, records: list[dict]) -> None:
        Bulk(self.cluster, SHOP).write_all(
            [action("index", r["id"], msgspec.json.encode(r)) for r in records]
        )

    def delete(self, count: int) -> None:
        Bulk(self.cluster, SHOP).write_all([action("delete", self.records.pop()["id"]) for _ in range(count)])

    def some(self, count: int) -> list[dict]:
        return self._chance.sample(self.records, count)

    def change(self, count: int) -> list[tuple[str, str]]:
        """A tenth are deletions. Of the rest, half are new and half get a further tag. Gives ids and tags."""
        self.delete(count // 10)
        written = count - count // 10
        records = [self._spare.pop() for _ in range(written // 2)]
        # Each document changes once, or a later change could hide an earlier one.
        records += [self.records.pop() for _ in range(written - len(records))]
        tags = [self._chance.choice([t for t in ("heron", "ibis") if t not in r["tags"]]) for r in records]
        self.put(
            [record | {"tags": [*record["tags"], tag]} for record, tag in zip(records, tags, strict=True)]
        )
        return [(record["id"], tag) for record, tag in zip(records, tags, strict=True)]

    def searchable(self, changes: list[tuple[str, str]]) -> set[str]:
        found = set()
        for tag in {tag for _, tag in changes}:
            ids = [key for key, its_tag in changes if its_tag == tag][:10_000]
            query = {"bool": {"filter": [{"ids": {"values": ids}}, {"term": {"relevance": tag}}]}}
            body = {"query": query, "size": len(ids), "_source": False}
            found |= {hit["_id"] for hit in hits_of(self.cluster.search(SHOP, body))}
        return found

    def written(self) -> int:
        statistics = self.cluster.request("GET", [SHOP, "_stats", "indexing"])
        return statistics["_all"]["primaries"]["indexing"]["index_total"]


def passes(shop: Shop) -> None:
    def report(what: str, *command: str) -> None:
        before, cost = shop.written(), run(*command or shop.sync)
        print(f"{what:<44} {cost}  {shop.written() - before:>7,} written", flush=True)

    tenth = len(shop.records) // 10
    report(f"first run, {len(shop.records):,} documents")
    report("nothing changed")
    shop.put(shop.some(tenth))
    report(f"{tenth:,} replaced")
    shop.put([record | {"tags": record["tags"][1:]} for record in shop.some(100)])
    shop.delete(100)
    report("100 changed and 100 deleted")
    shop.put(shop.some(tenth))
    shop.cluster.refresh(SHOP)
    report(f"{tenth:,} replaced, by ingest", "ingest", *shop.sync[1:])
    report("  and then rerank --into", "rerank", "--new-only", "--into", SHOP, *shop.sync[2:])


def watch(shop: Shop, rate: int, seconds: int) -> None:
    run(*shop.sync)
    waiting: dict[str, tuple[str, float]] = {}

    def write() -> None:
        start = time.monotonic()
        for step in range(seconds * _WRITES_A_SECOND):
            time.sleep(max(start + step / _WRITES_A_SECOND - time.monotonic(), 0))
            now = time.monotonic()
            waiting.update({key: (tag, now) for key, tag in shop.change(rate // _WRITES_A_SECOND)})
        print(f"{rate * seconds / (time.monotonic() - start):.0f} changes a second for {seconds} s")

    with subprocess.Popen([PROGRAM, *shop.sync, "--watch"], stderr=subprocess.DEVNULL) as process:
        try:
            first = shop.change(2)
            while not shop.searchable(first) and process.poll() is None:
                time.sleep(0.2)
            with ThreadPoolExecutor(1) as thread:
                writer, lags = thread.submit(write), []
                while (waiting or not writer.done()) and process.poll() is None:
                    time.sleep(0.2)
                    found = shop.searchable([(key, tag) for key, (tag, _) in waiting.copy().items()])
                    lags += [time.monotonic() - waiting.pop(key)[1] for key in found]
                writer.result()
            assert process.poll() is None, "sync has ended"
        finally:
            process.terminate()
    median, high, most = np.percentile(lags, [50, 99, 100])
    print(
        f"lag of {len(lags):,} changes: median {median:.1f} s, 99% within {high:.1f} s, longest {most:.1f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--photos", type=int, default=30_000)
    parser.add_argument("--rate", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=150)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options = parser.parse_args()
    shop = Shop(options.url, options.photos, options.rate * options.seconds // 2 + 1)
    shop.create()
    try:
        if "passes" in options.steps:
            passes(shop)
        if "watch" in options.steps:
            watch(shop, options.rate, options.seconds)
    finally:
        shop.remove()

"""What search costs at the paper's size: the time of a query, and the time and space that `rerank` takes.

    python -m benchmarks.search_cost --es URL --earlier PROGRAM [--photos N | --input FILE] [--steps ...]

PROGRAM is the `tagrank` command of a build without inferred tags. The server must be idle.
The `latency` step needs the vision extra.
"""

import argparse
import resource
import subprocess
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from benchmarks.collection import PAPER_PHOTOS, collection
from benchmarks.timing import PROGRAM
from tagrank_es import Index, read_photos
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.elastic.client import Cluster
from tagrank_es.elastic.connection import Connection
from tagrank_es.elastic.schema.filters import EVERYTHING

STEPS = ("rerank", "latency")
OURS, EARLIER, VECTORS = "benchmark-search-ours", "benchmark-search-earlier", "benchmark-search-vectors"
QUERIES = 300
KNN_PHOTOS = 5_000  # A small graph is quick to build, and can only favour the baseline.
MEASURES = ("seconds", "client seconds", "server seconds", "bytes a photo")


def build(program: Path, url: str, name: str, photos: Path) -> np.ndarray:
    """Ingests and ranks, and measures the ranking."""
    cluster, where = _cluster(url), ["--es", url, "--index", name]
    remove(cluster, name)
    subprocess.run([program, "ingest", photos, *where], check=True, capture_output=True)
    before = _clocks(cluster)
    subprocess.run([program, "rerank", *where], check=True, capture_output=True)
    return _clocks(cluster) - before


def bytes_a_photo(cluster: Cluster, name: str) -> float:
    _merge(cluster, name)
    size = cluster.request("GET", [name, "_stats", "store"])["_all"]["primaries"]["store"]["size_in_bytes"]
    return size / cluster.count(name, EVERYTHING)


def compare_rerank(url: str, photos: Path, earlier: Path) -> None:
    costs = {}
    for program, name in ((earlier, EARLIER), (PROGRAM, OURS)):
        build(program, url, name, collection(1_000))  # Compiles, and warms the server.
        costs[name] = [*build(program, url, name, photos), bytes_a_photo(_cluster(url), name)]
    remove(_cluster(url), EARLIER)
    for measure, old, new in zip(MEASURES, costs[EARLIER], costs[OURS], strict=True):
        print(f"{measure:16} {old:8,.1f} {new:8,.1f}  {new / old:.2f} times", flush=True)


def latency(url: str, photos: Path) -> None:
    from tagrank_es.vision.tags import TagEmbedder

    index, embedder, chance = Index(url, OURS), TagEmbedder(), Random(0)
    # Drawn by use, so that common words, which match the most photos, come most often.
    lists = [photo.tags for photo in islice(read_photos(photos), 20_000) if len(photo.tags) >= 3]
    queries = [" ".join(chance.sample(chance.choice(lists), 1 + n % 3)) for n in range(4 * QUERIES)]
    _fill_with_vectors(_cluster(url), embedder.dimensions)

    def embed_and_search(text: str) -> None:
        knn = {"field": "vector", "query_vector": embedder.embed_query(f"{text}.").tolist(), "k": 10}
        index.cluster.search(VECTORS, {"knn": knn, "_source": False})

    ours = _times("tagrank", index.search, queries)
    theirs = _times("embedding and kNN", embed_and_search, queries[-2 * QUERIES :])
    print(f"tagrank takes {ours / theirs:.2f} times as long")
    remove(index.cluster, VECTORS)


def remove(cluster: Cluster, name: str) -> None:
    """With its state index."""
    for index in cluster.request("GET", [f"{name}*", "_alias"]):
        cluster.request("DELETE", [index])


def _cluster(url: str) -> Cluster:
    """A merge can take minutes."""
    return Cluster.of(Connection(url=url, timeout=3_600))


def _times(label: str, search: Callable[[str], Any], queries: list[str]) -> float:
    """All but the last queries only warm up."""
    times = []
    for text in queries:
        start = time.perf_counter()
        search(text)
        times.append(1_000 * (time.perf_counter() - start))
    median, slow = np.percentile(times[-QUERIES:], [50, 95])
    print(f"{label:18} median {median:.1f} ms, 95th percentile {slow:.1f} ms")
    return median


def _fill_with_vectors(cluster: Cluster, dimensions: int) -> None:
    remove(cluster, VECTORS)
    mapping = {"type": "dense_vector", "dims": dimensions, "index_options": {"type": "int8_hnsw"}}
    cluster.request("PUT", [VECTORS], {"mappings": {"properties": {"vector": mapping}}})
    random = np.random.default_rng(0)
    centres = random.normal(size=(100, dimensions))
    vectors = centres[random.integers(100, size=KNN_PHOTOS)] + random.normal(size=(KNN_PHOTOS, dimensions))
    documents = (f'{{"vector": {vector.round(2).tolist()}}}'.encode() for vector in vectors)
    Bulk(cluster, VECTORS).write_all([action("index", str(n), d) for n, d in enumerate(documents)])
    cluster.request("POST", [VECTORS, "_forcemerge"], max_num_segments="1")
    cluster.refresh(VECTORS)


def _merge(cluster: Cluster, name: str) -> None:
    """Replaced documents stay on disk until their retention lease has moved on, at the next sync."""
    cluster.request("PUT", [name, "_settings"], {"index.soft_deletes.retention_lease.period": "0s"})
    cluster.request("POST", [name, "_flush"])
    time.sleep(35)
    for step, options in (("_flush", {"force": "true"}), ("_forcemerge", {"max_num_segments": "1"})) * 2:
        cluster.request("POST", [name, step], **options)
        cluster.refresh(name)


def _clocks(cluster: Cluster) -> np.ndarray:
    nodes = cluster.request("GET", ["_nodes", "stats", "process"])["nodes"].values()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    server = sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1_000
    return np.array([time.perf_counter(), children.ru_utime + children.ru_stime, server])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--es", required=True)
    parser.add_argument("--earlier", type=Path)
    parser.add_argument("--photos", type=int, default=PAPER_PHOTOS)
    parser.add_argument("--input", type=Path)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options = parser.parse_args()
    if "rerank" in options.steps and not options.earlier:
        parser.error("the rerank step needs --earlier")
    source = options.input or collection(options.photos)
    if "rerank" in options.steps:
        compare_rerank(options.es, source, options.earlier)
    else:
        build(PROGRAM, options.es, OURS, source)
    if "latency" in options.steps:
        latency(options.es, source)

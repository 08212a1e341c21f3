"""What the benchmarks on Elasticsearch share."""

import time
from collections.abc import Callable
from typing import Any

from tagrank_es.elastic.client import Cluster


def drop(cluster: Cluster, name: str) -> None:
    for index in (f"{name}-v1", f"{name}-v1-state"):
        cluster.request("DELETE", [index], ignore_unavailable="true")


def timed(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def server_cpu(cluster: Cluster) -> float:
    """The seconds that its nodes have spent so far."""
    nodes = cluster.request("GET", ["_nodes", "stats", "process"])["nodes"].values()
    return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1_000

"""Going through an index's photos in the order of their hashes, and writing to it."""

from collections.abc import Iterator

from tagrank_es.columns.batch import HASH_LIMIT
from tagrank_es.elastic.bulk import Bulk
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.paging import live_pages
from tagrank_es.index.options import Pace, Slice
from tagrank_es.runtime.parallel import usable_cores

_MOST_THREADS = 8


def scan(cluster: Cluster, name: str, query: Json, **body: object) -> Iterator[list[Json]]:
    """Pages of hits, each with its version, and with its hash as its `sort`."""
    return live_pages(cluster, name, {"query": query, "sort": ["hash"], "seq_no_primary_term": True} | body)


def within(part: Slice) -> Json:
    low, high = (HASH_LIMIT * number // part.count for number in (part.number - 1, part.number))
    return {"range": {"hash": {"gte": low, "lte": high - 1}}}


def writer(cluster: Cluster, name: str, pace: Pace) -> Bulk:
    """If the index is deleted in mid-run, the writes fail, and do not make a plain index in its place."""
    return Bulk(cluster, name, pace.rate, require_alias="true")


def threads_of(pace: Pace) -> int:
    return pace.threads or min(usable_cores() + 2, _MOST_THREADS)

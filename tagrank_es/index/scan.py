"""Going through an index's photos in the order of their hashes, and writing to it."""

from collections.abc import Iterator

from tagrank_es.elastic.bulk import Bulk
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.paging import live_pages
from tagrank_es.elastic.state.store import State
from tagrank_es.index.options import Pace


def scan(state: State, query: Json, **body: object) -> Iterator[list[Json]]:
    """Pages of hits, each with its version, and with its hash as its `sort`."""
    body = {"query": query, "sort": ["hash"], "seq_no_primary_term": True} | body
    return live_pages(state.cluster, state.photos, body)


def writer(state: State, pace: Pace) -> Bulk:
    """If the index is deleted in mid-run, the writes fail, and do not make a plain index in its place."""
    return Bulk(state.cluster, state.photos, pace.rate, require_alias="true")

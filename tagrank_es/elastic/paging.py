"""Every hit of a search, a page at a time."""

from collections.abc import Iterator
from contextlib import suppress

from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.errors import ClusterError

PAGE_SIZE = 1_000
_KEEP_ALIVE = "10m"  # Between two pages.


def frozen_pages(cluster: Cluster, index: str, body: Json) -> Iterator[list[Json]]:
    """The hits of any index as it was at the start, in no order. `body` may set the page's `size`."""
    point = cluster.request("POST", [index, "_pit"], keep_alive=_KEEP_ALIVE)["id"]
    body = {"size": PAGE_SIZE, "sort": ["_shard_doc"], "track_total_hits": False} | body
    try:
        while True:
            answer = cluster.search(None, body | {"pit": {"id": point, "keep_alive": _KEEP_ALIVE}})
            point, hits = answer["pit_id"], hits_of(answer)
            if not hits:
                return
            body["search_after"] = hits[-1]["sort"]
            yield hits
    finally:
        with suppress(ClusterError):  # It expires by itself.
            cluster.patient(0).request("DELETE", ["_pit"], {"id": point})


def live_pages(cluster: Cluster, index: str, body: Json) -> Iterator[list[Json]]:
    """The hits in the order of the first field in the body's `sort`: a number that no two documents share.

    The server keeps nothing between pages, so this outlives a restart or the loss of a node.
    """
    page = {"size": PAGE_SIZE, "track_total_hits": False} | body
    while hits := hits_of(cluster.search(index, page)):
        # An index sorted by the field jumps to a range, where `search_after` would walk up to it.
        rest = {"range": {body["sort"][0]: {"gt": hits[-1]["sort"][0]}}}
        page["query"] = {"bool": {"filter": [body["query"], rest]}}
        yield hits
        if len(hits) < page["size"]:
            return

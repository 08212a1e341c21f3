"""Votes, counted by terms aggregations over the voters' documents."""

from collections.abc import Sequence
from itertools import pairwise

import msgspec
import numpy as np

from tagrank_es.arrays import Ints
from tagrank_es.bags import Bags
from tagrank_es.corpus.voters import NOBODY, Voters
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.records import MAX_TAGS

_BUCKETS = "aggregations.votes.buckets"


def count_votes(
    cluster: Cluster, index: str, tags: Bags, ballots: Sequence[Voters], depths: Sequence[int]
) -> Ints:
    """Each voter is counted once, in the band between two depths, and the bands are added up."""
    asked, cells, bodies = tags.lists(), [], []
    for ballot, voters in enumerate(ballots):
        for row, handles in enumerate(_handles(voters)):
            for level, (start, end) in enumerate(pairwise([0, *depths])):
                if asked[row] and handles[start:end]:
                    cells.append((ballot, level, row))
                    bodies.append(
                        _tally(handles[start:end], {"include": asked[row], "size": len(asked[row])})
                    )
    votes = np.zeros((len(ballots), len(depths), len(tags.ids)), np.int32)
    for (ballot, level, row), counts in zip(cells, _counts(cluster, index, bodies), strict=True):
        votes[ballot, level, tags.starts[row] : tags.starts[row + 1]] = [counts.get(t, 0) for t in asked[row]]
    return votes.cumsum(axis=1, dtype=np.int32)


def popular_tags(cluster: Cluster, index: str, ballots: Sequence[Voters], limit: int) -> list[Bags]:
    # Every shard reports all of its tags, or the sums over shards would be estimates.
    bodies = [
        _tally(handles, {"size": limit, "shard_size": max(limit, len(handles) * MAX_TAGS)})
        for voters in ballots
        for handles in _handles(voters)
    ]
    counts = iter(_counts(cluster, index, bodies))
    return [Bags.weighted([next(counts) for _ in voters.handles]) for voters in ballots]


def _handles(voters: Voters) -> list[list[int]]:
    return [row[row != NOBODY].tolist() for row in voters.handles]


def _tally(handles: list[int], terms: Json) -> bytes:
    aggregation = {"votes": {"terms": {"field": "tags", **terms}}}
    query = {"terms": {"hash": handles}}
    return msgspec.json.encode({"size": 0, "track_total_hits": False, "query": query, "aggs": aggregation})


def _counts(cluster: Cluster, index: str, bodies: list[bytes]) -> list[dict[str, int]]:
    answers = cluster.search_many(index, bodies, [_BUCKETS])
    buckets = (answer.get("aggregations", {}).get("votes", {}).get("buckets", ()) for answer in answers)
    return [{bucket["key"]: bucket["doc_count"] for bucket in some} for some in buckets]

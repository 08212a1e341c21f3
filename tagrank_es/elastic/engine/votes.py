"""Votes, counted by terms aggregations over the voters' documents."""

from collections.abc import Sequence
from itertools import pairwise

import msgspec
import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.schema.documents import with_hashes
from tagrank_es.engines.voters import NOBODY, Voters
from tagrank_es.records import MAX_TAGS
from tagrank_es.settings import MAX_K

Tally = tuple[Sequence[list[int]], Json]  # Groups of voters, and the options of the terms aggregation.


def count_votes(
    cluster: Cluster, index: str, tags: SparseRows, neighbours: Sequence[Voters], depths: Sequence[int]
) -> Ints:
    """Each voter is counted once, in the band between two depths, and the bands are added up."""
    handles, asked, bands = list(map(_handles, neighbours)), tags.lists(), list(pairwise([0, *depths]))
    tallies = {
        row: (
            [some[row][start:end] for some in handles for start, end in bands],
            {"include": own, "size": len(own)},
        )
        for row, own in enumerate(asked)
        if own and neighbours
    }
    votes = np.zeros((len(neighbours) * len(depths), len(tags.ids)), np.int32)
    for row, groups in zip(tallies, _count(cluster, index, list(tallies.values())), strict=True):
        entries = slice(*tags.starts[row : row + 2])
        votes[:, entries] = [[counts.get(tag, 0) for tag in asked[row]] for counts in groups]
    return votes.reshape(len(neighbours), len(depths), len(tags.ids)).cumsum(axis=1, dtype=np.int32)


def popular_tags(cluster: Cluster, index: str, neighbours: Sequence[Voters], limit: int) -> list[SparseRows]:
    # Every shard reports all of its tags, or the sums over shards would be estimates.
    terms = {"size": limit, "shard_size": MAX_K * MAX_TAGS}
    rows = _count(
        cluster, index, [(groups, terms) for groups in zip(*map(_handles, neighbours), strict=True)]
    )
    return [SparseRows.weighted([groups[voters] for groups in rows]) for voters in range(len(neighbours))]


def _handles(voters: Voters) -> list[list[int]]:
    return [row[row != NOBODY].tolist() for row in voters.handles]


def _count(cluster: Cluster, index: str, tallies: list[Tally]) -> list[list[dict[str, int]]]:
    """For each tally, the votes of each of its groups."""
    answers = cluster.search_many(index, [_body(*tally) for tally in tallies], ["aggregations"])
    counted = []
    for (groups, _), answer in zip(tallies, answers, strict=True):
        found = answer.get("aggregations", {}).get("groups", {}).get("buckets", {})
        buckets = (
            found[str(number)]["votes"]["buckets"] if group else () for number, group in enumerate(groups)
        )
        counted.append([{bucket["key"]: bucket["doc_count"] for bucket in some} for some in buckets])
    return counted


def _body(groups: Sequence[list[int]], terms: Json) -> bytes:
    """With no query above it, a filters aggregation visits just the documents that its filters find."""
    body: Json = {"size": 0, "track_total_hits": False}
    if filters := {str(number): with_hashes(group) for number, group in enumerate(groups) if group}:
        votes = {"votes": {"terms": {"field": "tags", **terms}}}
        body["aggs"] = {"groups": {"filters": {"filters": filters}, "aggs": votes}}
    return msgspec.json.encode(body)

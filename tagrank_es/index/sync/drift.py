"""Which old rankings the changes to the collection have affected most.

A tag's score moves with the share of its uses that are new, and with the share of all photos that are. A
photo's drift is the sum of both over its tags.
"""

import heapq
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import TypeVar

from tagrank_es.elastic.client import Json, hits_of
from tagrank_es.elastic.schema.filters import all_of, among, none_of
from tagrank_es.elastic.state.counts import value_counts
from tagrank_es.elastic.state.definition import read_definition
from tagrank_es.elastic.state.snapshot import read_snapshot
from tagrank_es.elastic.state.store import State
from tagrank_es.index.sync.ledger import Progress
from tagrank_es.runtime.parallel import chunks

Item = TypeVar("Item")

COLLECTION_SHARE = 0.1  # A ranking is due once this share of the photos has changed,
TAG_SHARE = 0.25  # or this share of the uses of one of its tags.
_KEPT_GENERATIONS = 100
_MOST_AGES = 8  # Generations are taken in so many groups.
_MOST_TAGS = 20_000
_MOST_CLAUSES = 400  # Elasticsearch takes at least 1,024.
_MOST_HITS = 10_000


def note_generation(state: State, progress: Progress) -> None:
    """Keep what the published statistics cover, so that later changes can be told from that."""
    if (snapshot := read_snapshot(state)) and snapshot.generation not in progress.generations:
        known = progress.generations | {snapshot.generation: (snapshot.newest, progress.deleted)}
        progress.generations = dict(sorted(known.items())[-_KEPT_GENERATIONS:])


def most_affected(state: State, frequencies: Mapping[str, int], progress: Progress, most: int) -> list[str]:
    """The ids of up to so many photos whose rankings are due, the greatest drift first."""
    if (snapshot := read_snapshot(state)) is None:
        return []
    collection = snapshot.counts.fingerprint(read_definition(state.cluster, state.photos).muted)
    stale, found = none_of({"term": {"ranking.collection": collection}}), list[tuple[float, str]]()
    for generations, ranked in _ages(state, stale):
        newest, deleted = progress.generations.get(generations[0], (ranked, 0))
        since = {"range": {"ingested": {"gt": newest, "lte": snapshot.newest}}}
        changed = state.cluster.count(state.photos, since) + progress.deleted - deleted
        new_uses = value_counts(state.cluster, state.photos, "tags", since)
        shares = heapq.nlargest(
            _MOST_TAGS, ((n / max(frequencies.get(tag, 0), n), tag) for tag, n in new_uses)
        )
        photos = all_of(stale, among("ranking.generation", generations))
        query = _by_drift(photos, min(changed / max(snapshot.documents, 1), 1), shares)
        body = {"query": query, "size": min(most, _MOST_HITS), "_source": False, "track_total_hits": False}
        found += [(hit["_score"], hit["_id"]) for hit in hits_of(state.cluster.search(state.photos, body))]
    return [photo_id for _, photo_id in heapq.nlargest(most, found)]


def _ages(state: State, stale: Json) -> Iterator[tuple[list[int], int]]:
    """Groups of the generations in use, oldest first, each with the time of its first ranking."""
    terms = {"field": "ranking.generation", "size": _MOST_HITS, "order": {"_key": "asc"}}
    aggregation = {"terms": terms, "aggs": {"first": {"min": {"field": "ranking.time"}}}}
    answer = state.cluster.search(state.photos, {"query": stale, "size": 0, "aggs": {"ages": aggregation}})
    for group in _in_groups(answer["aggregations"]["ages"]["buckets"], _MOST_AGES):
        yield [bucket["key"] for bucket in group], int(group[0]["first"]["value"])


def _by_drift(photos: Json, overall: float, shares: list[tuple[float, str]]) -> Json:
    """Tags with like shares go in one clause, since a query cannot have one for each."""
    clauses: list[Json] = [
        {"terms": {"tags": [tag for _, tag in group], "boost": fmean(share for share, _ in group)}}
        for group in _in_groups(shares, _MOST_CLAUSES)
    ]
    each_tag = {"field": "ranking.tag_count", "factor": overall, "missing": 1}
    clauses.append({"function_score": {"field_value_factor": each_tag}})
    if overall < COLLECTION_SHARE:
        photos = all_of(photos, among("tags", (tag for share, tag in shares if share >= TAG_SHARE)))
    return {"bool": {"filter": photos, "should": clauses}}


def _in_groups(items: list[Item], most: int) -> Iterator[list[Item]]:
    return chunks(items, max(-(-len(items) // most), 1))

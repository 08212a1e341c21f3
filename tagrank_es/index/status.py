"""How much an index holds, and how much of it needs a rerank."""

from msgspec import Struct

from tagrank_es.elastic.schema.filters import (
    EVERYTHING,
    PUBLIC,
    RANKED,
    all_of,
    ranked_from,
    ranked_with,
)
from tagrank_es.elastic.schema.rankings import Stamp
from tagrank_es.elastic.state.counts import count_index
from tagrank_es.elastic.state.definition import Definition
from tagrank_es.elastic.state.snapshot import read_snapshot
from tagrank_es.elastic.state.store import State
from tagrank_es.index.staleness import present_stamp, settings_of, usable
from tagrank_es.photo import Modality
from tagrank_es.settings import Settings


class Status(Struct):
    """What `tagrank status` prints."""

    index: str
    photos: int
    private: int
    with_concepts: dict[Modality, int]  # Of the public photos.
    with_vectors: dict[Modality, int]
    unranked: int
    stale: int  # Ranked, but not with the present settings and collection.
    other_settings: int  # Those of the stale whose scores are on another scale.
    generation: int | None  # None if the photos have changed since the statistics were counted.
    settings: Settings | None
    dense: bool
    places: str | None
    format: int
    muted: int  # Owners.


def status(state: State, definition: Definition) -> Status:
    cluster, name, muted = state.cluster, state.photos, definition.muted
    counts, snapshot = count_index(cluster, name), read_snapshot(state)
    if snapshot and (snapshot.token, snapshot.counts) != (definition.token, counts):
        snapshot = None
    stamp = Stamp(present_stamp(definition), counts.fingerprint(muted), 0)
    queries = {"all": EVERYTHING, "public": PUBLIC, "ranked": RANKED, "on scale": ranked_with(stamp.settings)}
    queries["current"] = all_of(usable(stamp.settings, muted), ranked_from(stamp))
    answer = cluster.search(name, {"size": 0, "aggs": {"photos": {"filters": {"filters": queries}}}})
    count = {key: bucket["doc_count"] for key, bucket in answer["aggregations"]["photos"]["buckets"].items()}
    return Status(
        index=name,
        photos=count["all"],
        private=count["all"] - count["public"],
        with_concepts=counts.with_concepts,
        with_vectors=counts.with_vectors,
        unranked=count["all"] - count["ranked"],
        stale=count["ranked"] - count["current"],
        other_settings=count["ranked"] - count["on scale"],
        generation=snapshot.generation if snapshot else None,
        settings=settings_of(definition) if definition.ranking else None,
        dense=definition.dense,
        places=definition.recipe.places.path if definition.recipe.places else None,
        format=definition.format,
        muted=len(muted),
    )

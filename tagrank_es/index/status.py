"""How much an index holds, and how much of it needs a rerank."""

from msgspec import Struct

from tagrank_es.elastic.state.counts import count_index
from tagrank_es.elastic.state.definition import Definition
from tagrank_es.elastic.state.snapshot import read_snapshot
from tagrank_es.elastic.state.store import State
from tagrank_es.index.relevance import Stamp
from tagrank_es.index.stored_settings import read_settings
from tagrank_es.photo import Modality
from tagrank_es.settings import Settings


class Status(Struct):
    index: str
    photos: int
    private: int
    with_concepts: dict[Modality, int]  # Of the public photos.
    with_vectors: dict[Modality, int]
    unranked: int
    stale: int  # Ranked, but not with the present settings and collection.
    other_settings: int  # Those of the stale whose scores are on another scale.
    generation: int | None  # None if no ingest has finished since the photos last changed.
    settings: Settings | None
    dense: bool
    places: str | None


def status(state: State, definition: Definition) -> Status:
    cluster, name = state.cluster, state.photos
    census, snapshot, stored = (
        count_index(cluster, name),
        read_snapshot(state),
        read_settings(state, definition.token),
    )
    if snapshot and (snapshot.token, snapshot.census) != (definition.token, census):
        snapshot = None
    queries = {"all": {"match_all": {}}, "ranked": {"exists": {"field": "ranking.settings"}}}
    queries["private"] = {"term": {"private": True}}
    if stored:
        stamp = Stamp(stored, snapshot.generation if snapshot else 0)
        queries |= {"current": stamp.current(), "on scale": stamp.current(new_only=True)}
    answer = cluster.search(name, {"size": 0, "aggs": {"photos": {"filters": {"filters": queries}}}})
    count = {key: bucket["doc_count"] for key, bucket in answer["aggregations"]["photos"]["buckets"].items()}
    return Status(
        index=name,
        photos=count["all"],
        private=count["private"],
        with_concepts=census.with_concepts,
        with_vectors=census.with_vectors,
        unranked=count["all"] - count["ranked"],
        stale=count["ranked"] - count.get("current", 0),
        other_settings=count["ranked"] - count.get("on scale", 0),
        generation=snapshot.generation if snapshot else None,
        settings=stored.settings if stored else None,
        dense=definition.dense,
        places=definition.recipe.places.path if definition.recipe.places else None,
    )

"""The statistics as the state index stores them: published after each change, and read by every client."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import Struct

from tagrank_es.columns.batch import Batch
from tagrank_es.elastic.errors import UnsuitableIndexError
from tagrank_es.elastic.state.counts import IndexCounts, count_index, tag_frequencies
from tagrank_es.elastic.state.definition import read_definition
from tagrank_es.elastic.state.sample import Sample, gather_sample
from tagrank_es.elastic.state.store import Blob, LostBlobError, State
from tagrank_es.engines.statistics import Statistics
from tagrank_es.photo import Modality
from tagrank_es.runtime.parallel import map_ahead

_HEAD = "statistics"


class Snapshot(Struct, frozen=True):
    token: str  # That of the index it describes.
    generation: int
    census: IndexCounts
    dimensions: dict[Modality, int]
    frequencies: Blob
    sample: Blob


def read_snapshot(state: State) -> Snapshot | None:
    return msgspec.convert(state.get(_HEAD)[0], Snapshot | None)


def publish(state: State, known: Sequence[Sample] = ()) -> Snapshot:
    """Refresh the index, and make a new generation if a public photo was added, changed or removed."""
    state.ensure()
    while True:
        head, version = state.get(_HEAD)
        old = msgspec.convert(head, Snapshot | None)
        new = _next(state, old, list(known))
        if new is old or state.swap(_HEAD, new, version):
            state.purge(new.generation, [new.frequencies, new.sample])
            return new


def statistics_of(state: State, snapshot: Snapshot) -> Statistics:
    census = snapshot.census

    def load_sample() -> Batch:
        try:
            packed = state.get_blob(snapshot.sample)
        except LostBlobError:  # It is read on first use, which may be generations later.
            packed = state.get_blob((read_snapshot(state) or snapshot).sample)
        return replace(Sample.unpack(packed).batch, vector_model=census.vector_model)

    return Statistics(
        generation=snapshot.generation,
        photos=census.photos,
        by_owner=census.by_owner,
        with_concepts=census.with_concepts,
        with_vectors=census.with_vectors,
        dimensions=snapshot.dimensions,
        vector_model=census.vector_model,
        frequencies=msgspec.json.decode(state.get_blob(snapshot.frequencies)),
        load_sample=load_sample,
    )


def no_statistics(name: str) -> UnsuitableIndexError:
    return UnsuitableIndexError(f"the index {name!r} has no statistics yet; let 'tagrank ingest' finish")


def _next(state: State, old: Snapshot | None, known: list[Sample]) -> Snapshot:
    cluster, index = state.cluster, state.photos
    definition = read_definition(cluster, index)
    cluster.refresh(index)
    census = count_index(cluster, index)
    if old and (old.token, old.census, old.dimensions) == (definition.token, census, definition.dimensions):
        return old
    if old and old.token == definition.token:
        with suppress(LostBlobError):
            known = [*known, Sample.unpack(state.get_blob(old.sample))]
    generation = old.generation + 1 if old else 1

    def stored(make: Callable[[], bytes]) -> Blob:
        return state.put_blob(f"{generation}-{secrets.token_hex(4)}", make(), generation)

    makers = (
        lambda: msgspec.json.encode(tag_frequencies(cluster, index)),
        lambda: gather_sample(cluster, index, known).pack(),
    )
    frequencies, sample = map_ahead(stored, makers, 2)
    return Snapshot(definition.token, generation, census, definition.dimensions, frequencies, sample)

"""The statistics as the state index stores them: published after a change, and read by every client.

Counting reads much of the index. So after a small change the snapshot may stay as it is, until `is_due`.
"""

import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct, field

from tagrank_es import mappings
from tagrank_es.columns.batch import HASH_LIMIT, Batch
from tagrank_es.elastic.errors import UnsuitableIndexError
from tagrank_es.elastic.schema.filters import EVERYTHING
from tagrank_es.elastic.state.counts import IndexCounts, count_index, highest, value_counts
from tagrank_es.elastic.state.definition import Definition, read_definition
from tagrank_es.elastic.state.sample import Sample, gather_sample
from tagrank_es.elastic.state.store import Blob, LostBlobError, State
from tagrank_es.engines.statistics import SAMPLE_SIZE, Statistics
from tagrank_es.photo import Modality
from tagrank_es.runtime.parallel import map_ahead

LAG = 0.05  # The share of the photos that may change before the statistics are counted again.
ALWAYS_CURRENT = 1_000  # An index of up to so many photos is counted after every change.
_HEAD = "statistics"


class Snapshot(Struct, frozen=True):
    token: str  # That of the index it describes.
    generation: int
    counts: IndexCounts = field(name="census")
    dimensions: dict[Modality, int]
    frequencies: Blob
    sample: Blob
    format: int = 1
    documents: int = 0  # Private ones too.
    newest: int = 0  # When the last of them was ingested.
    sample_limit: int = HASH_LIMIT - 1  # No photo with a higher hash is in the sample.
    withdrawn: tuple[int, ...] = ()  # The hashes of sampled photos that have since been deleted or hidden.


class Summary(NamedTuple):
    """What a snapshot holds, in memory."""

    generation: int
    counts: IndexCounts
    frequencies: Mapping[str, int]
    sample: Sample

    def statistics(self, dimensions: Mapping[Modality, int]) -> Statistics:
        return _statistics(self, dimensions, self.frequencies, lambda: self.sample.batch)


def read_snapshot(state: State) -> Snapshot | None:
    return msgspec.convert(state.get(_HEAD)[0], Snapshot | None)


def describes(snapshot: Snapshot | None, definition: Definition) -> bool:
    """Whether this release published the snapshot, and for this very index."""
    return snapshot is not None and (snapshot.token, snapshot.format) == (definition.token, mappings.FORMAT)


def is_due(
    state: State, definition: Definition, snapshot: Snapshot | None, coming: int = 0, drift: bool = True
) -> bool:
    """Whether the statistics must be counted again, once so many more photos have changed.

    Without `drift`, the number of changes does not count, since the caller recounts at its own time.
    """
    if snapshot is None or not describes(snapshot, definition) or snapshot.documents <= ALWAYS_CURRENT:
        return True
    if (other_vectors := snapshot.dimensions != definition.dimensions) or not drift:
        return other_vectors
    written = state.cluster.count(state.photos, {"range": {"ingested": {"gt": snapshot.newest}}})
    gone = snapshot.documents + written - state.cluster.count(state.photos, EVERYTHING)
    changed = coming + max(written, gone)
    return changed > LAG * snapshot.documents


def withdraw(state: State, hashes: Collection[int]) -> None:
    """Take deleted or hidden photos out of the sample at once, without counting anything again."""

    def change(head: object) -> Snapshot | None:
        old = msgspec.convert(head, Snapshot | None)
        if old is None or not (more := {h for h in hashes if h <= old.sample_limit} - {*old.withdrawn}):
            return None
        return msgspec.structs.replace(old, withdrawn=(*old.withdrawn, *more))

    if hashes:
        state.change(_HEAD, change)


def summarise(
    state: State, definition: Definition, counts: IndexCounts, known: Sequence[Sample] = ()
) -> Summary:
    """Count the index's tags and gather its sample. Photos among the `known` ones are not read again."""
    cluster, index, old = state.cluster, state.photos, read_snapshot(state)
    if old and describes(old, definition):
        with suppress(LostBlobError):
            known = [*known, Sample.unpack(state.get_blob(old.sample))]
    # The photos remember their generations, even if the state index has been lost.
    generation = max(old.generation if old else 0, highest(cluster, index, "ranking.generation")) + 1
    frequencies = dict(value_counts(cluster, index, "tags"))
    return Summary(generation, counts, frequencies, gather_sample(cluster, index, known))


def publish(state: State, known: Sequence[Sample] = (), expected: Summary | None = None) -> Snapshot:
    """Refresh the index, and make a new generation if a public photo was added, changed or removed.

    What the caller has in memory spares reading it back: `known` photos, or all that is `expected`.
    """
    state.ensure()
    while True:
        head, version = state.get(_HEAD)
        old = msgspec.convert(head, Snapshot | None)
        new = _next(state, old, known, expected)
        if new == old or state.swap(_HEAD, new, version):
            state.purge(new.generation, [new.frequencies, new.sample])
            return new


def statistics_of(state: State, snapshot: Snapshot) -> Statistics:
    def load_sample() -> Batch:
        if snapshot.format != mappings.FORMAT:  # Its sample lacks fields, and a reader cannot mend that.
            return gather_sample(state.cluster, state.photos, []).batch
        try:
            batch = Sample.unpack(state.get_blob(snapshot.sample)).batch
        except LostBlobError:  # It is read on first use, which may be generations later.
            batch = Sample.unpack(state.get_blob((read_snapshot(state) or snapshot).sample)).batch
        kept = ~np.isin(batch.hashes, np.array(snapshot.withdrawn, np.int64))
        return batch if kept.all() else batch.take(np.flatnonzero(kept))

    frequencies = msgspec.json.decode(state.get_blob(snapshot.frequencies))
    return _statistics(snapshot, snapshot.dimensions, frequencies, load_sample)


def no_statistics(name: str) -> UnsuitableIndexError:
    return UnsuitableIndexError(
        f"the index {name!r} has no statistics yet; let 'tagrank ingest' finish, or run 'tagrank rerank'"
    )


def _statistics(
    source: Snapshot | Summary,
    dimensions: Mapping[Modality, int],
    frequencies: Mapping[str, int],
    load_sample: Callable[[], Batch],
) -> Statistics:
    counts = source.counts
    return Statistics(
        generation=source.generation,
        photos=counts.photos,
        by_owner=counts.by_owner,
        with_concepts=counts.with_concepts,
        with_vectors=counts.with_vectors,
        dimensions=dimensions,
        vector_model=counts.vector_model,
        frequencies=frequencies,
        load_sample=lambda: replace(load_sample(), vector_model=counts.vector_model),
    )


def _next(state: State, old: Snapshot | None, known: Sequence[Sample], expected: Summary | None) -> Snapshot:
    cluster, index = state.cluster, state.photos
    definition = read_definition(cluster, index)
    cluster.refresh(index)
    documents, newest = cluster.count(index, EVERYTHING), highest(cluster, index, "ingested")
    counts = count_index(cluster, index)
    same = old and (old.counts, old.dimensions) == (counts, definition.dimensions)
    if old and same and describes(old, definition) and state.has_blobs([old.frequencies, old.sample]):
        return msgspec.structs.replace(old, documents=documents, newest=newest, withdrawn=())
    if expected is None or expected.counts != counts:
        expected = summarise(state, definition, counts, [*known, expected.sample] if expected else known)
    summary, generation = expected, max(expected.generation, old.generation + 1 if old else 1)

    def stored(data: bytes) -> Blob:
        return state.put_blob(f"{generation}-{secrets.token_hex(4)}", data, generation)

    frequencies, sample = map_ahead(
        stored, (msgspec.json.encode(summary.frequencies), summary.sample.pack()), 2
    )
    hashes = summary.sample.batch.hashes
    limit = int(hashes[-1]) if len(hashes) >= SAMPLE_SIZE else HASH_LIMIT - 1
    described = (definition.token, generation, counts, definition.dimensions, frequencies, sample)
    return Snapshot(*described, mappings.FORMAT, documents, newest, limit)

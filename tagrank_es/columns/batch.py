"""Photos as columns of arrays: what engines and methods work on. One photo is a batch of one."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import blake2b

import numpy as np
from msgspec import Struct

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import Numbering, RowStack, SparseRows
from tagrank_es.columns.vectors import one_model
from tagrank_es.errors import RecordError, UnknownPhotoError
from tagrank_es.photo import MODALITIES, Location, Modality, tag_key

HASH_LIMIT = 2**63
_EPOCH, _DAY = datetime(1970, 1, 1), timedelta(days=1)


def stable_hashes(names: Iterable[str], kind: bytes = b"") -> Ints:
    """The first 63 bits of each name's 8-byte BLAKE2b. Indexes store them, so they never change."""
    digests = b"".join([blake2b(name.encode(), digest_size=8, person=kind).digest() for name in names])
    return (np.frombuffer(digests, ">u8") >> np.uint64(1)).astype(np.int64)


def owner_hashes(owners: Sequence[str | None], photo_hashes: Ints) -> Ints:
    """A photo with no owner is its own owner."""
    hashes = photo_hashes.copy()
    hashes[np.array([owner is not None for owner in owners], np.bool_)] = stable_hashes(
        [owner for owner in owners if owner is not None], b"owner"
    )
    return hashes


def coordinates_of(locations: Iterable[Location | None]) -> Floats:
    """A row of latitude and longitude for each, or of NaN."""
    pairs = [(place.lat, place.lon) if place else (np.nan, np.nan) for place in locations]
    return np.array(pairs, np.float64).reshape(-1, 2)


def days_of(times: Iterable[datetime | None]) -> Floats:
    """Days since 1970, or NaN."""
    return np.array([(time - _EPOCH) / _DAY if time else np.nan for time in times], np.float64)


class Details(Struct, frozen=True, gc=False):
    """The fields of a photo that stay text."""

    owner: str | None = None
    title: str = ""
    description: str = ""
    url: str | None = None
    file: str | None = None
    link: str | None = None


@dataclass(frozen=True, eq=False)
class Batch:
    ids: list[str]
    hashes: Ints  # Of the ids. They break ties and choose samples.
    owners: Ints  # Hashes too.
    private: Flags
    spellings: SparseRows  # The tags as typed, in the owner's order.
    autotags: SparseRows  # The visual concepts with their confidences, as given.
    concepts: dict[Modality, SparseRows]  # Unit vectors. A modality that no photo has may be absent.
    vectors: dict[Modality, Floats]  # Unit rows, or zeros where a photo has none.
    coordinates: Floats  # See `coordinates_of`
    days: Floats  # and `days_of`.
    details: list[Details]
    vector_model: str | None = None
    modalities: frozenset[Modality] = frozenset(MODALITIES)  # Those whose concepts have been made.

    @classmethod
    def bare(cls, hashes: Ints, owners: Ints) -> "Batch":
        """Public photos of which nothing else is known."""
        size = len(hashes)
        nothing, nowhere = SparseRows.empty(size), np.full((size, 2), np.nan)
        identity = ([""] * size, hashes, owners, np.zeros(size, np.bool_))
        return cls(*identity, nothing, nothing, {}, {}, nowhere, np.full(size, np.nan), [Details()] * size)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def tags(self) -> SparseRows:
        """`spellings`, entry for entry, in the form in which tags match."""
        return self.spellings.renamed(tag_key)

    def location(self, row: int) -> Location | None:
        lat, lon = self.coordinates[row].tolist()
        return None if math.isnan(lat) else Location(lat, lon)

    def has_concepts(self, modality: Modality) -> Flags:
        sparse = self.concepts.get(modality)
        return np.zeros(len(self), np.bool_) if sparse is None else sparse.sizes > 0

    def has_vector(self, modality: Modality) -> Flags:
        vectors = self.vectors.get(modality)
        return np.zeros(len(self), np.bool_) if vectors is None else np.asarray(vectors.any(axis=1))

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {photo_id: row for row, photo_id in enumerate(self.ids)}

    def __contains__(self, photo_id: str) -> bool:
        return photo_id in self._row_of

    def rows_of(self, ids: Iterable[str]) -> Ints:
        try:
            return np.array([self._row_of[photo_id] for photo_id in ids], np.int64)
        except KeyError as error:
            raise UnknownPhotoError(f"no photo has the id {error.args[0]!r}") from None

    def take(self, rows: Ints) -> "Batch":
        return Batch(
            [self.ids[row] for row in rows.tolist()],
            self.hashes[rows],
            self.owners[rows],
            self.private[rows],
            self.spellings.take(rows),
            self.autotags.take(rows),
            {modality: sparse.take(rows) for modality, sparse in self.concepts.items()},
            {modality: vectors[rows] for modality, vectors in self.vectors.items()},
            self.coordinates[rows],
            self.days[rows],
            list(map(self.details.__getitem__, rows.tolist())),
            self.vector_model,
            self.modalities,
        )

    def pieces(self, size: int) -> Iterator["Batch"]:
        for start in range(0, len(self), size):
            yield self if len(self) <= size else self.take(np.arange(start, min(start + size, len(self))))

    @classmethod
    def stack(cls, parts: Iterable["Batch"], numberings: Mapping[str, Numbering] = {}) -> "Batch":
        """The photos of all parts, one part after another. The parts may come as a stream.

        `numberings` are those that the parts share, if any: for "tags" and for each modality.
        """
        ids: list[str] = []
        details: list[Details] = []
        empty = cls.bare(*np.zeros((2, 0), np.int64))
        columns = [(empty.hashes, empty.owners, empty.private, empty.coordinates, empty.days)]
        spellings, autotags = RowStack(numberings.get("tags")), RowStack(numberings.get("visual"))
        concepts: dict[Modality, RowStack] = {}
        blocks, model, made = [], None, frozenset(MODALITIES)
        for part in parts:
            for modality, sparse in part.concepts.items():
                concepts.setdefault(modality, RowStack(numberings.get(modality))).add(sparse, len(ids))
            ids += part.ids
            columns.append((part.hashes, part.owners, part.private, part.coordinates, part.days))
            details += part.details
            made &= part.modalities
            spellings.add(part.spellings)
            autotags.add(part.autotags)
            blocks.append((len(part), part.vectors))
            model = one_model([model, part.vector_model])
        hashes, owners, private, coordinates, days = map(np.concatenate, zip(*columns, strict=True))
        return cls(
            ids,
            hashes,
            owners,
            private,
            spellings.finish(),
            autotags.finish(),
            {modality: concepts.pop(modality).finish(len(ids)) for modality in sorted(concepts)},
            {
                modality: stack_vectors([(rows, vectors.get(modality)) for rows, vectors in blocks])
                for modality in sorted({modality for _, vectors in blocks for modality in vectors})
            },
            coordinates,
            days,
            details,
            model,
            made,
        )


def stack_vectors(blocks: Sequence[tuple[int, Floats | None]]) -> Floats:
    """One matrix from blocks of so many rows, with zeros for the blocks that are None."""
    sizes = sorted({block.shape[-1] for _, block in blocks if block is not None})
    if len(sizes) > 1:
        raise RecordError(f"vectors of {sizes[0]} and of {sizes[-1]} numbers cannot be compared")
    matrix, start = np.zeros((sum(rows for rows, _ in blocks), sizes[0]), np.float32), 0
    for rows, block in blocks:
        if block is not None:
            matrix[start : start + rows] = block
        start += rows
    return matrix

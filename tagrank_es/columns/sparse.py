"""A sparse row of weighted names for each photo, as in a CSR matrix: the shape of tags and of concepts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, islice, pairwise, repeat
from typing import Any, TypeVar

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, places_in

Item = TypeVar("Item")


class Numbering:
    """Gives each new name the next number."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._numbers = defaultdict[str, int](count().__next__)

    def number(self, names: Iterable[str], total: int) -> Ints:
        ids = np.fromiter(map(self._numbers.__getitem__, names), np.int32, total)
        self.names += reversed([*islice(reversed(self._numbers), len(self._numbers) - len(self.names))])
        return ids


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Row r holds the entries from `starts[r]` to `starts[r + 1]`, in their order.

    Entry e is the name `names[ids[e]]` with the weight `weights[e]`. Whatever is known of each
    entry, such as its votes or its score, is an array of the same length as `ids`.
    """

    starts: Ints
    ids: Ints
    weights: Floats
    names: list[str]

    @classmethod
    def of(cls, rows: Sequence[Collection[str]], numbering: Numbering | None = None) -> "SparseRows":
        """From lists of names, each of weight 1."""
        starts = _starts(np.fromiter(map(len, rows), np.int64, len(rows)))
        numbering = numbering or Numbering()
        ids = numbering.number(chain.from_iterable(rows), starts[-1])
        return cls(starts, ids, _ones(len(ids)), numbering.names)

    @classmethod
    def empty(cls, size: int) -> "SparseRows":
        return cls(np.zeros(size + 1, np.int64), np.zeros(0, np.int32), _ones(0), [])

    @classmethod
    def weighted(
        cls, rows: Sequence[Mapping[str, float]], numbering: Numbering | None = None
    ) -> "SparseRows":
        weights = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float64)
        return replace(cls.of(rows, numbering), weights=weights)

    @classmethod
    def from_entries(
        cls, size: int, rows: Ints, ids: Ints, weights: Floats, names: list[str]
    ) -> "SparseRows":
        """From entries in any order of rows. Within a row they keep their order."""
        order = np.argsort(rows, kind="stable")
        starts = _starts(np.bincount(rows, minlength=size))
        return cls(starts, ids[order].astype(np.int32), weights[order], names)

    @classmethod
    def from_matrix(cls, matrix: Any, names: list[str]) -> "SparseRows":
        """From a SciPy CSR array with a column for each name."""
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data, names)

    @classmethod
    def stack(cls, parts: Iterable["SparseRows"]) -> "SparseRows":
        """The rows of all parts, one part after another."""
        stack = RowStack()
        for part in parts:
            stack.add(part)
        return stack.finish()

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def rows(self) -> Ints:
        """The row of each entry."""
        return np.arange(len(self), dtype=np.int32).repeat(self.sizes)

    @property
    def positions(self) -> Ints:
        """The place of each entry within its row."""
        return np.arange(len(self.ids)) - self.starts[:-1].repeat(self.sizes)

    @cached_property
    def numbering(self) -> dict[str, int]:
        return dict(zip(self.names, count()))

    def ids_in(self, numbering: Mapping[str, int], missing: int = -1) -> Ints:
        """Each entry's number in another vocabulary."""
        return np.fromiter(map(numbering.get, self.names, repeat(missing)), np.int32, len(self.names))[
            self.ids
        ]

    def take(self, rows: Ints) -> "SparseRows":
        """These rows, with just the names that they use."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        starts = _starts(sizes)
        entries = np.arange(starts[-1]) + (self.starts[rows] - starts[:-1]).repeat(sizes)
        return SparseRows(starts, self.ids[entries], self.weights[entries], self.names).compact()

    def compact(self) -> "SparseRows":
        """The same rows, without unused names."""
        used = np.zeros(len(self.names), np.bool_)
        used[self.ids] = True
        kept = used.nonzero()[0]
        new_ids = np.empty(len(self.names), np.int32)
        new_ids[kept] = np.arange(len(kept))
        return replace(self, ids=new_ids[self.ids], names=list(map(self.names.__getitem__, kept.tolist())))

    def where(self, keep: Flags) -> "SparseRows":
        """The same rows, with just the flagged entries."""
        if keep.all():
            return self
        return SparseRows(_starts(keep)[self.starts], self.ids[keep], self.weights[keep], self.names)

    def is_first(self) -> Flags:
        """Whether each entry is the first with its name in its row."""
        flags = np.zeros(len(self.ids), np.bool_)
        flags[np.unique(self.rows * np.int64(len(self.names)) + self.ids, return_index=True)[1]] = True
        return flags

    def found_in(self, other: "SparseRows") -> Flags:
        """Whether each entry's name is in the same row of `other`."""
        size, theirs = np.int64(len(self.names) + 1), other.ids_in(self.numbering)
        return places_in(np.sort(other.rows * size + theirs + 1), self.rows * size + self.ids + 1) >= 0

    def without(self, other: "SparseRows") -> "SparseRows":
        return self.where(~self.found_in(other))

    def beside(self, other: "SparseRows") -> "SparseRows":
        """Each row, followed by the same row of `other`."""
        both = SparseRows.stack([self, other])
        return SparseRows.from_entries(
            len(self), both.rows % max(len(self), 1), both.ids, both.weights, both.names
        )

    def alphabetical_ranks(self) -> Ints:
        """For each name, its place among the sorted names."""
        return np.array(sorted(range(len(self.names)), key=self.names.__getitem__), np.int64).argsort()

    def heaviest(self, limit: int) -> "SparseRows":
        """Each row's heaviest entries, heaviest first. Ties go by name."""
        order = np.lexsort((self.alphabetical_ranks()[self.ids], -self.weights, self.rows))
        ordered = replace(self, ids=self.ids[order], weights=self.weights[order])
        return ordered.where(self.positions < limit)

    def renamed(self, rename: Callable[[str], str]) -> "SparseRows":
        if (renamed := list(map(rename, self.names))) == self.names:
            return self
        merged = SparseRows.of([renamed])
        return replace(self, ids=merged.ids[self.ids], names=merged.names)

    def each(self, describe: Callable[[str], Any], dtype: type = np.float64) -> Any:
        """An array of what `describe` says of each entry's name. It is asked once a name."""
        return np.fromiter(map(describe, self.names), dtype, len(self.names))[self.ids]

    def row_sums(self, values: Floats | Ints | Flags) -> Floats:
        return np.bincount(self.rows, values, minlength=len(self)).astype(np.float64, copy=False)

    def split(self, items: list[Item]) -> list[list[Item]]:
        """One item an entry, cut into rows."""
        return [items[start:end] for start, end in pairwise(self.starts.tolist())]

    def entry_names(self) -> list[str]:
        return list(map(self.names.__getitem__, self.ids.tolist()))

    def lists(self) -> list[list[str]]:
        return self.split(self.entry_names())

    def dicts(self) -> list[dict[str, float]]:
        pairs = list(zip(self.entry_names(), self.weights.tolist(), strict=True))
        return [dict(row) for row in self.split(pairs)]

    def matrix(self, numbering: Mapping[str, int] | None = None) -> Any:
        """A SciPy CSR array, over these names or over those of another vocabulary."""
        from scipy.sparse import csr_array

        sparse, width = self, len(self.names)
        if numbering is not None:
            ids = self.ids_in(numbering)
            sparse, width = replace(self, ids=ids).where(ids >= 0), len(numbering)
        return csr_array((sparse.weights, sparse.ids, sparse.starts), shape=(len(self), width), copy=True)


class RowStack:
    """Sparse rows that grow by whole parts. A part's names are merged at once, so it need not be kept."""

    def __init__(self, numbering: Numbering | None = None) -> None:
        """Parts that were made with this `numbering` need no merging."""
        self.rows = 0
        self._numbering = numbering or Numbering()
        self._parts: list[tuple[Ints, Ints, Floats]] = []

    def add(self, part: SparseRows, first_row: int = 0) -> None:
        """Any rows that are missing before `first_row` stay empty."""
        is_ours = part.names is self._numbering.names
        ids = part.ids if is_ours else self._numbering.number(part.names, len(part.names))[part.ids]
        sizes = np.concatenate([np.zeros(max(first_row - self.rows, 0), np.int64), part.sizes])
        self._parts.append((sizes, ids, part.weights))
        self.rows += len(sizes)

    def finish(self, rows: int = 0) -> SparseRows:
        """With empty rows at the end, up to so many."""
        self.add(SparseRows.empty(0), rows)
        sizes, ids, weights = map(np.concatenate, zip(*self._parts, strict=True))
        return SparseRows(_starts(sizes), ids, weights, self._numbering.names)


def _starts(sizes: Ints | Flags) -> Ints:
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts


def _ones(size: int) -> Floats:
    return np.ones(size, np.float32)

"""The senses that may spread from one photo to another, and the sample's photos that carry them."""

from dataclasses import replace
from typing import Any

import numpy as np

from tagrank_es.columns.arrays import Flags, Ints, places_in
from tagrank_es.columns.batch import Batch, stable_hashes
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.inference.categories import categories_of, with_categories
from tagrank_es.methods.inference.words import concept_senses
from tagrank_es.methods.voices import Voices
from tagrank_es.photo import KINDS, Kind

FEWEST_VOICES = 3
SUBJECT = KINDS.index("subject")
_MOST_SENSES = 16_384
_MOST_SIGHTINGS = 10
_LONG_LIST = 10  # Two people seldom agree on so many tags by chance.
_NEVER_SPREAD: tuple[Kind, ...] = ("person", "gear", "admin")
_SHARE_THAT_BARS = 0.25  # A word that is somebody's name this often is not passed on.


class Vocabulary:
    """The senses that several independent voices use, commonest first and those of no known kind last.

    Attributes:
        names: The senses.
        kinds: For each, a place in `KINDS`.
        senses: Those of all the sample's tags, entry for entry.
        voices: For each photo of the sample, a number for whoever tagged it.
        is_thing: For each, whether it is a common word rather than a name.
        typed: A sparse matrix of the sample's photos by these senses.
        uses: The same with their categories, so that a poodle counts as a dog too.
        seen: The same for the visual concepts that have a sense's name.
        examples: As `uses`, with one photo for each voice's use of a sense, so that bulk tagging counts once.
        shares: For each sense, the share of the sample's photos that carry it.
        seen_shares: The same for `seen`.
        typed_outright: For each sense, the share of its uses that name it, and not just one of its members.
    """

    def __init__(self, statistics: Statistics, lexicon: Lexicon) -> None:
        sample = statistics.sample
        self.voices: Ints = np.unique(statistics.derive(Voices)(sample), return_inverse=True)[1]
        self.senses = senses = lexicon.senses(sample.tags)
        self._lists = _pasted_lists(senses)
        # Here each entry's weight is its kind. A category is of the kind that its members are, a subject.
        typed = replace(senses, weights=lexicon.kinds(sample.tags).astype(np.float32))
        meant = typed.beside(categories_of(lexicon).broader(typed.where(typed.weights == SUBJECT)))
        concepts = sample.concepts.get("visual", SparseRows.empty(len(sample)))
        seen = with_categories(concept_senses(concepts, lexicon), lexicon)
        self.names, self.kinds = self._choose(meant, meant.weights.astype(np.int64), seen)
        self.numbering = {name: number for number, name in enumerate(self.names)}
        self.seen = self.matrix(seen)
        self.is_thing = self.of_kinds("subject", "style", "time")
        self.typed, self.uses = self.matrix(senses), self.matrix(meant)
        self.examples = self.once_a_voice(self.uses)
        self.shares = self.uses.sum(axis=0) / max(len(sample), 1)
        self.seen_shares = self.seen.sum(axis=0) / max(len(sample), 1)
        self.typed_outright = self.typed.sum(axis=0) / self.uses.sum(axis=0)
        self._owners, owner_of = np.unique(sample.owners, return_inverse=True)
        used = self.uses.tocoo()
        self._owned = np.unique(owner_of[used.row] * len(self) + used.col)
        self._is_shared = self._shared(sample, owner_of)

    def __len__(self) -> int:
        return len(self.names)

    def matrix(self, senses: SparseRows) -> Any:
        """A sparse matrix with 1 where a row has a sense of the vocabulary."""
        matrix = senses.matrix(self.numbering).astype(np.float32)
        matrix.sum_duplicates()
        matrix.data[:] = 1
        return matrix

    def among(self, senses: SparseRows) -> SparseRows:
        """Just the entries that are senses of the vocabulary."""
        return senses.where(senses.ids_in(self.numbering) >= 0)

    def once_a_voice(self, matrix: Any) -> Any:
        """A sparse matrix of the sample's photos, with just the first entry of each voice in each column."""
        rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
        first = matrix.copy()
        first.data *= self._counts(rows, matrix.indices, matrix.shape[1])
        first.eliminate_zeros()
        return first

    def of_kinds(self, *kinds: Kind) -> Flags:
        """Whether each sense is of one of these kinds."""
        return np.isin(self.kinds, [KINDS.index(kind) for kind in kinds])

    def may_spread(self, ids: Ints, rows: Ints, batch: Batch) -> Flags:
        """Whether each sense may go to the photo in that row.

        What few owners use stays with them. If it is of no known kind it may be a name, and goes nowhere.
        """
        owner = places_in(self._owners, batch.owners)
        if len(self._owners) == 1:  # One person's library, where a photo need not say whose it is.
            owner[batch.owners == batch.hashes] = 0
        allowed = self._is_shared[ids]
        rest = np.flatnonzero(~allowed & ~self.of_kinds("other")[ids])
        allowed[rest] = places_in(self._owned, owner[rows[rest]] * len(self) + ids[rest]) >= 0
        return allowed

    def _counts(self, rows: Ints, ids: Ints, size: int) -> Flags:
        """Whether each use is the first by its voice, and the first in any copy of its list."""
        return _is_first(self.voices[rows] * size + ids) & _is_first(self._lists[rows] * size + ids)

    def _shared(self, sample: Batch, owner_of: Ints) -> Flags:
        """Whether several owners use each sense. Photos that name no owner can vouch only for known words."""
        used = self.examples.tocoo()
        is_named = (sample.owners != sample.hashes)[used.row]
        counted = _is_first(owner_of[used.row] * len(self) + used.col)
        counted &= is_named | ~self.of_kinds("other")[used.col]
        return np.bincount(used.col[counted], minlength=len(self)) >= FEWEST_VOICES

    def _choose(self, senses: SparseRows, kinds: Ints, seen: SparseRows) -> tuple[list[str], Ints]:
        size = len(senses.names)
        counted = self._counts(senses.rows, senses.ids, size)
        cells = senses.ids[counted].astype(np.int64) * len(KINDS) + kinds[counted]
        by_kind = np.bincount(cells, minlength=size * len(KINDS)).reshape(size, len(KINDS))
        voices = by_kind.sum(axis=1)
        barred = by_kind[:, [KINDS.index(kind) for kind in _NEVER_SPREAD]].sum(axis=1)
        fit = np.flatnonzero((voices >= FEWEST_VOICES) & (barred < _SHARE_THAT_BARS * voices)).tolist()
        # Dates cannot be told from a photo, though seasons and times of day can.
        is_time = by_kind.argmax(axis=1) == KINDS.index("time")
        fit = [sense for sense in fit if senses.names[sense].isalpha() or not is_time[sense]]
        # A tagger's concept of the same name makes up for few uses.
        sightings = np.bincount(seen.ids_in(senses.numbering) + 1, minlength=size + 1)[1:]
        voices += sightings.clip(max=_MOST_SIGHTINGS)
        is_unknown = by_kind.argmax(axis=1) == KINDS.index("other")
        chosen = sorted(fit, key=lambda n: (is_unknown[n], -voices[n], senses.names[n]))[:_MOST_SENSES]
        return [senses.names[sense] for sense in chosen], by_kind[chosen].argmax(axis=1)


def commonest_names(rows: SparseRows, fewest: int, most: int | None = None) -> dict[str, int]:
    """Numbers the names that so many rows have, in an order that depends on nothing but the rows."""
    counts = np.bincount(rows.ids, minlength=len(rows.names))
    common = np.flatnonzero(counts >= fewest).tolist()
    ordered = sorted(common, key=lambda name: (-counts[name], rows.names[name]))[:most]
    return {rows.names[name]: number for number, name in enumerate(ordered)}


def unweighted(rows: SparseRows) -> SparseRows:
    """The same rows with every weight at 1."""
    return replace(rows, weights=np.ones(len(rows.ids), np.float32))


def _pasted_lists(senses: SparseRows) -> Ints:
    """A number for each photo, which long lists of nearly the same tags mostly share. It is a MinHash."""
    repeated = senses.where(np.bincount(senses.ids, minlength=len(senses.names))[senses.ids] > 1)
    hashes = stable_hashes(repeated.names)[repeated.ids] >> 2
    ordered = hashes[np.lexsort((hashes, repeated.rows))]
    long = np.flatnonzero(repeated.sizes >= _LONG_LIST)
    groups = -np.arange(1, len(senses) + 1)
    groups[long] = ordered[repeated.starts[long, None] + np.arange(3)].sum(axis=1)
    return np.unique(groups, return_inverse=True)[1]


def _is_first(numbers: Ints) -> Flags:
    flags = np.zeros(len(numbers), np.bool_)
    flags[np.unique(numbers, return_index=True)[1]] = True
    return flags

"""The snapshot's sample as the learned method reads it: tags as senses, counted in weighted voices."""

from functools import cached_property

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled, places_in
from tagrank_es.columns.batch import Batch, stable_hashes
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import WeightedVoters
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.voters import VoterTable
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.usage import TagUsage, distinct
from tagrank_es.methods.voices import Voices, mix_hashes
from tagrank_es.photo import KINDS

# Two lists with a Jaccard similarity of J agree in one band of MinHash with a chance of J ** 6.
_BANDS, _HASHES_A_BAND = 4, 6
_MULTIPLIERS = mix_hashes(np.arange(1, _BANDS * _HASHES_A_BAND + 1)) | 1
_SHORTEST_COPY = 5  # Different owners arrive at a shorter list by chance.
_PASTED_TO_HALVE = 3  # An owner who pastes so many subjects on every photo has half a vote.
_LEAST_OWNERLESS_WEIGHT = 0.2


class SampleSenses:
    """Get it from `statistics.derive(SampleSenses, lexicon)`.

    Attributes:
        voices: Gives the voice of each photo of a batch.
        by_owner: Who uses each sense, where a burst stands in for a missing owner.
        by_voice: The same by voice, with weights.
    """

    def __init__(self, statistics: Statistics, lexicon: Lexicon) -> None:
        self.lexicon, self.photos, self.voices = lexicon, statistics.sample, statistics.derive(Voices)
        sample, voices = self.photos, self.voices(self.photos)
        self.entry_senses = lexicon.senses(sample.tags)
        senses = distinct(self.entry_senses)
        self.by_owner = TagUsage(senses, self.owners(sample, voices))
        self._pasted = self._pasted_subjects()
        self._sense_hashes = np.append(stable_hashes(senses.names), 0)
        self._bands, self._band_voices = _voices_by_band(self._band_keys(senses), voices)
        ownerless = np.count_nonzero(sample.owners == sample.hashes) / max(len(sample), 1)
        self._ownerless_weight = max(ownerless, _LEAST_OWNERLESS_WEIGHT)
        self.by_voice = TagUsage(senses, voices, self._weights(senses, sample.owners, sample.hashes))

    @staticmethod
    def owners(batch: Batch, voices: Ints) -> Ints:
        return np.where(batch.owners == batch.hashes, voices, batch.owners)

    def pasted(self, owners: Ints) -> Floats:
        """How many subjects each owner puts on nearly all their photos."""
        return self._pasted[places_in(self.by_owner.users, owners)]

    def copies(self, senses: SparseRows) -> Floats:
        """About how many voices have each list, or one that is nearly the same. It is at least 1."""
        return _mean_voices(self._band_keys(senses), self._bands, self._band_voices)

    def weighted(self, table: VoterTable) -> WeightedVoters:
        return table.derive(_weighted, self)

    @cached_property
    def sense_kinds(self) -> Ints:
        """For each sense, the first in `KINDS` of its tags' kinds."""
        kinds = np.full(self.by_owner.size, len(KINDS) - 1)
        np.minimum.at(kinds, self.entry_senses.ids, self.lexicon.kinds(self.photos.tags))
        return kinds

    def _weights(self, senses: SparseRows, owners: Ints, hashes: Ints) -> Floats:
        """Copies of a list share one vote. An owner who pastes, or who is missing, has less of one."""
        record = 1 / (1 + (self.pasted(owners) / _PASTED_TO_HALVE) ** 2)
        return np.where(owners == hashes, self._ownerless_weight, record) / self.copies(senses)

    def _pasted_subjects(self) -> Floats:
        usage = self.by_owner
        users = usage.user_of_photo[usage.use_rows[:-1]]
        habits = (usage.use_photos[:-1] - 1) / usage.user_photos[users]
        is_subject = self.sense_kinds[usage.use_tags[:-1]] == KINDS.index("subject")
        return np.bincount(users, is_subject * habits**3, len(usage.user_photos)).astype(np.float64)

    def _band_keys(self, senses: SparseRows) -> Ints:
        hashes = self._sense_hashes[senses.ids_in(self.by_owner.tags.numbering)]
        return _min_hash_bands(senses.starts, hashes, _MULTIPLIERS)


def _weighted(table: VoterTable, sample: SampleSenses) -> WeightedVoters:
    senses = distinct(sample.lexicon.senses(table.tags))
    return WeightedVoters(
        senses, sample._weights(senses, table.owners, table.hashes), table.owners == table.hashes
    )


def _voices_by_band(keys: Ints, voices: Ints) -> tuple[Ints, Ints]:
    """The keys that several voices share, sorted, and how many do."""
    _, firsts = np.unique(keys + voices[:, None], return_index=True)
    bands, counts = np.unique(keys.ravel()[firsts], return_counts=True)
    shared = (counts > 1) & (bands != 0)
    return bands[shared], counts[shared]


@compiled
def _min_hash_bands(starts: Ints, hashes: Ints, multipliers: Ints) -> Ints:
    """At [row, band], a key; or 0 for a short list."""
    keys, least = np.zeros((len(starts) - 1, _BANDS), np.int64), np.empty_like(multipliers)
    for row in range(len(keys)):
        if starts[row + 1] - starts[row] >= _SHORTEST_COPY:
            least[:] = np.iinfo(np.int64).max
            for entry in range(starts[row], starts[row + 1]):
                for place in range(len(least)):
                    least[place] = min(least[place], (hashes[entry] + place + 1) * multipliers[place])
            for place in range(len(least)):
                keys[row, place // _HASHES_A_BAND] += least[place]
    return keys


@compiled
def _mean_voices(keys: Ints, bands: Ints, voices: Ints) -> Floats:
    means = np.zeros(len(keys))
    for row in range(len(keys)):
        for key in keys[row]:
            place = np.searchsorted(bands, key)
            means[row] += (voices[place] if place < len(bands) and bands[place] == key else 1) / _BANDS
    return means

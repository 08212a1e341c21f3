"""What a method knows while it ranks one batch: the voters, found once, and what the tags mean."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.batch import HASH_LIMIT, Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.corrections import Corrections
from tagrank_es.engines.protocol import Corpus, Owners, Search, Way, photos_as_owners, real_owners
from tagrank_es.engines.statistics import SAMPLED, Statistics
from tagrank_es.engines.voters import Voters
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.photo import Modality
from tagrank_es.settings import Settings

# Searching all photos for all photos grows with the square of the collection. Past this many, the voters
# come from about this many, chosen by hash.
POOL_SIZE = 250_000
# These search one neighbourhood, which is quick in any collection, and a pool would empty it.
LOCAL: tuple[Modality, ...] = ("place", "event")


class QueryContext:
    def __init__(
        self, corpus: Corpus, batch: Batch, settings: Settings, corrections: Corrections | None = None
    ) -> None:
        self.corpus, self.batch, self.settings = corpus, batch, settings
        self.corrections = corrections or Corrections()
        self.statistics = corpus.statistics()
        self.neighbours: dict[Modality, Voters] = {}  # Each modality's voters, once they are found.
        self.statistics.check_vectors(batch)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.load(self.settings.synonyms)

    def senses(self, tags: SparseRows) -> SparseRows:
        """Entry for entry, what each tag key means."""
        return self._own_senses if tags is self.batch.tags else self.lexicon.senses(tags)

    def kinds(self, tags: SparseRows) -> Ints:
        """Entry for entry, a place in `KINDS`."""
        return self._own_kinds if tags is self.batch.tags else self.lexicon.kinds(tags)

    @cached_property
    def confirmed(self) -> SparseRows:
        """For each photo, the tag keys that a person has confirmed."""
        return self._labelled(1)

    @cached_property
    def rejected(self) -> SparseRows:
        """For each photo, the tag keys that a person has rejected."""
        return self._labelled(0)

    @cached_property
    def muted(self) -> Flags:
        """The photos whose owner is muted."""
        return np.isin(self.batch.owners, np.array(list(self.corrections.muted), np.int64))

    def can_ask(self, modality: Modality) -> Flags:
        """The photos that have the modality in a form that some voter has too."""
        return self._by_concepts(modality) | self.by_vector(modality)

    def by_vector(self, modality: Modality) -> Flags:
        """The photos to compare by dense vector: those with one, unless concepts reach far more voters."""
        vectors = self.statistics.with_vectors.get(modality, 0)
        able = self.batch.has_vector(modality) & bool(vectors)
        few_vectors = 2 * vectors < self.statistics.with_concepts.get(modality, 0)
        if self.settings.retriever in ("sparse", "mlt") or (few_vectors and self.settings.retriever is None):
            return able & ~self._by_concepts(modality)
        return able

    def voters(
        self,
        wanted: Mapping[Modality, int],
        asking: Mapping[Modality, Flags] = {},
        *,
        sample_owners: Owners | None = None,
    ) -> dict[Modality, Voters]:
        """So many voters in each modality, for all photos or those `asking`, in one call to the engine.

        A modality is searched once, and left out if no photo can ask it. With `sample_owners`, voters come
        from the statistics' sample wherever that can stand for the collection, and that function says whose
        each photo is. Other searches then go by the real owners, however few there are.
        """
        present = self.batch.concepts.keys() | self.batch.vectors.keys()
        owners = real_owners if sample_owners or self.statistics.by_owner else photos_as_owners
        searches = [
            search._replace(owners=owners)
            for modality, k in wanted.items()
            if modality in present and modality not in self.neighbours
            for search in self._searches(modality, k, asking.get(modality, True))
        ]
        in_sample = sampled_modalities(self.statistics, self.settings) if sample_owners else ()
        if some := [
            search._replace(pool=None, owners=sample_owners or owners)
            for search in searches
            if search.modality in in_sample
        ]:
            self._find(self.statistics.derive(_sample_corpus), some)
        if others := [search for search in searches if search.modality not in in_sample]:
            self._find(self.corpus, others)
        return {modality: self.neighbours[modality] for modality in wanted if modality in self.neighbours}

    def shares(self, tags: SparseRows) -> Floats:
        """For each entry, the share of the voting photos that carry its tag: M / N."""
        return tags.ids_in(self.statistics.frequencies, missing=0) / max(self.statistics.photos, 1)

    @cached_property
    def _own_senses(self) -> SparseRows:
        return self.lexicon.senses(self.batch.tags)

    @cached_property
    def _own_kinds(self) -> Ints:
        return self.lexicon.kinds(self.batch.tags)

    def _labelled(self, grade: int) -> SparseRows:
        labels = (self.corrections.labels.get(photo_id, {}) for photo_id in self.batch.ids)
        return SparseRows.of([[tag for tag, given in some.items() if given == grade] for some in labels])

    def _find(self, corpus: Corpus, searches: list[Search]) -> None:
        for search, found in zip(searches, corpus.nearest(self.batch, searches), strict=True):
            others = self.neighbours.get(search.modality)
            self.neighbours[search.modality] = Voters.merge([others, found], search.k) if others else found

    def _by_concepts(self, modality: Modality) -> Flags:
        return self.batch.has_concepts(modality) & bool(self.statistics.with_concepts.get(modality))

    def _searches(self, modality: Modality, k: int, asking: Flags | bool) -> list[Search]:
        by_vector = asking & self.by_vector(modality)
        by_concepts = asking & self._by_concepts(modality) & ~by_vector
        ways: list[tuple[Way, Flags, Mapping[Modality, int]]] = [
            ("vectors", by_vector, self.statistics.with_vectors),
            (self.settings.retriever or "sparse", by_concepts, self.statistics.with_concepts),
        ]
        return [
            Search(modality, way, k, photos, self._pool(modality, voting[modality]))
            for way, photos, voting in ways
            if photos.any()
        ]

    def _pool(self, modality: Modality, voting: int) -> int | None:
        if self.settings.exact or modality in LOCAL or voting <= POOL_SIZE:
            return None
        return HASH_LIMIT * POOL_SIZE // voting


def sampled_modalities(statistics: Statistics, settings: Settings) -> tuple[Modality, ...]:
    """Those in which the sample can stand for the collection."""
    if settings.exact or settings.retriever in ("knn", "mlt"):
        return ()
    return statistics.derive(_well_sampled)


def _well_sampled(statistics: Statistics) -> tuple[Modality, ...]:
    """A modality that few photos have is too thin in the sample, unless nearly all of those are in it."""
    sample = statistics.sample

    def is_enough(modality: Modality) -> bool:
        voting = max(statistics.with_concepts.get(modality, 0), statistics.with_vectors.get(modality, 0))
        having = np.count_nonzero(sample.has_concepts(modality) | sample.has_vector(modality))
        return bool(2 * having >= voting or 4 * having >= max(len(sample), 1))

    return tuple(filter(is_enough, SAMPLED))


def _sample_corpus(statistics: Statistics) -> Corpus:
    from tagrank_es.engines.memory.corpus import MemoryCorpus  # Numba is slow to import.

    return MemoryCorpus(statistics.sample, statistics=statistics)

"""One batch put to the voters: who they are, found once, and how they vote."""

from collections.abc import Mapping

from tagrank_es.columns.arrays import Flags, Floats
from tagrank_es.columns.batch import HASH_LIMIT, Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.columns.vectors import VectorCheck
from tagrank_es.engines.protocol import Corpus, Search, Way
from tagrank_es.engines.voters import Voters
from tagrank_es.photo import Modality
from tagrank_es.settings import Settings

# Searching all photos for all photos grows with the square of the collection. Past this many, the voters
# come from about this many, chosen by hash.
POOL_SIZE = 250_000
# These search one neighbourhood, which is quick in any collection, and a pool would empty it.
_LOCAL: tuple[Modality, ...] = ("place", "event")


class QueryContext:
    def __init__(self, corpus: Corpus, batch: Batch, settings: Settings) -> None:
        self.corpus, self.batch, self.settings = corpus, batch, settings
        self.statistics = corpus.statistics()
        self.neighbours: dict[Modality, Voters] = {}  # Each modality's voters, once they are found.
        voters = VectorCheck("the voters", self.statistics.dimensions, self.statistics.vector_model)
        voters.check({name: rows.shape[1] for name, rows in batch.vectors.items()}, batch.vector_model)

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
        pools: Mapping[Modality, int] = {},
    ) -> dict[Modality, Voters]:
        """So many voters in each modality, in one call to the engine.

        They are for all photos or those `asking`, and from POOL_SIZE photos or as many as `pools` says.
        A modality is searched once a context, and left out if no photo can ask it.
        """
        present = self.batch.concepts.keys() | self.batch.vectors.keys()
        searches = [
            search
            for modality, k in wanted.items()
            if modality in present and modality not in self.neighbours
            for search in self._searches(
                modality, k, asking.get(modality, True), pools.get(modality, POOL_SIZE)
            )
        ]
        answers = self.corpus.nearest(self.batch, searches) if searches else []
        for search, found in zip(searches, answers, strict=True):
            others = self.neighbours.get(search.modality)
            self.neighbours[search.modality] = Voters.merge([others, found], search.k) if others else found
        return {modality: self.neighbours[modality] for modality in wanted if modality in self.neighbours}

    def shares(self, tags: SparseRows) -> Floats:
        """For each entry, the share of the voting photos that carry its tag: M / N."""
        return tags.ids_in(self.statistics.frequencies, missing=0) / max(self.statistics.photos, 1)

    def _by_concepts(self, modality: Modality) -> Flags:
        return self.batch.has_concepts(modality) & bool(self.statistics.with_concepts.get(modality))

    def _searches(self, modality: Modality, k: int, asking: Flags | bool, pool_size: int) -> list[Search]:
        by_vector = asking & self.by_vector(modality)
        by_concepts = asking & self._by_concepts(modality) & ~by_vector
        ways: list[tuple[Way, Flags, Mapping[Modality, int]]] = [
            ("vectors", by_vector, self.statistics.with_vectors),
            (self.settings.retriever or "sparse", by_concepts, self.statistics.with_concepts),
        ]
        return [
            Search(modality, way, k, photos, self._pool(modality, voting[modality], pool_size))
            for way, photos, voting in ways
            if photos.any()
        ]

    def _pool(self, modality: Modality, voting: int, size: int) -> int | None:
        if self.settings.exact or modality in _LOCAL or voting <= size:
            return None
        return HASH_LIMIT * size // voting

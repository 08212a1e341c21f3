"""A corpus in which some owners have no vote."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tagrank_es.columns.batch import Batch
from tagrank_es.engines.protocol import Corpus, Search
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.voters import Voters
from tagrank_es.photo import Modality


@Corpus.register
class MutedCorpus:
    """Leaves the photos of these owners, given as hashes, out of the sample and out of the voters."""

    def __init__(self, corpus: Corpus, owners: Collection[int]) -> None:
        self._corpus, self._owners = corpus, np.array(sorted(owners), np.int64)
        self._latest: tuple[Statistics, Statistics] | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._corpus, name)

    def statistics(self) -> Statistics:
        whole = self._corpus.statistics()
        if self._latest is None or self._latest[0] is not whole:
            self._latest = whole, replace(whole, load_sample=lambda: self._without_muted(whole.sample))
        return self._latest[1]

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        # An owner takes one place at most, so that many more are enough to fill the places again.
        spare = min(len(self._owners), max(search.k for search in searches))
        found = self._corpus.nearest(batch, [search._replace(k=search.k + spare) for search in searches])
        return [self._unmuted(voters, search.k) for voters, search in zip(found, searches, strict=True)]

    def including(self, modalities: Collection[Modality]) -> Any:
        corpus = self._corpus.including(modalities)
        return self if corpus is self._corpus else MutedCorpus(corpus, self._owners.tolist())

    def _without_muted(self, batch: Batch) -> Batch:
        return batch.take(np.flatnonzero(~np.isin(batch.owners, self._owners)))

    def _unmuted(self, voters: Voters, k: int) -> Voters:
        eligible = voters.similarities > 0
        eligible[eligible] = ~np.isin(voters.table.owners[voters.handles[eligible]], self._owners)
        return voters.first(k, eligible)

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
        self._corpus, self._owners = corpus, frozenset(owners)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._corpus, name)

    def statistics(self) -> Statistics:
        return self._corpus.statistics().derive(_without, self._owners)

    def nearest(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        # An owner takes one place at most, so that many more are enough to fill the places again.
        spare = min(len(self._owners), max(search.k for search in searches))
        found = self._corpus.nearest(batch, [search._replace(k=search.k + spare) for search in searches])
        return [self._unmuted(voters, search.k) for voters, search in zip(found, searches, strict=True)]

    def including(self, modalities: Collection[Modality]) -> Any:
        corpus = self._corpus.including(modalities)
        return self if corpus is self._corpus else MutedCorpus(corpus, self._owners)

    def _unmuted(self, voters: Voters, k: int) -> Voters:
        eligible = voters.similarities > 0
        eligible[eligible] = ~np.isin(voters.table.owners[voters.handles[eligible]], list(self._owners))
        return voters.first(k, eligible)


def _without(whole: Statistics, owners: frozenset[int]) -> Statistics:
    def load_sample() -> Batch:
        return whole.sample.take(np.flatnonzero(~np.isin(whole.sample.owners, list(owners))))

    return replace(whole, load_sample=load_sample)

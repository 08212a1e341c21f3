"""An index that goes on ranking with the statistics that it has, until newer ones are ready for use.

Ranking with new statistics first takes seconds of fitting, for which changes must not have to wait.
"""

from tagrank_es.elastic.client import hits_of
from tagrank_es.elastic.schema.filters import PUBLIC
from tagrank_es.elastic.state.definition import Definition, read_definition
from tagrank_es.elastic.state.snapshot import ALWAYS_CURRENT, Snapshot, read_snapshot
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.statistics import Statistics
from tagrank_es.index.index import Index
from tagrank_es.index.live import Live
from tagrank_es.index.ranking import Basis, Ranking
from tagrank_es.index.reading import block_fields, block_of
from tagrank_es.index.staleness import scoring_for
from tagrank_es.search.text_field import TextField

_TRIAL_PHOTOS = 32  # Enough to have most of the collection's modalities among them.


class _HeldLive(Live):
    held: tuple[Snapshot, Statistics] | None = None

    def published(self, definition: Definition) -> Basis:
        if (held := self.held) is None or held[0].token != definition.token:
            return super().published(definition)
        return Basis(held[1], held[0].counts.fingerprint(definition.muted))


class SteadyIndex(Index):
    """The same index as the given one. It is like any other until `renew` is called."""

    def __init__(self, index: Index) -> None:
        super().__init__(index.cluster, index.name, recipe=index._recipe)
        self._live = self._holder = _HeldLive(self.state, self._recipe)

    def statistics(self) -> Statistics:
        return held[1] if (held := self._holder.held) else super().statistics()

    def is_outdated(self) -> bool:
        """Whether newer statistics have been published than those in use."""
        held = self._holder.held
        return held is not None and _identity(held[0]) != _identity(read_snapshot(self.state))

    def renew(self) -> None:
        """Make the published statistics ready, and then use them. A small index needs none of this."""
        if self._holder.held and not self.is_outdated():
            return
        snapshot, statistics = self._holder.corpus.current()
        if is_large := snapshot.documents > ALWAYS_CURRENT:
            _try_out(self.state, statistics)
        self._holder.held = (snapshot, statistics) if is_large else None


def _identity(snapshot: Snapshot | None) -> object:
    return snapshot and snapshot.sample


def _try_out(state: State, statistics: Statistics) -> None:
    """Rank a few photos and store nothing, which fits whatever ranking needs."""
    definition = read_definition(state.cluster, state.photos)
    scoring = scoring_for(definition)
    ranking = Ranking(state, definition, scoring, Basis(statistics, "trial"))
    body = {"query": PUBLIC, "size": _TRIAL_PHOTOS, "seq_no_primary_term": True}
    hits = hits_of(state.cluster.search(state.photos, body | {"_source": block_fields(ranking.modalities)}))
    for piece in ranking.pieces([block_of(hits, ranking.modalities)] if hits else [], len(hits)):
        ranking.rank(piece)
    statistics.derive(TextField, scoring.stored.settings)

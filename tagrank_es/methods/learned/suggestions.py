"""Which tags a photo lacks: candidates from its voters and its tags' company, and how likely each is.

The likelihood is fitted without labels, by hiding tags that owners gave and learning to find them again.
"""

from dataclasses import replace

import numpy as np

from tagrank_es.columns.arrays import Floats, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import popular_tags
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.learned.features.cooccurrence import COMPANIONS, Cooccurrence
from tagrank_es.methods.learned.features.owner_tags import OwnerTagStatistics
from tagrank_es.methods.learned.features.table import Columns, Features, find_voters
from tagrank_es.methods.learned.model import Trees
from tagrank_es.photo import Modality

_FROM_EACH_SOURCE = 25


def candidates(context: QueryContext, listed: SparseRows, modalities: tuple[Modality, ...]) -> SparseRows:
    limit = _FROM_EACH_SOURCE + context.settings.suggest
    found = _usual_company(context, listed, limit)
    for voters in find_voters(context, modalities).values():
        popular = popular_tags(voters, limit)
        found = found.beside(popular.without(listed).without(found))
    return found.compact()


def suggestion_columns(evidence: Features) -> Columns:
    """The evidence, with each kind of voter's share of votes. Place, event and geo count as one kind."""
    columns = {
        name: column for name, column in evidence.columns.items() if name not in ("list.place", "list.share")
    }
    for modality, votes in evidence.votes.items():
        kind = "nearby" if modality in ("place", "event", "geo") else modality
        for depth, shares in zip(("near", "middle"), votes.cast / (votes.voters + 1), strict=False):
            name = f"share.{kind}.{depth}"
            columns[name] = np.maximum(columns.get(name, 0), shares)
    return columns


def likelihoods(suggester: Trees, evidence: Features) -> Floats:
    table = suggester.table(suggestion_columns(evidence), np.ones(len(evidence.views), np.bool_))
    return logistic(suggester.forest.predict(table))


def _usual_company(context: QueryContext, listed: SparseRows, limit: int) -> SparseRows:
    friends = context.statistics.derive(_closest_friends)
    own = listed.where(listed.positions < COMPANIONS).matrix(context.statistics.sample.tags.numbering)
    found = SparseRows.from_matrix(own @ friends, context.statistics.sample.tags.names)
    return found.compact().without(listed).heaviest(limit)


def _closest_friends(statistics: Statistics) -> object:
    """At [u, t], P(t | u) for the tags t that most go with u."""
    together, owners = (
        statistics.derive(Cooccurrence).together,
        statistics.derive(OwnerTagStatistics.of).tag_owners,
    )
    shared = together.heaviest(_FROM_EACH_SOURCE)
    return replace(shared, weights=shared.weights / (owners[shared.rows] + 2)).matrix()

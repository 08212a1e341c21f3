"""Which tags a photo lacks: candidates from its voters and its tags' company, and how likely each is.

The likelihood is fitted without labels, by hiding tags that owners gave and learning to find them again.
"""

from dataclasses import replace

import numpy as np

from tagrank_es.arrays import Floats, logistic
from tagrank_es.bags import Bags
from tagrank_es.corpus.statistics import Statistics
from tagrank_es.photo import Modality
from tagrank_es.scoring.learned.company import COMPANIONS, Company
from tagrank_es.scoring.learned.evidence import Columns, Evidence, find_voters
from tagrank_es.scoring.learned.model import Trees
from tagrank_es.scoring.learned.witnesses import Witnesses
from tagrank_es.scoring.poll import Poll

_FROM_EACH_SOURCE = 25


def candidates(poll: Poll, listed: Bags, modalities: tuple[Modality, ...]) -> Bags:
    limit = _FROM_EACH_SOURCE + poll.settings.suggest
    found = _usual_company(poll, listed, limit)
    for popular in poll.corpus.popular_tags(list(find_voters(poll, modalities).values()), limit):
        found = found.beside(popular.without(listed).without(found))
    return found.compact()


def suggestion_columns(evidence: Evidence) -> Columns:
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


def likelihoods(suggester: Trees, evidence: Evidence) -> Floats:
    table = suggester.table(suggestion_columns(evidence), np.ones(len(evidence.views), np.bool_))
    return logistic(suggester.forest.predict(table))


def _usual_company(poll: Poll, listed: Bags, limit: int) -> Bags:
    friends = poll.statistics.derive(_closest_friends)
    own = listed.where(listed.positions < COMPANIONS).matrix(poll.statistics.sample.tags.numbering)
    found = Bags.from_matrix(own @ friends, poll.statistics.sample.tags.names)
    return found.compact().without(listed).heaviest(limit)


def _closest_friends(statistics: Statistics) -> object:
    """At [u, t], P(t | u) for the tags t that most go with u."""
    together, owners = statistics.derive(Company).together, statistics.derive(Witnesses.of).tag_owners
    shared = together.heaviest(_FROM_EACH_SOURCE)
    return replace(shared, weights=shared.weights / (owners[shared.rows] + 2)).matrix()

"""Features from place, occasion and caption. No labels cover these, so they count by fixed rules.

Voters who use a tag more than chance explains *confirm* it: the tag is then relevant if either the trees
or the voters are right. Voters who use it less than chance would *doubt* it, which lowers its odds.
Where nothing can be seen of a photo, a tag must also *belong* with its place, caption and other tags.
"""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.wordnet import lemma
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.learned.features.table import VIEWS, Features, Votes
from tagrank_es.photo import Modality

# The most that each modality's confirmation is worth. `text` is absent: through it a tag votes for itself.
TRUST: dict[Modality, float] = {"place": 0.9, "event": 0.9, "caption": 0.7, "geo": 0.6}
_MENTION = 1.0  # Log odds, for a tag that the owner also wrote in the title or description.


class Rules(NamedTuple):
    """One number an entry each."""

    confirmed: dict[Modality, Floats]
    doubt: Floats  # Log odds to take off.
    mentioned: Flags
    belongs: Floats  # A probability.

    @classmethod
    def of(cls, context: QueryContext, evidence: Features) -> "Rules":
        votes = {modality: found for modality, found in evidence.votes.items() if modality in TRUST}
        # Machine tags and dates gather in one place too, but describe nothing.
        wordy = (evidence.columns["word.symbols"] == 0) * (1 - evidence.columns["word.digits"])
        independent = 1 if context.statistics.by_owner else 0.5
        confirmed = {m: TRUST[m] * independent * wordy * _confirmation(found) for m, found in votes.items()}
        doubt, asked = np.zeros((2, len(evidence.views)))
        for found in votes.values():
            doubt += np.maximum(np.log((found.expected[-1] + 1) / (found.cast[-1] + 1)), 0)
            asked += found.voters[-1] > 0
        mentioned = _mentioned(context, evidence.tags)
        return cls(confirmed, doubt / np.maximum(asked, 1), mentioned, _belonging(evidence, mentioned))

    def probabilities(self, log_odds: Floats) -> Floats:
        # Doubt weighs more where the trees are unsure, so that a clear picture outweighs its setting.
        doubt = self.doubt * (1 + 3 * logistic(-log_odds))
        alone = self.belongs * logistic(log_odds + _MENTION * self.mentioned - doubt)
        # The modalities largely share their voters, so only the surest counts.
        return 1 - (1 - alone) * (1 - np.max([np.zeros(len(alone)), *self.confirmed.values()], axis=0))


def _confirmation(votes: Votes) -> Floats:
    """The share of the votes that lie more than two standard deviations above chance, at the best depth."""
    chance = (
        votes.expected
        + 2 * np.sqrt(votes.expected * (1 - votes.expected / np.maximum(votes.voters, 1)))
        + 0.5
    )
    return np.maximum((votes.cast - chance) / (votes.cast + 1), 0).max(axis=0)


def _belonging(evidence: Features, mentioned: Flags) -> Floats:
    """The chance that a tag was not pasted on from elsewhere.

    The weights are those of a logistic regression that told owners' tags from planted ones on 240,000
    photos of national parks, rounded. They count in full once there are enough witnesses.
    """
    blind, place, columns = (
        evidence.views == VIEWS.index("tags"),
        evidence.votes.get("place"),
        evidence.columns,
    )
    if place is None or not blind.any():
        return np.ones(len(blind))
    caption = evidence.votes.get("caption")
    log_odds = (
        0.75 * np.log(place.cast[1] + 0.3)
        + 0.5 * (place.lift[1] + (caption.lift[1] if caption else 0))
        + 1.5 * (columns["company.lift"] + columns["company.most_lift"])
        + 10 * columns["company.centre"]
        + 5 * mentioned
        - 2.7 * (columns["list.size"] > 1)
    )
    trust = blind * np.minimum(place.voters[1] / 20, 1) * min(evidence.usage.everyone / 500, 1)
    return 1 - 0.97 * trust * logistic(-log_odds)


def _mentioned(context: QueryContext, tags: SparseRows) -> Flags:
    if (caption := context.batch.concepts.get("caption")) is None or "caption" not in (
        context.settings.modalities or TRUST
    ):
        return np.zeros(len(tags.ids), np.bool_)
    return tags.renamed(_run_together).found_in(caption.renamed(_run_together))


def _run_together(name: str) -> str:
    return (lemma(name) or name).replace(" ", "")

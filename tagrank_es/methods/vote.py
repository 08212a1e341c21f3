"""Neighbour voting on geo, visual and text concepts, as in the multimodal tag ranking paper.

    score(t) = sum over modalities i of  w_i * (votes_i(t) - n_i * M_t / N)

n_i voters were found in modality i, and M_t of the N voting photos carry the tag t.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import count_votes, popular_tags
from tagrank_es.engines.voters import Voters
from tagrank_es.lexicon.wordnet import in_dictionary
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.fusion import equal_weights, recall_weights
from tagrank_es.methods.method import Method
from tagrank_es.photo import Modality
from tagrank_es.records import MAX_CONCEPTS
from tagrank_es.results import VoteCount
from tagrank_es.settings import PAPER_VARIANTS

CONFIDENT = 0.8  # A visual concept above this joins the tag list.


class Count(NamedTuple):
    """Each array is [voters, entry]."""

    names: list[str]
    votes: Ints
    priors: Floats
    weights: Floats  # [voters, photo]
    is_word: Flags  # [entry]

    def scores(self, tags: SparseRows) -> Floats:
        fused = (self.weights[:, tags.rows] * (self.votes - self.priors)).sum(axis=0)
        return np.where(self.is_word, fused, np.nan)


class Vote(Method):
    @property
    def modalities(self) -> tuple[Modality, ...]:
        if self.settings.modalities:
            return self.settings.modalities
        papers = PAPER_VARIANTS.get(self.settings.method, PAPER_VARIANTS["nvgvsc"])
        return (*papers, "place") if "geo" in papers else papers

    def added(self, context: QueryContext) -> SparseRows:
        autotags = context.batch.autotags
        return autotags.where(autotags.weights > CONFIDENT).compact().heaviest(MAX_CONCEPTS)

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        return self._count(context, tags).scores(tags)

    def suggest(self, context: QueryContext, listed: SparseRows) -> SparseRows:
        """The best scoring of the tags that each voters votes for most."""
        wanted, candidates = self.settings.suggest, SparseRows.empty(len(listed))
        for voters in self._neighbours(context).values():
            popular = popular_tags(voters, 40 + 2 * wanted)
            candidates = candidates.beside(popular.without(listed).without(candidates))
        tags = listed.beside(candidates)
        scores = self.score(context, tags)
        is_new = tags.positions >= listed.sizes[tags.rows]
        return replace(tags, weights=scores).where(is_new & (scores > 0)).heaviest(wanted)

    def weights(self, context: QueryContext) -> dict[Modality, Floats]:
        if self.settings.fusion == "early":
            return {}
        return dict(zip(context.neighbours, self._count(context, context.batch.tags).weights, strict=True))

    def explain(self, context: QueryContext, tags: SparseRows) -> list[tuple[list[VoteCount], list[str]]]:
        count = self._count(context, tags)
        return [
            (
                [VoteCount(*tally) for tally in zip(count.names, votes, priors, strict=True)],
                [] if in_dictionary(tag) else ["It is not in WordNet, so it is listed last and not scored."],
            )
            for tag, votes, priors in zip(
                tags.entry_names(), count.votes.T.tolist(), count.priors.T.tolist(), strict=True
            )
        ]

    def _neighbours(self, context: QueryContext) -> dict[str, Voters]:
        # Unless it was asked for, `place` only stands in for `geo`.
        asking = {} if self.settings.modalities else {"place": ~context.can_ask("geo")}
        neighbours = context.voters(dict.fromkeys(self.modalities, self.settings.k), asking)  # type: ignore[arg-type]
        if self.settings.fusion == "early" and neighbours:
            return {"+".join(neighbours): Voters.merge(list(neighbours.values()), self.settings.k)}
        return {str(modality): voters for modality, voters in neighbours.items()}

    def _count(self, context: QueryContext, tags: SparseRows) -> Count:
        neighbours = self._neighbours(context)
        votes = np.array([count_votes(tags, voters, [self.settings.k])[0] for voters in neighbours.values()])
        votes = votes.reshape(len(neighbours), len(tags.ids))
        found = np.array([voters.found for voters in neighbours.values()]).reshape(len(neighbours), len(tags))
        is_word = tags.each(in_dictionary, bool)
        if self.settings.fusion == "recall":
            counted = is_word & (tags.positions < context.batch.tags.sizes[tags.rows])
            voted_for = np.array([tags.row_sums(counted & (some > 0)) for some in votes]).reshape(found.shape)
            weights = recall_weights(voted_for, found > 0)
        else:
            weights = equal_weights(found > 0)
        return Count(list(neighbours), votes, found[:, tags.rows] * context.shares(tags), weights, is_word)

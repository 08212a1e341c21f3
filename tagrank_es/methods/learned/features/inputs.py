"""What the groups of features share for one batch. Each part is worked out when it is first needed."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import weigh_votes
from tagrank_es.engines.voters import Voters
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.methods.learned.sample_senses import SampleSenses
from tagrank_es.methods.learned.words import Words, describe, in_english
from tagrank_es.methods.usage import Usage, distinct
from tagrank_es.methods.voices import Voices
from tagrank_es.photo import Modality
from tagrank_es.settings import MAX_K
from tagrank_es.vision import DESCRIPTOR


class Votes(NamedTuple):
    """One modality's weighted votes, at [depth, entry]. The depths are k / 5, k and 5 k voters."""

    cast: Floats
    voters: Floats
    lift: Floats  # The logarithm of the votes over those that chance gives.


class Inputs:
    """`tags` are each photo's own tag keys, and then any others. `image_text` judges just those `wanted`."""

    def __init__(
        self,
        context: QueryContext,
        tags: SparseRows,
        modalities: tuple[Modality, ...],
        image_text: ImageText | None = None,
        wanted: Flags | None = None,
    ) -> None:
        self.context, self.batch, self.tags, self.modalities = context, context.batch, tags, modalities
        self.image_text, self.wanted = image_text, wanted
        self.sample = context.statistics.derive(SampleSenses, context.lexicon)
        self.voices = self.sample.voices(self.batch)
        own = self.batch.tags
        self.senses, self.known = context.senses(own), context.lexicon.known(own)
        self.kinds = context.lexicon.kind_probabilities(own)
        self.own_senses = distinct(self.senses)
        self.is_own = tags.positions < own.sizes[tags.rows]
        if tags is not own:
            self._read_others(self.is_own)
        self.texts = in_english(context.lexicon, tags, self.senses, self.known)

    @cached_property
    def words(self) -> Words:
        """One row for each name of `texts`."""
        return describe(self.texts.names)

    @cached_property
    def usage(self) -> Usage:
        return self.sample.by_voice.of(self.senses, self.voices)

    @cached_property
    def owners(self) -> Ints:
        return self.sample.owners(self.batch, self.voices)

    @cached_property
    def owner_usage(self) -> Usage:
        return self.sample.by_owner.of(self.senses, self.owners)

    @cached_property
    def has_concepts(self) -> Flags:
        return self.batch.has_concepts("visual") & ("visual" in self.modalities)

    @cached_property
    def has_vector(self) -> Flags:
        # Colour and texture say too little of what a photo shows: ranking is better without them.
        usable = "visual" in self.modalities and self.batch.vector_model != DESCRIPTOR
        return self.batch.has_vector("visual") & usable

    @cached_property
    def views(self) -> Ints:
        """One for each photo."""
        by_vector = View.VISION if self.image_text else View.VECTORS
        return np.where(self.has_vector, by_vector.value, self.has_concepts * View.CONCEPTS.value)

    @cached_property
    def voters(self) -> dict[Modality, Voters]:
        return find_voters(self.context, self.modalities)

    @cached_property
    def votes(self) -> dict[Modality, Votes]:
        return {modality: self._votes(voters) for modality, voters in self.voters.items()}

    def has_voters(self, *modalities: Modality) -> Flags:
        found = np.zeros(len(self.batch), np.bool_)
        for modality in self.voters.keys() & modalities:
            found |= self.voters[modality].handles[:, 0] >= 0
        return found

    def _votes(self, voters: Voters) -> Votes:
        table, depths = self.sample.weighted(voters.table), _depths(self.context)
        cast, total = weigh_votes(self.senses, voters, table, depths)
        return Votes(cast, total, np.log((cast + 0.5) / (total * self.usage.chance + 0.5)))

    def _read_others(self, is_own: Flags) -> None:
        """They are read beside the owner's tags, but must not change how those are read."""
        lexicon, tags = self.context.lexicon, self.tags
        kinds, known = lexicon.kind_probabilities(tags), lexicon.known(tags)
        kinds[is_own], known[is_own] = self.kinds, self.known
        self.senses = self.senses.beside(lexicon.senses(tags).where(~is_own))
        self.kinds, self.known = kinds, known


def find_voters(context: QueryContext, modalities: tuple[Modality, ...]) -> dict[Modality, Voters]:
    _, k, deepest = _depths(context)
    wanted = {modality: deepest if modality == "visual" else k for modality in modalities}
    return context.voters(wanted, sample_owners=context.statistics.derive(Voices))


def _depths(context: QueryContext) -> list[int]:
    return [-(-context.settings.k // 5), context.settings.k, min(5 * context.settings.k, MAX_K)]

"""`learned`: the probability that a tag is relevant, which is a grade of 4 or 5 out of 5."""

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import count_votes
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.inference.suggestions import suggest
from tagrank_es.methods.learned.explanations import give_reasons
from tagrank_es.methods.learned.features.inputs import Inputs
from tagrank_es.methods.learned.features.table import Features
from tagrank_es.methods.learned.model import Model
from tagrank_es.methods.learned.model_file import load_model, shipped_model
from tagrank_es.methods.method import Method
from tagrank_es.photo import Modality
from tagrank_es.results import VoteCount
from tagrank_es.settings import Settings

_MODALITIES: tuple[Modality, ...] = ("geo", "place", "visual", "caption", "event")


class Learned(Method):
    gives_probabilities = True
    ties_by_name = True

    def __init__(self, settings: Settings, model: Model | None = None) -> None:
        super().__init__(settings)
        self.model = model or (load_model(settings.model) if settings.model else shipped_model())
        self._image_text = ImageText(settings.vision) if isinstance(settings.vision, str) else None
        # Through `text` a tag votes for itself, so `caption` takes its place.
        asked = ("caption" if name == "text" else name for name in settings.modalities or _MODALITIES)
        self._modalities: tuple[Modality, ...] = tuple(dict.fromkeys(asked))

    @property
    def modalities(self) -> tuple[Modality, ...]:
        return self._modalities

    def features(self, context: QueryContext, tags: SparseRows, wanted: Flags | None = None) -> Features:
        """The image-text model is slow, so it judges just the `wanted` entries, if they are given."""
        return Features.of(Inputs(context, tags, self._modalities, self._image_text, wanted))

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        return logistic(self.model.log_odds(self.features(context, tags)))

    def suggest(self, context: QueryContext, listed: SparseRows) -> SparseRows:
        return suggest(context, listed, self._image_text)

    def voted_as(self, context: QueryContext, tags: SparseRows) -> SparseRows:
        return context.senses(tags)

    def explain(self, context: QueryContext, tags: SparseRows) -> list[tuple[list[VoteCount], list[str]]]:
        inputs = Inputs(context, tags, self._modalities, self._image_text)
        return list(zip(_tallies(inputs), give_reasons(self.model, Features.of(inputs)), strict=True))


def _tallies(inputs: Inputs) -> list[list[VoteCount]]:
    """Each entry's votes among k voters, unweighted, so that they match the voters that are shown."""
    tallies: list[list[VoteCount]] = [[] for _ in inputs.tags.ids]
    for modality, voters in inputs.voters.items():
        k, carried = inputs.context.settings.k, inputs.sample.weighted(voters.table).senses
        (votes,) = count_votes(inputs.senses, voters, [k], carried).tolist()
        priors = np.minimum(voters.found, k)[inputs.tags.rows] * inputs.usage.chance
        for own, count, prior in zip(tallies, votes, priors.tolist(), strict=True):
            own.append(VoteCount(modality, count, prior))
    return tallies

"""`learned`: the probability that a tag is relevant, which is a grade of 4 or 5 out of 5."""

from tagrank_es.columns.arrays import Flags, Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.inference.suggestions import suggest
from tagrank_es.methods.learned.explanations import give_reasons
from tagrank_es.methods.learned.features.table import Features, gather, with_sight
from tagrank_es.methods.learned.model import Model, load_model, shipped_model
from tagrank_es.methods.learned.rules import Rules
from tagrank_es.methods.method import Method
from tagrank_es.photo import Modality
from tagrank_es.results import VoteCount
from tagrank_es.settings import Settings

_EVIDENCE: tuple[Modality, ...] = ("geo", "place", "visual", "caption", "event")


class Learned(Method):
    gives_probabilities = True
    ties_by_name = True

    def __init__(self, settings: Settings, model: Model | None = None) -> None:
        super().__init__(settings)
        self.model = model or (load_model(settings.model) if settings.model else shipped_model())
        self._image_text = ImageText(settings.vision) if settings.vision else None
        # Through `text` a tag votes for itself, so `caption` takes its place.
        asked = (
            "caption" if modality == "text" else modality for modality in settings.modalities or _EVIDENCE
        )
        self._evidence: tuple[Modality, ...] = tuple(dict.fromkeys(asked))

    @property
    def modalities(self) -> tuple[Modality, ...]:
        return self._evidence

    def evidence(self, context: QueryContext, tags: SparseRows, wanted: Flags | None = None) -> Features:
        """The image-text model is slow, so it looks at just the `wanted` entries, if they are given."""
        evidence = gather(context, tags, self._evidence)
        return with_sight(evidence, context, self._image_text, wanted) if self._image_text else evidence

    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        return self._probabilities(context, self.evidence(context, tags))

    def suggest(self, context: QueryContext, listed: SparseRows) -> SparseRows:
        return suggest(context, listed, self._image_text)

    def explain(self, context: QueryContext, tags: SparseRows) -> list[tuple[list[VoteCount], list[str]]]:
        evidence = self.evidence(context, tags)
        return give_reasons(self.model, evidence, Rules.of(context, evidence))

    def _probabilities(self, context: QueryContext, evidence: Features) -> Floats:
        grades = self.model.grades(evidence.words, evidence.tags.ids, evidence.views, evidence.columns)
        return Rules.of(context, evidence).probabilities(self.model.log_odds(grades, evidence.views))

"""`learned`: the probability that a tag is relevant, which is a grade of 4 or 5 out of 5."""

from dataclasses import replace

from tagrank_es.arrays import Flags, Floats
from tagrank_es.bags import Bags
from tagrank_es.errors import SettingsError
from tagrank_es.photo import Modality
from tagrank_es.results import Tally
from tagrank_es.scoring.image_text import ImageText
from tagrank_es.scoring.learned.context import Context
from tagrank_es.scoring.learned.evidence import Evidence, gather, with_sight
from tagrank_es.scoring.learned.model import Model, load_model, shipped_model
from tagrank_es.scoring.learned.reasons import give_reasons
from tagrank_es.scoring.learned.suggestions import candidates, likelihoods
from tagrank_es.scoring.method import Method
from tagrank_es.scoring.poll import Poll
from tagrank_es.settings import Settings

_EVIDENCE: tuple[Modality, ...] = ("geo", "place", "visual", "caption", "event")


class Learned(Method):
    def __init__(self, settings: Settings, model: Model | None = None) -> None:
        super().__init__(settings)
        if settings.min_score is not None and not 0 <= settings.min_score <= 1:
            raise SettingsError(f"min_score is a probability, from 0 to 1, not {settings.min_score}")
        self.model = model or (load_model(settings.model) if settings.model else shipped_model())
        self._image_text = ImageText(settings.vision) if settings.vision else None
        # Through `text` a tag votes for itself, so `caption` takes its place.
        asked = (
            "caption" if modality == "text" else modality for modality in settings.modalities or _EVIDENCE
        )
        self._evidence: tuple[Modality, ...] = tuple(dict.fromkeys(asked))

    @property
    def modalities(self) -> tuple[Modality, ...]:
        # A tag that the photo lacks cannot vote for itself, so suggestions use `text` too.
        return (*self._evidence, "text") if self.settings.suggest else self._evidence

    def evidence(self, poll: Poll, tags: Bags, wanted: Flags | None = None) -> Evidence:
        """The image-text model is slow, so it looks at just the `wanted` entries, if they are given."""
        evidence = gather(poll, tags, self._evidence)
        return with_sight(evidence, poll, self._image_text, wanted) if self._image_text else evidence

    def score(self, poll: Poll, tags: Bags) -> Floats:
        return self._probabilities(poll, self.evidence(poll, tags))

    def suggest(self, poll: Poll, listed: Bags) -> Bags:
        """The tags that the owner would most likely have added, leaning to the relevant ones."""
        evidence = self.suggestion_evidence(poll, listed)
        assert self.model.suggester
        merit = likelihoods(self.model.suggester, evidence) * self._probabilities(poll, evidence) ** 0.1
        is_new = evidence.tags.positions >= listed.sizes[evidence.tags.rows]
        return replace(evidence.tags, weights=merit).where(is_new).heaviest(self.settings.suggest)

    def suggestion_evidence(self, poll: Poll, listed: Bags) -> Evidence:
        """For the listed tags, then the candidates, which are too many for the image-text model."""
        return gather(
            poll, listed.beside(candidates(poll, listed, self.modalities)), self.modalities, company=True
        )

    def explain(self, poll: Poll, tags: Bags) -> list[tuple[list[Tally], list[str]]]:
        evidence = self.evidence(poll, tags)
        return give_reasons(self.model, evidence, Context.of(poll, evidence))

    def _probabilities(self, poll: Poll, evidence: Evidence) -> Floats:
        grades = self.model.grades(evidence.words, evidence.tags.ids, evidence.views, evidence.columns)
        return Context.of(poll, evidence).probabilities(self.model.log_odds(grades, evidence.views))

"""What a ranking method is."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any, ClassVar, Self

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.errors import SettingsError
from tagrank_es.methods.context import QueryContext
from tagrank_es.photo import Modality
from tagrank_es.results import VoteCount
from tagrank_es.settings import Settings


class Method(ABC):
    """Scores tags. One object serves many threads, so what it learns of a batch goes in the context.

    Tags come as keys, one row a photo: the photo's own in the owner's order, then any added or suggested.
    """

    gives_probabilities: ClassVar[bool] = False
    ties_by_name: ClassVar[bool] = False  # Otherwise tied tags keep the owner's order.

    def __init__(self, settings: Settings) -> None:
        self.settings = self._checked(settings)

    def changed(self, **options: Any) -> Self:
        """With other options that name no method or model. It shares the models that this one has loaded."""
        other = copy(self)
        other.settings = self._checked(self.settings.changed(**options))
        return other

    @property
    def top_score(self) -> float:
        """The score of a tag that a person has confirmed. Votes come to k at most."""
        return 1 if self.gives_probabilities else self.settings.k

    @property
    def suggests(self) -> bool:
        return type(self).suggest is not Method.suggest

    @property
    @abstractmethod
    def modalities(self) -> tuple[Modality, ...]:
        """Those whose concepts it needs."""

    @abstractmethod
    def score(self, context: QueryContext, tags: SparseRows) -> Floats:
        """One score an entry, higher for more relevant. NaN leaves a tag unscored."""

    def added(self, context: QueryContext) -> SparseRows | None:
        """Visual concepts to list beside the owner's tags, spelled as they should be shown."""
        return None

    def suggest(self, context: QueryContext, listed: SparseRows) -> SparseRows:
        """For each photo, up to `settings.suggest` tags beyond those listed, weighted by their scores."""
        raise SettingsError(f"the {self.settings.method} method does not suggest tags")

    def voted_as(self, context: QueryContext, tags: SparseRows) -> SparseRows:
        """Entry for entry, the name under which a tag gives and takes votes."""
        return tags

    def weights(self, context: QueryContext) -> dict[Modality, Floats]:
        """Each modality's weight for each photo, if the method has such a thing."""
        return {}

    def explain(self, context: QueryContext, tags: SparseRows) -> list[tuple[list[VoteCount], list[str]]]:
        """For each entry, its votes and the reasons for its score."""
        return [([], []) for _ in tags.ids]

    def _checked(self, settings: Settings) -> Settings:
        if self.gives_probabilities and not 0 <= (settings.min_score or 0) <= 1:
            raise SettingsError(f"min_score is a probability, from 0 to 1, not {settings.min_score}")
        return settings

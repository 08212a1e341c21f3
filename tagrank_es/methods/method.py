"""What a ranking method is."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import replace
from typing import Any, Self

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.errors import SettingsError
from tagrank_es.methods.context import QueryContext
from tagrank_es.photo import Modality
from tagrank_es.results import Tally
from tagrank_es.settings import Settings


class Method(ABC):
    """Scores tags. One object serves many threads, so what it learns of a batch goes in the context.

    Tags come as keys, one row a photo: the photo's own in the owner's order, then any added or suggested.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def changed(self, **options: Any) -> Self:
        """With other `k`, `suggest` or `min_score`. It shares the models that this one has loaded."""
        other = copy(self)
        other.settings = replace(self.settings, **options)
        return other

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
        """For each photo, up to `settings.suggest` tags that are not among its listed ones."""
        raise SettingsError(f"the {self.settings.method} method does not suggest tags")

    def weights(self, context: QueryContext) -> dict[Modality, Floats]:
        """Each modality's weight for each photo, if the method has such a thing."""
        return {}

    def explain(self, context: QueryContext, tags: SparseRows) -> list[tuple[list[Tally], list[str]]]:
        """For each entry, its votes and the reasons for its score."""
        return [([], []) for _ in tags.ids]

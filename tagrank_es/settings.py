"""Everything that decides a ranking, apart from the photos."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from tagrank_es.errors import SettingsError
from tagrank_es.methods.registry import METHODS
from tagrank_es.photo import MODALITIES, Modality

Fusion = Literal["early", "equal", "recall"]
Retriever = Literal["sparse", "knn", "mlt"]

MAX_K = 1_000
MAX_SUGGESTIONS = 50


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: str = "learned"
    modalities: tuple[Modality, ...] | None = None  # None leaves them to the method.
    fusion: Fusion = "recall"
    k: int = 50
    retriever: Retriever | None = None  # None is kNN where there are dense vectors, else sparse.
    exact: bool = False  # Search every photo, however large the collection.
    suggest: int = 0
    min_score: float | None = None
    keep: frozenset[str] = frozenset()  # Tags that `min_score` spares.
    model: Path | None = None  # A model from `tagrank train`, in place of the shipped one.
    vision: str | None = None  # The name or folder of an image-text model.

    def __post_init__(self) -> None:
        _one_of("method", self.method, tuple(METHODS))
        _one_of("fusion", self.fusion, get_args(Fusion))
        if self.retriever is not None:
            _one_of("retriever", self.retriever, get_args(Retriever))
        if self.modalities is not None:
            for modality in self.modalities or [""]:
                _one_of("modality", modality, MODALITIES)
            # One order, so that sums over modalities never depend on how they were listed.
            object.__setattr__(self, "modalities", tuple(m for m in MODALITIES if m in self.modalities))
        if not 1 <= self.k <= MAX_K:
            raise SettingsError(f"k must be from 1 to {MAX_K:,}, not {self.k:,}")
        if not 0 <= self.suggest <= MAX_SUGGESTIONS:
            raise SettingsError(f"suggest must be from 0 to {MAX_SUGGESTIONS}, not {self.suggest:,}")
        if self.min_score is not None and math.isnan(self.min_score):
            raise SettingsError("min_score must be a number")


def _one_of(setting: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise SettingsError(f"{setting} must be one of {', '.join(choices)}, not {value!r}")

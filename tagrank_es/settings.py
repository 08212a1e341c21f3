"""Everything that decides a ranking, apart from the photos."""

import math
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, get_args

from tagrank_es.errors import SettingsError
from tagrank_es.photo import KINDS, MODALITIES, Kind, Modality

Fusion = Literal["early", "equal", "recall"]
Retriever = Literal["sparse", "knn", "mlt"]

MAX_K = 1_000
MAX_SUGGESTIONS = 50
DEFAULT_VISION_MODEL = "google/siglip-base-patch16-224"

# The paper's names for `vote` on geo (G), visual (V) and semantic (S) concepts.
PAPER_VARIANTS: dict[str, tuple[Modality, ...]] = {
    "nvgc": ("geo",),
    "nvvc": ("visual",),
    "nvsc": ("text",),
    "nvgvc": ("geo", "visual"),
    "nvgsc": ("geo", "text"),
    "nvvsc": ("visual", "text"),
    "nvgvsc": ("geo", "visual", "text"),
}
BASELINES = (
    *("owner-order", "nvlv", "prw", "dissimilar", "visual-cooccurrence"),
    *("tag-set", "crowd", "cooccurrence", "zero-shot"),
)
METHODS = ("learned", "vote", "salient", *PAPER_VARIANTS, *BASELINES)

# The options that only some methods have.
_METHODS_WITH = {"fusion": ("vote", *PAPER_VARIANTS), "model": ("learned",)}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The ranking options, under the names that they have on the command line.

    Args:
        method: `learned`, the paper's `vote`, or a baseline.
        modalities: What photos are compared by. None leaves that to the method.
        fusion: How `vote` joins the modalities.
        k: The number of voters in each modality.
        retriever: How voters are found. None is kNN where there are dense vectors, and else sparse.
        exact: Search every photo for voters, however large the collection.
        suggest: Add up to so many tags that the photo lacks.
        min_score: Move the tags that score less to `removed`.
        keep: Tags that are never removed.
        drop_kinds: Move the tags of these kinds to `removed`.
        keep_kinds: Kinds of tag that `min_score` spares.
        synonyms: A file of your own synonyms and kinds.
        model: A file from `tagrank train`, in place of the shipped model.
        vision: The name or folder of an image-text model, or True for the default one. With None, image
            files are looked at if the `vision` extra is installed. With False, they never are.

    >>> sorted(Settings(min_score=0.2, drop_kinds="gear,admin").drop_kinds)
    ['admin', 'gear']
    """

    method: str = "learned"
    modalities: tuple[Modality, ...] | None = None
    fusion: Fusion = "recall"
    k: int = 50
    retriever: Retriever | None = None
    exact: bool = False
    suggest: int = 0
    min_score: float | None = None
    keep: frozenset[str] = frozenset()
    drop_kinds: frozenset[Kind] = frozenset()
    keep_kinds: frozenset[Kind] = frozenset()
    synonyms: Path | None = None
    model: Path | None = None
    vision: str | bool | None = None

    def __post_init__(self) -> None:
        for name, value in self._normalised().items():
            object.__setattr__(self, name, value)
        one_of("method", self.method, METHODS)
        one_of("fusion", self.fusion, get_args(Fusion))
        if self.retriever is not None:
            one_of("retriever", self.retriever, get_args(Retriever))
        if self.exact not in (True, False):
            raise SettingsError(f"exact must be True or False, not {self.exact!r}")
        if self.min_score is not None and (
            not isinstance(self.min_score, Real) or math.isnan(self.min_score)
        ):
            raise SettingsError(f"min_score must be a number, not {self.min_score!r}")
        if both := self.drop_kinds & self.keep_kinds:
            raise SettingsError(f"the kind {min(both)} cannot be both dropped and kept")

    def changed(self, **changes: Any) -> "Settings":
        """A copy with these options. Of the others, it leaves behind those that no longer apply.

        >>> Settings(method="vote", fusion="early").changed(method="learned").fusion
        'recall'
        """
        if unknown := changes.keys() - self.__dataclass_fields__.keys():
            raise SettingsError(f"there is no setting called {min(unknown)!r}")
        method = changes.get("method", self.method)
        lapsed = {
            name: getattr(Settings, name) for name in _METHODS_WITH if method not in _METHODS_WITH[name]
        }
        for name, opposite in (("drop_kinds", "keep_kinds"), ("keep_kinds", "drop_kinds")):
            lapsed[name] = getattr(self, name) - _names(opposite, changes.get(opposite), KINDS)
        settings = replace(self, **lapsed | changes)
        settings.check_options(given=[name for name, value in changes.items() if value is not None])
        return settings

    def check_options(self, given: Collection[str] = ()) -> None:
        """Refuse an option that the method would ignore, if it is `given` or is not at its default."""
        for name, methods in _METHODS_WITH.items():
            if self.method not in methods and (
                name in given or getattr(self, name) != getattr(Settings, name)
            ):
                raise SettingsError(
                    f"{name} is an option of the {methods[0]} method, and not of {self.method}"
                )

    def _normalised(self) -> dict[str, Any]:
        """Each option in the one form that the rest of tagrank sees."""
        modalities = None
        if self.modalities is not None:
            named = _names("modality", self.modalities or [""], MODALITIES)
            # One order, so that sums over modalities never depend on how they were listed.
            modalities = tuple(modality for modality in MODALITIES if modality in named)
        if isinstance(self.keep, os.PathLike):
            raise SettingsError("keep takes the tags themselves, and not a file of them")
        return {
            "modalities": modalities,
            "k": whole_number("k", self.k, 1, MAX_K),
            "suggest": whole_number("suggest", self.suggest, 0, MAX_SUGGESTIONS),
            "keep": frozenset([self.keep] if isinstance(self.keep, str) else map(str, self.keep or ())),
            "drop_kinds": _names("kind", self.drop_kinds, KINDS),
            "keep_kinds": _names("kind", self.keep_kinds, KINDS),
            "synonyms": None if self.synonyms is None else Path(self.synonyms),
            "model": None if self.model is None else Path(self.model),
            "vision": _vision(self.vision),
        }


def one_of(setting: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise SettingsError(f"{setting} must be one of {', '.join(choices)}, not {value!r}")


def whole_number(setting: str, value: Any, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise SettingsError(f"{setting} must be from {least} to {most:,}, not {value!r}")
    return int(value)


def _names(setting: str, given: Iterable[str] | str | None, choices: tuple[str, ...]) -> frozenset[str]:
    """From a collection, or from text with commas or spaces between the names."""
    listed = given.replace(",", " ").split() if isinstance(given, str) else given or ()
    names = frozenset(str(name).lower() for name in listed)
    for name in sorted(names):
        one_of(setting, name, choices)
    return names


def _vision(given: Any) -> str | bool | None:
    if given is True:
        return DEFAULT_VISION_MODEL
    return os.fspath(given) if given else None if given is None else False

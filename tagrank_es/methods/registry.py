"""The methods by name. Each is imported when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from tagrank_es.methods.baselines import BASELINES
from tagrank_es.photo import Modality

if TYPE_CHECKING:
    from tagrank_es.methods.method import Method
    from tagrank_es.settings import Settings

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

METHODS = {
    "learned": "learned.method.Learned",
    "vote": "vote.Vote",
    **dict.fromkeys(PAPER_VARIANTS, "vote.Vote"),
    **{name: f"baselines.{home}" for name, home in BASELINES.items()},
}


def method_for(settings: "Settings") -> "Method":
    module, _, class_name = METHODS[settings.method].rpartition(".")
    return getattr(import_module(f"tagrank_es.methods.{module}"), class_name)(settings)

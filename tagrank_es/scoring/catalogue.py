"""The methods by name. Each is imported when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from tagrank_es.photo import Modality
from tagrank_es.scoring.rivals import RIVALS

if TYPE_CHECKING:
    from tagrank_es.scoring.method import Method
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
    **{name: f"rivals.{home}" for name, home in RIVALS.items()},
}


def method_for(settings: "Settings") -> "Method":
    module, _, class_name = METHODS[settings.method].rpartition(".")
    return getattr(import_module(f"tagrank_es.scoring.{module}"), class_name)(settings)

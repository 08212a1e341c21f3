"""The options that decide a ranking, and how concepts are made."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tagrank_es.photo import KINDS, MODALITIES
from tagrank_es.runtime.files import read_lines
from tagrank_es.settings import MAX_K, METHODS, Settings
from tagrank_es.vision import DEFAULT_MODEL

if TYPE_CHECKING:
    from tagrank_es.concepts.recipe import Recipe


def _option(*names: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


Threads = Annotated[int | None, typer.Option(min=1, max=1_024, help="Threads to use. [default: all cores]")]


@dataclass
class VisionOptions:
    vision: Annotated[
        bool | None,
        _option("--vision/--no-vision", help="Use an image-text model. [default: on image files]"),
    ] = None
    vision_model: Annotated[
        str | None, _option(metavar="NAME", help=f"That model's name or folder. [default: {DEFAULT_MODEL}]")
    ] = None

    def setting(self) -> str | Literal[False] | None:
        """As `Settings.vision`."""
        if self.vision is False:
            return False
        return self.vision_model or (DEFAULT_MODEL if self.vision else None)


@dataclass(kw_only=True)
class RankingOptions:
    """Each is None unless it was given, so that an index's stored settings can fill in the rest."""

    method: Annotated[
        str | None, _option(metavar="NAME", help=f"One of {', '.join(METHODS)}. [default: {Settings.method}]")
    ] = None
    modalities: Annotated[
        str | None,
        _option(metavar="LIST", help=f"Some of {','.join(MODALITIES)}. [default: the method's own]"),
    ] = None
    fusion: Annotated[
        str | None, _option(metavar="early|equal|recall", help="How vote joins modalities. [default: recall]")
    ] = None
    k: Annotated[int | None, _option("-k", help=f"Voters a modality, up to {MAX_K:,}. [default: 50]")] = None
    retriever: Annotated[
        str | None,
        _option(
            metavar="sparse|knn|mlt", help="How voters are found. [default: knn for vectors, else sparse]"
        ),
    ] = None
    exact: Annotated[
        bool | None,
        _option("--exact/--pooled", help="Search all photos of a large collection, not a pool of them."),
    ] = None
    suggest: Annotated[int | None, _option(metavar="N", help="Add up to N tags that the photo lacks.")] = None
    min_score: Annotated[
        float | None, _option(metavar="P", help="Set apart the tags that score under P.")
    ] = None
    keep: Annotated[
        Path | None, _option(metavar="FILE", help="Tags that are never set apart, one a line.")
    ] = None
    drop_kinds: Annotated[
        str | None, _option(metavar="LIST", help=f"Set apart the tags of these kinds: {','.join(KINDS)}.")
    ] = None
    keep_kinds: Annotated[str | None, _option(metavar="LIST", help="Kinds that --min-score spares.")] = None
    synonyms: Annotated[
        Path | None, _option(metavar="FILE", help="Your own synonyms, in Solr's format, and kinds.")
    ] = None
    model: Annotated[Path | None, _option(metavar="FILE", help="A model from 'tagrank train'.")] = None
    vision: VisionOptions

    def given(self) -> dict[str, Any]:
        """The fields of `Settings` that the command line sets."""
        options = vars(self) | {"vision": self.vision.setting()}
        given = {name: value for name, value in options.items() if value is not None}
        if self.method:
            given["method"] = self.method.lower()
        if self.keep:
            given["keep"] = frozenset(read_lines(self.keep))
        return given

    def settings(self) -> Settings:
        return Settings(**self.given())


@dataclass
class RecipeOptions:
    places: Annotated[Path | None, _option(metavar="FILE", help="Places of interest, for geo concepts.")] = (
        None
    )
    text_vocabulary: Annotated[
        Path | None, _option(metavar="FILE", help="The only text concepts to use, one a line.")
    ] = None

    def recipe(self) -> "Recipe":
        from tagrank_es.concepts.recipe import Recipe

        return Recipe.from_files(text_vocabulary=self.text_vocabulary, places=self.places)

"""A photo as the rest of tagrank sees it: checked, and with one spelling of everything."""

import unicodedata
from datetime import datetime
from typing import Literal, get_args

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Modality = Literal["geo", "place", "visual", "text", "caption", "event", "salient"]
VECTOR_NAMES: tuple[Modality, ...] = get_args(Modality)
# Photos vote in these. `salient` only names the vector of an image's salient region.
MODALITIES: tuple[Modality, ...] = tuple(name for name in VECTOR_NAMES if name != "salient")

# What sort of thing a tag names.
Kind = Literal["subject", "place", "person", "event", "time", "style", "gear", "admin", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Location(Struct, frozen=True):
    lat: float
    lon: float


class Origin(Struct, eq=False):
    """The reading that a photo came from. All its photos share one, which counts the records `rejected`."""

    rejected: int = 0

    def __eq__(self, other: object) -> bool:
        """Where two photos were read has no bearing on whether they are equal."""
        return other is None or isinstance(other, Origin)


class Photo(Struct, kw_only=True, gc=False):
    """Made from a record by `parse_record`, which holds the checks and the limits."""

    id: str
    owner: str | None = None
    title: str = ""
    description: str = ""
    tags: list[str] = []
    location: Location | None = None
    concepts: dict[Modality, dict[str, float]] = {}
    vectors: dict[Modality, NDArray[np.float32]] = {}
    vector_model: str | None = None  # What made the visual vector, if the record says.
    taken: datetime | None = None  # By the clock where it was taken, with no time zone.
    url: str | None = None
    private: bool = False
    image: str | None = None  # The path of its file, as the record gives it. Nothing opens this.
    file: str | None = None  # The image file it was read from. No record can set this.
    link: str | None = None  # The symbolic link by which `file` was found, if any.
    origin: Origin | None = None


def tag_key(tag: str) -> str:
    """The form in which tags match: NFC, case folded and trimmed. Accents count."""
    if tag.isascii():
        key = tag.strip().lower()
        return tag if key == tag else key  # A dictionary finds the very same object sooner.
    # Folding can undo the composition, so compose on both sides of it.
    return unicodedata.normalize("NFC", unicodedata.normalize("NFC", tag).casefold()).strip()

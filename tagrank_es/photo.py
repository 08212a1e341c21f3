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
    """A point on Earth, in degrees: `lat` north of the equator and `lon` east of Greenwich.

    >>> Location(lat=56.0, lon=-3.39)
    Location(lat=56.0, lon=-3.39)
    """

    lat: float
    lon: float


class Origin(Struct, eq=False):
    """The reading that a photo came from. All its photos share one, which counts the records `rejected`."""

    rejected: int = 0

    def __eq__(self, other: object) -> bool:
        """Where two photos were read has no bearing on whether they are equal."""
        return other is None or isinstance(other, Origin)


class Photo(Struct, kw_only=True, gc=False):
    """One photo. Readers make these, and whatever takes photos checks one that was built by hand.

    Args:
        id: What tells the photo from all others.
        owner: Who took or uploaded it.
        title: Its title.
        description: Its caption.
        tags: Its tags, in the owner's order.
        location: Where it was taken.
        concepts: For each modality, names with weights.
        vectors: For each modality, an embedding.
        vector_model: The name of the model that made the visual vector.
        taken: When it was taken, by the local clock and with no time zone.
        url: Where the image can be seen.
        private: If true, the photo is ranked, but never votes and is never shown.
        image: What its record calls its image file. Only a reader opens this, where its options allow.
        file: The image file whose pixels may be looked at. No record can set this.
        link: The symbolic link by which a reader found `file`, if any.
        origin: The reading that it came from, which readers set.

    >>> Photo(id="42", tags=["bridge", "nikon"], location=Location(56.0, -3.39)).location.lat
    56.0
    """

    id: str
    owner: str | None = None
    title: str = ""
    description: str = ""
    tags: list[str] = []
    location: Location | None = None
    concepts: dict[Modality, dict[str, float]] = {}
    vectors: dict[Modality, NDArray[np.float32]] = {}
    vector_model: str | None = None
    taken: datetime | None = None
    url: str | None = None
    private: bool = False
    image: str | None = None
    file: str | None = None
    link: str | None = None
    origin: Origin | None = None


def tag_key(tag: str) -> str:
    """The form in which tags match: NFC, case folded and trimmed. Accents count.

    >>> tag_key(" Café ")
    'café'
    """
    if tag.isascii():
        key = tag.strip().lower()
        return tag if key == tag else key  # A dictionary finds the very same object sooner.
    # Folding can undo the composition, so compose on both sides of it.
    return unicodedata.normalize("NFC", unicodedata.normalize("NFC", tag).casefold()).strip()

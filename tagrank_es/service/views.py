"""What clients get to see of other people's photos. Every reply that holds one is made here."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from threading import Semaphore
from typing import Annotated
from urllib.parse import unquote, urlencode

from msgspec import Meta, Struct
from msgspec.structs import replace

from tagrank_es.corrections import Correction, Corrections, Verdict
from tagrank_es.engines.store import Card
from tagrank_es.errors import RecordError, UnknownPhotoError
from tagrank_es.photo import Location
from tagrank_es.readers.images.pixels import open_image
from tagrank_es.results import Explanation, RankedTag
from tagrank_es.service.options import ServiceOptions

Cards = Callable[[Sequence[str]], list[Card | None]]

THUMBNAIL_SIDE = 480
DECODERS = Semaphore(2)  # Each can hold a whole image.
_DRAWING = "data:image/svg+xml"  # In an <img>, a browser runs and fetches nothing that it names.
_BY_MAP_CELL = ("place", "event")


class ShownPhoto(Struct, omit_defaults=True):
    """A public photo. `owner` and `location` are there only if the operator allows them."""

    id: str
    title: str
    tags: Annotated[list[str], Meta(description="As typed, in the owner's order.")]
    ranked: Annotated[list[RankedTag] | None, Meta(description="Best first. Null until `rerank` has run.")]
    removed: list[RankedTag] = []
    inferred: Annotated[dict[str, float], Meta(description="Likely tags that nobody typed.")] = {}
    picture: Annotated[str | None, Meta(description="An address on this service, or a `data:` URL.")] = None
    url: str | None = None
    owner: str | None = None
    location: Location | None = None


class ShownCorrection(Struct, omit_defaults=True):
    """A verdict on the `tag` of the photo `id`; or the muting of `owner`, or of that photo's owner."""

    verdict: Verdict
    id: str | None = None
    tag: str | None = None
    owner: str | None = None


def unknown_photo(photo_id: str) -> UnknownPhotoError:
    """A private photo gets the very answer of one that does not exist."""
    return UnknownPhotoError(f"no photo has the id {photo_id!r}")


class Views:
    """Leaves out private photos, and the owners and locations that the operator does not show."""

    def __init__(self, cards: Cards, files: Mapping[str, Path], options: ServiceOptions) -> None:
        self._cards, self._files, self._options = cards, files, options

    def public(self, ids: Sequence[str]) -> list[Card]:
        return [card for card in self._cards(ids) if card and not card.private]

    def card(self, photo_id: str) -> Card:
        if not (cards := self.public([photo_id])):
            raise unknown_photo(photo_id)
        return cards[0]

    def photo(self, card: Card) -> ShownPhoto:
        shown = ShownPhoto(card.id, card.title, card.tags, ranked=None, inferred=card.inferred)
        if card.ranking:
            shown.ranked, shown.removed = card.ranking.tags, card.ranking.removed
        if self._file(card):
            shown.picture = f"v1/thumbnail?{urlencode({'id': card.id})}"
        elif card.url and card.url.startswith(_DRAWING):
            shown.picture = card.url
        if card.url and self._may_link(card.url, card.owner):
            shown.url = card.url
        if self._options.show_owners:
            shown.owner = card.owner
        if self._options.show_locations:
            shown.location = card.location
        return shown

    def thumbnail(self, photo_id: str) -> bytes:
        if file := self._file(self.card(photo_id)):
            with suppress(OSError, RecordError):  # The file may have changed since it was read.
                return _thumbnail(file, file.stat().st_mtime_ns)
        raise UnknownPhotoError(f"there is no picture of the photo {photo_id!r}")

    def explanation(self, of_sent_photo: Explanation) -> Explanation:
        """Without the voters by location: a caller could try locations until a photo came up."""
        if self._options.show_locations:
            return of_sent_photo
        others = [voters for voters in of_sent_photo.modalities if voters.modality not in _BY_MAP_CELL]
        return replace(of_sent_photo, modalities=others)

    def corrections(self, corrections: Corrections) -> list[Correction]:
        public = {card.id for card in self.public(list({c.id for c in corrections if c.id}))}
        return [c for c in corrections if c.id in public or (c.owner and self._options.show_owners)]

    def corrections_of(self, photo_id: str, corrections: Corrections) -> list[ShownCorrection]:
        """The photo stands for its owner, if they are muted."""
        owner = self.card(photo_id).owner
        bearing = (c for c in corrections if c.id == photo_id or (owner and c.owner == owner))
        return [ShownCorrection(correction.verdict, photo_id, correction.tag) for correction in bearing]

    def _file(self, card: Card) -> Path | None:
        """Only a reader of the operator's own input sets either, so no request can name a path."""
        return Path(card.file) if card.file else self._files.get(card.id)

    def _may_link(self, url: str, owner: str | None) -> bool:
        """A `file:` URL tells of the server's folders, and a photo page's often holds its owner's id."""
        if not url.lower().startswith(("http://", "https://")):
            return False
        if self._options.show_owners or not owner:
            return True
        return not re.search(rf"(?<![^\W_]){re.escape(owner)}(?![^\W_])", unquote(url), re.IGNORECASE)


@lru_cache(maxsize=512)
def _thumbnail(file: Path, version: int) -> bytes:
    """Pixels alone: no EXIF, XMP or comment of the file is carried over."""
    with DECODERS:
        image = open_image(file, THUMBNAIL_SIDE)
        image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    image.info.clear()
    image.save(jpeg := BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()

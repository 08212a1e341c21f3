"""What clients get to see of other people's photos. Every reply that holds one is made here."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from threading import Semaphore
from urllib.parse import unquote, urlencode

from tagrank_es.errors import RecordError, UnknownPhotoError
from tagrank_es.index.search import Card
from tagrank_es.readers.images.pixels import open_image
from tagrank_es.service.gallery import Gallery
from tagrank_es.service.messages import Hit, Hits, SearchQuery, ShownPhoto
from tagrank_es.service.options import ServiceOptions

THUMBNAIL_SIDE = 480
DECODERS = Semaphore(2)  # Each can hold a whole image.
_DRAWING = "data:image/svg+xml"  # In an <img>, a browser runs and fetches nothing that it names.


class Views:
    """`files` are the image files that the folder reader found, by their photos' ids."""

    def __init__(self, gallery: Gallery, files: Mapping[str, Path], options: ServiceOptions) -> None:
        self.gallery, self._files, self._options = gallery, files, options

    def search(self, query: SearchQuery) -> Hits:
        found = self.gallery.search(query.q, query.order, range(query.offset, query.offset + query.size))
        hits = [Hit(match.score, self._shown(match.photo)) for match in found.matches]
        return Hits(found.tags, found.total, hits, found.mixed)

    def photos(self, ids: Sequence[str]) -> list[ShownPhoto]:
        return list(map(self._shown, self.gallery.cards(ids)))

    def thumbnail(self, photo_id: str) -> bytes:
        missing = UnknownPhotoError(f"there is no picture of a photo with the id {photo_id!r}")
        if photo_id not in self._files or not self.gallery.cards([photo_id]):
            raise missing
        try:
            return _thumbnail(self._files[photo_id], self._files[photo_id].stat().st_mtime_ns)
        except (OSError, RecordError):  # The file has changed since it was read.
            raise missing from None

    def _shown(self, card: Card) -> ShownPhoto:
        shown = ShownPhoto(card.id, card.title, card.tags, ranked=None)
        if card.ranking:
            shown.ranked, shown.removed = card.ranking.tags, card.ranking.removed
        if card.id in self._files:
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

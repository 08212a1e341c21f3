"""The corrections of photos that are not in the index at present, kept until those photos come back."""

from collections.abc import Callable, Collection

import msgspec
from msgspec import Struct

from tagrank_es.elastic.schema.rankings import Labels
from tagrank_es.elastic.state.store import State

_NAME = "absent-photos"


class AbsentPhoto(Struct):
    labels: Labels
    time: int  # When they last changed.
    owner: int | None = None  # A hash, so that deleting an owner erases these too.


class _Document(Struct):
    token: str  # That of the index, since another of the same name inherits nothing.
    photos: dict[str, AbsentPhoto]


class AbsentPhotos:
    """By id. Where an indexed photo has corrections of its own, those hold instead."""

    def __init__(self, state: State, token: str) -> None:
        self._state, self._token = state, token

    def read(self) -> dict[str, AbsentPhoto]:
        return self._photos(self._state.get(_NAME)[0])

    def version(self) -> object:
        return self._state.version(_NAME)

    def change(self, change: Callable[[dict[str, AbsentPhoto]], dict[str, AbsentPhoto]]) -> None:
        """Set the entries that `change` returns for the present ones. One with no labels is removed."""

        def changed(document: object) -> _Document | None:
            old = self._photos(document)
            new = {photo_id: photo for photo_id, photo in (old | change(old)).items() if photo.labels}
            return None if new == old else _Document(self._token, new)

        self._state.change(_NAME, changed)

    def forget(self, ids: Collection[str], owner: int | None = None) -> None:
        """Remove the entries of these photos, and of this owner's."""
        self.change(
            lambda photos: {
                photo_id: AbsentPhoto({}, 0)
                for photo_id, photo in photos.items()
                if photo_id in ids or (owner is not None and photo.owner == owner)
            }
        )

    def _photos(self, document: object) -> dict[str, AbsentPhoto]:
        stored = msgspec.convert(document, _Document | None)
        return stored.photos if stored and stored.token == self._token else {}

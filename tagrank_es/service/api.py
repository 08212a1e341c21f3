"""What a service serves, and the operator's choices about it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from tagrank_es.errors import SettingsError
from tagrank_es.index.index import Index
from tagrank_es.photo import Photo
from tagrank_es.ranker import Ranker
from tagrank_es.service.options import ServiceOptions
from tagrank_es.service.views import Views

Engine = Literal["memory", "elasticsearch"]


class Api:
    """The first argument of every operation. It is thread-safe, and knows nothing of HTTP.

    Args:
        collection: The photos, in memory or in an index. Both have the same verbs.
        options: Who may ask, and what they may see and change.
        files: Image files to show, by photo id, for a collection that holds none itself.
        changes: For an index, the arguments of `Index.ranker`, which take the place of its stored settings.
    """

    def __init__(
        self,
        collection: Ranker | Index,
        options: ServiceOptions,
        files: Mapping[str, Path] | None = None,
        changes: Mapping[str, Any] | None = None,
    ) -> None:
        self.collection, self.options = collection, options
        self.engine: Engine = "elasticsearch" if isinstance(collection, Index) else "memory"
        # An index's ranker follows its stored settings and corrections.
        self.ranker = collection.ranker(**changes or {}) if isinstance(collection, Index) else collection
        self.views = Views(lambda ids: self.ranker.store.cards(ids), files or {}, options)

    def check(self) -> None:
        """Raises a `ClusterError` unless the photos can be reached now."""
        if isinstance(self.collection, Index):
            self.collection.check()


def image_files(photos: Iterable[Photo]) -> dict[str, Path]:
    """The `files` of an `Api`, from photos that were read from image files."""
    files = {photo.id: Path(photo.file) for photo in photos if photo.file}
    if not files:
        raise SettingsError("beside --corpus or an index, INPUT only lends its image files, and it has none")
    return files

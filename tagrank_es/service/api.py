"""What a service serves, and the operator's choices about it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from tagrank_es.errors import SettingsError, UnknownPhotoError
from tagrank_es.index.index import Index
from tagrank_es.photo import Photo, tag_key
from tagrank_es.ranker import Ranker
from tagrank_es.results import Deleted, RankedPhoto
from tagrank_es.service.options import ServiceOptions
from tagrank_es.service.views import Views

Engine = Literal["memory", "elasticsearch"]

RANKED_AT_START = 25_000  # A larger collection in memory is ranked when it is first searched or shown.
_RANKED_FOR_SUBJECTS = 2_000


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
        self.ranks_on_demand = self.engine == "memory" and (
            self.ranker.corpus.statistics().photos > RANKED_AT_START
        )
        self.has_withdrawn_voters = False  # Whether deleted or replaced photos may still vote in memory.

    def add(self, photo: Photo) -> RankedPhoto:
        """Add a photo, or replace the one with its id."""
        replaces = self.engine == "memory" and self._has(photo.id)
        ranked = self.collection.add(photo)
        self.has_withdrawn_voters |= replaces
        return ranked

    def delete(self, ids: Sequence[str]) -> Deleted:
        """Remove photos. An index's tags are not counted anew, which would take seconds in a large one."""
        if isinstance(self.collection, Index):
            return self.collection.delete(ids, recount=False)
        deleted = self.collection.delete(ids)
        self.has_withdrawn_voters |= deleted.photos > 0
        return deleted

    def check(self) -> None:
        """Raises a `ClusterError` unless the photos can be reached now."""
        if isinstance(self.collection, Index):
            self.collection.check()

    def subjects(self, limit: int) -> list[str]:
        """The tags that most often rank first. They never wait for a whole collection to be ranked."""
        if self.ranks_on_demand:
            return self._sampled_subjects[:limit]
        return self.ranker.store.subjects(limit)

    def _has(self, photo_id: str) -> bool:
        try:
            return bool(self.ranker.corpus.photos([photo_id]))
        except UnknownPhotoError:
            return False

    @cached_property
    def _sampled_subjects(self) -> list[str]:
        some = next(self.ranker.corpus.statistics().sample.pieces(_RANKED_FOR_SUBJECTS))
        firsts = Counter(tag_key(photo.tags[0].tag) for photo in self.ranker.rank_many(some) if photo.tags)
        return [tag for tag, _ in firsts.most_common()]


def image_files(photos: Iterable[Photo]) -> dict[str, Path]:
    """The `files` of an `Api`, from photos that were read from image files."""
    files = {photo.id: Path(photo.file) for photo in photos if photo.file}
    if not files:
        raise SettingsError("beside --corpus or an index, INPUT only lends its image files, and it has none")
    return files


def label_file(given: Path | None, source: str, writable: bool) -> Path | None:
    """Where a served collection in memory keeps its corrections.

    Args:
        given: The operator's choice. By default the file lies beside the source, and is named after it.
        source: The collection's first input.
        writable: Whether the file must take new corrections. It is then made if it is missing.
    """
    beside = Path(f"{Path(source).resolve()}.corrections.csv") if Path(source).exists() else None
    if not writable:
        return given or (beside if beside and beside.exists() else None)
    if not (path := given or beside):
        raise SettingsError("--allow-writes needs --corrections FILE here, to keep the corrections in")
    try:
        path.touch()
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}; name a writable file with --corrections") from None
    return path

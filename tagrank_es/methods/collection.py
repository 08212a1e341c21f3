"""The part of a ranker that can change: its photos, and people's corrections."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, cast

from tagrank_es.columns.batch import Batch
from tagrank_es.corrections import Correction, Corrections
from tagrank_es.engines.muted import MutedCorpus
from tagrank_es.engines.protocol import Corpus
from tagrank_es.engines.store import StoredRanking
from tagrank_es.errors import SettingsError
from tagrank_es.results import Deleted

if TYPE_CHECKING:
    from tagrank_es.engines.memory.edited import EditedCorpus

IndexBatch = Callable[[Batch], list[StoredRanking]]


class Collection:
    """A change swaps in a new corpus, so that a ranking which is under way goes on with the old one."""

    def __init__(self, corpus: Corpus, corrections: Corrections | str | PathLike[str] | None) -> None:
        self._file, self._lock = None, RLock()
        if isinstance(corrections, str | PathLike):
            self._file = Path(corrections)
            corrections = Corrections.load(self._file)
        self.corrections = corrections or Corrections()
        self._use(corpus)

    def in_memory(self) -> "EditedCorpus":
        from tagrank_es.engines.memory.corpus import MemoryCorpus
        from tagrank_es.engines.memory.edited import EditedCorpus

        if isinstance(self.corpus, MemoryCorpus):
            return EditedCorpus(self.corpus)
        if isinstance(self.corpus, EditedCorpus):
            return self.corpus
        raise SettingsError("these photos are in an index, so change them through its `Index`")

    def add(self, photo: Batch, index_batch: IndexBatch) -> None:
        with self._lock:
            corpus = self.in_memory()
            corpus.statistics().check_vectors(photo)
            self._use(corpus := corpus.edited({photo.ids[0]: photo}))
            corpus.store.put(photo, index_batch(photo))

    def delete(self, ids: Iterable[str]) -> Deleted:
        with self._lock:
            corpus, wanted = self.in_memory(), dict.fromkeys(ids)
            if known := [photo_id for photo_id in wanted if photo_id in corpus]:
                corpus.store.delete(known)
                self._use(corpus.edited(dict.fromkeys(known)))
            return Deleted(len(known), [photo_id for photo_id in wanted if photo_id not in corpus])

    def flush(self, prepare: Callable[[Corpus], object]) -> None:
        """Readers go on with the old corpus until `prepare` has made the new one ready."""
        with self._lock:
            if (corpus := self.in_memory()).has_edits:
                prepare(rebuilt := cast(Corpus, corpus.rebuilt()))
                self._use(rebuilt)

    def correct(self, correction: Correction, undo: bool, index_batch: IndexBatch) -> None:
        with self._lock:
            corpus, photo_id = self.in_memory(), correction.id
            # The verdict on a photo that has gone can still be undone.
            photo = corpus.photos([photo_id]) if photo_id and (photo_id in corpus or not undo) else None
            if photo and correction.verdict == "mute":
                correction = correction.of_owner(photo.details[0].owner)
            before = self.corrections
            # Another program may have added to the file since it was read.
            corrections = (Corrections.load(self._file) if self._file else before).changed(correction, undo)
            if self._file:
                corrections.save(self._file)
            self.corrections = corrections
            if corrections.muted != before.muted or set(corrections) != set(before.changed(correction, undo)):
                self._use(corpus.rebuilt())
            elif photo:
                corpus.store.put(photo, index_batch(photo))

    def _use(self, corpus: Any) -> None:
        self.corpus: Corpus = corpus
        self.voting: Corpus = (
            MutedCorpus(corpus, self.corrections.muted) if self.corrections.muted else corpus
        )

"""The input side of an ingest: photos that the index can take, under their lasting ids, in chunks."""

from array import array
from collections.abc import Callable, Iterable, Iterator

from tagrank_es.columns.batch import stable_hashes
from tagrank_es.columns.vectors import VectorCheck
from tagrank_es.elastic.client import hits_of
from tagrank_es.elastic.state.definition import Definition, change_definition, fix_dimensions
from tagrank_es.elastic.state.store import State
from tagrank_es.errors import RecordError, TagrankError
from tagrank_es.index.file_ids import FileIds
from tagrank_es.index.options import IngestOptions
from tagrank_es.methods.encoding import Feedback
from tagrank_es.photo import MODALITIES, Photo
from tagrank_es.runtime.parallel import chunks
from tagrank_es.settings import Settings
from tagrank_es.vision import DESCRIPTOR
from tagrank_es.vision.pixels import model_for_files, with_pixels

PHOTOS_AT_ONCE = 256

OnReject = Callable[[str, str], None]  # Takes a photo's id, and why it was not indexed.


class Intake:
    """For one run. An error in the input ends the stream and waits in `error`, so that the rest is indexed.

    With `file_ids`, image files get the ids that the index knows them by.
    """

    def __init__(
        self,
        state: State,
        definition: Definition,
        options: IngestOptions,
        feedback: Feedback,
        on_reject: OnReject,
        file_ids: FileIds | None,
    ) -> None:
        self._state, self._definition, self._options, self._feedback = state, definition, options, feedback
        self.on_reject, self._file_ids = on_reject, file_ids
        body = {"query": {"exists": {"field": "vector_model"}}, "size": 1, "_source": ["vector_model"]}
        hits = hits_of(state.cluster.search(state.photos, body))
        self._vector_model: str | None = hits[0]["_source"]["vector_model"] if hits else None
        self._vectors = VectorCheck("the indexed photos", definition.dimensions, self._vector_model)
        self.error: TagrankError | None = None
        self.repeated = 0
        self.seen = array("q")  # The hashes of the input's photos, for pruning alone.

    def chunks(self, photos: Iterable[Photo]) -> Iterator[list[Photo]]:
        """Within a chunk no id comes twice."""
        for some in chunks(self._until_error(photos), PHOTOS_AT_ONCE):
            if self._file_ids:
                some = self._file_ids.resolve(some)
            if self._options.prune:  # A photo whose new record does not fit keeps its old one.
                self.seen.frombytes(stable_hashes(photo.id for photo in some).tobytes())
            admitted = list(self._admitted(some))
            by_id = {photo.id: photo for photo in admitted}
            self.repeated += len(admitted) - len(by_id)
            yield list(by_id.values())

    def _until_error(self, photos: Iterable[Photo]) -> Iterator[Photo]:
        reject, notice = self._feedback.on_reject, self._feedback.on_notice
        try:
            for photo in with_pixels(
                photos, self._vision(), self._vector_model, on_reject=reject, on_notice=notice
            ):
                yield photo
                if self.error:
                    return
        except TagrankError as error:
            self.error = error

    def _vision(self) -> str | bool | None:
        """Without the model that the index's vectors came from, a second ingest would drop them."""
        if self._options.vision is not None:
            return Settings(vision=self._options.vision).vision
        if self._vector_model is None:  # Vectors from an unnamed model cannot be mixed with ours.
            return False if "visual" in self._definition.dimensions else None
        by_default = model_for_files(None, self._vector_model) == self._vector_model
        return None if by_default else self._vector_model

    def _admitted(self, photos: list[Photo]) -> Iterator[Photo]:
        try:
            for photo in photos:
                try:
                    if photo.vectors or photo.vector_model:
                        self._admit(photo)
                except RecordError as error:
                    self.on_reject(photo.id, str(error))
                else:
                    yield photo
        except TagrankError as error:
            self.error = error

    def _admit(self, photo: Photo) -> None:
        """Raises `RecordError` if the photo's vectors do not go with the earlier ones."""
        for modality, size in self._vectors.admit(photo).items():
            if modality in MODALITIES:
                fix_dimensions(self._state.cluster, self._state.photos, modality, size)
        if photo.file and photo.vector_model not in (None, DESCRIPTOR, self._definition.vision):
            self._definition = change_definition(self._state, lambda _: {"vision": photo.vector_model})

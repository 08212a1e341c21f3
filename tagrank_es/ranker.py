"""Ranks and searches photos, on either engine. The command line and the HTTP service both go through here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain
from os import PathLike
from typing import Any, TypeVar, overload

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.corrections import Correction, Corrections
from tagrank_es.engines.protocol import Corpus
from tagrank_es.engines.store import Card, PhotoStore, StoredRanking
from tagrank_es.errors import UnknownPhotoError
from tagrank_es.methods.candidates import Candidates
from tagrank_es.methods.collection import Collection
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.encoding import Encoder, Feedback
from tagrank_es.methods.explanation import explain_photo
from tagrank_es.methods.method import Method
from tagrank_es.methods.registry import method_for, method_for_images
from tagrank_es.photo import Photo
from tagrank_es.readers import Frame, PhotoSource
from tagrank_es.readers import PhotoLike as PhotoLike
from tagrank_es.results import Deleted, Explanation, RankedPhoto
from tagrank_es.runtime.parallel import map_ahead, usable_cores
from tagrank_es.search.indexing import stored_rankings
from tagrank_es.search.results import Found, Order
from tagrank_es.search.search import search
from tagrank_es.settings import Settings
from tagrank_es.writers import ranked_frame

Result = TypeVar("Result")

_ENTRIES_AT_ONCE, _ENTRIES_FOR_A_THREAD = 300_000, 30_000  # Tags, and what costs as much memory.
_FEWEST_FOR_A_THREAD = 128
_NEED_A_NEW_METHOD = frozenset(["method", "modalities", "model", "vision"])


class Ranker:
    """Holds a collection of photos, ranks any photo by their votes, and searches them. It is thread-safe.

    Args:
        voters: Records, `Photo` objects, a DataFrame or a path, to hold in memory; or an index's corpus.
        settings: The ranking options, or a method that has them.
        recipe: How concepts are made for the photos in memory.
        threads: How many to rank with. By default, one for each core.
        corrections: People's verdicts, or the label file that holds them and takes new ones.
        feedback: Where bad records and warnings go.

    >>> ranker = Ranker([{"id": "1", "tags": ["dog", "nikon"]}, {"id": "2", "tags": ["dog", "2013"]}])
    >>> ranker.rank({"id": "3", "tags": ["iphone", "dog"]}).tags[0].tag
    'dog'
    """

    def __init__(
        self,
        voters: Corpus | PhotoSource,
        settings: Settings | Method | None = None,
        *,
        recipe: Recipe | None = None,
        threads: int | None = None,
        corrections: Corrections | str | PathLike[str] | None = None,
        feedback: Feedback | None = None,
    ) -> None:
        self.method = settings if isinstance(settings, Method) else method_for(settings or Settings())
        self.threads, self._feedback = threads or usable_cores(), feedback or Feedback()
        if not isinstance(voters, Corpus):
            from tagrank_es.engines.memory.corpus import MemoryCorpus  # Numba is slow to import.

            batch = Encoder(self.method, recipe or Recipe(), self._feedback).collect(voters)
            voters, self.method = MemoryCorpus(batch, recipe), method_for_images(self.method, batch)
        self._collection = Collection(voters, corrections)
        self._parent: Ranker | None = None
        for modality in self.settings.modalities or ():
            if not voters.including([modality]).statistics().has(modality):
                self._feedback.on_notice(f"warning: no voter has the {modality} modality")

    @property
    def settings(self) -> Settings:
        """The ranking options."""
        return self.method.settings

    @property
    def corpus(self) -> Corpus:
        """The photos that vote, as they are now."""
        return self._collection.corpus

    @property
    def encoder(self) -> Encoder:
        """Turns photos into batches, as the corpus's own were."""
        return Encoder(self.method, self.corpus.recipe, self._feedback, self.corpus.statistics().vector_model)

    @property
    def store(self) -> PhotoStore:
        """The stored rankings. A collection in memory is ranked when this is first asked for."""
        (store := self.corpus.store).fill(self._original.index_many)
        return store

    def changed(self, **options: Any) -> "Ranker":
        """A ranker with other `Settings` and the same photos. It is cheap enough to serve one request."""
        other = copy(self)
        other._parent = self._original
        if _NEED_A_NEW_METHOD.isdisjoint(options):
            other.method = self.method.changed(**options)
        else:
            other.method = method_for(self.settings.changed(**options))
        return other

    def rank(self, photo: PhotoLike | str) -> RankedPhoto:
        """Rank the tags of a `Photo`, of a record, or of the photo in the collection that has this id."""
        return self.rank_batch(self._batch_of(photo))[0]

    @overload
    def rank_many(self, photos: Frame) -> Any: ...
    @overload
    def rank_many(self, photos: PhotoSource | Batch) -> Iterator[RankedPhoto]: ...
    def rank_many(self, photos: PhotoSource | Batch) -> Any:
        """Rank photos on all cores, as a stream in the order given. A DataFrame gives one of its own kind."""
        return _like(photos, self._in_parallel(self.rank_batch, photos))

    def suggest(self, photo: PhotoLike | str, size: int = 10) -> RankedPhoto:
        """Up to `size` tags that the photo lacks, without its own."""
        ranked = self.changed(suggest=size).rank(photo)
        return RankedPhoto(ranked.id, [tag for tag in ranked.tags if tag.source == "suggested"])

    def explain(self, photo: PhotoLike | str | Batch) -> Explanation:
        """The reasons for each tag's score, and the voters."""
        return explain_photo(*self.context(self._batch_of(photo)))

    def with_image(self, photo: PhotoLike, image: bytes) -> Photo:
        """The photo with what the pixels of an image file's bytes show. Nothing of the image is kept."""
        return self.encoder.with_image(photo, image)

    def search(
        self,
        query: str | Sequence[str],
        *,
        size: int = 10,
        offset: int = 0,
        order: Order = "relevance",
        tagged: bool = False,
    ) -> Found:
        """Find public photos by free text, or with `tagged` by tags that they must all carry."""
        return search(self.store, self.settings, query, size=size, offset=offset, order=order, tagged=tagged)

    def cards(self, ids: Sequence[str]) -> list[Card]:
        """What there is to show of these photos. Raises `UnknownPhotoError` unless it has them all."""
        cards = self.store.cards(ids)
        if None in cards:
            raise UnknownPhotoError(f"no photo has the id {ids[cards.index(None)]!r}")
        return list(filter(None, cards))

    def add(self, photo: PhotoLike) -> RankedPhoto:
        """Add a photo to a collection in memory, or replace the one with its id, and return its ranking."""
        batch = self._batch_of(photo)
        self._collection.add(batch, self._original.index_batch)
        return self.rank_batch(batch)[0]

    def delete(self, ids: Iterable[str]) -> Deleted:
        """Remove photos from a collection in memory."""
        return self._collection.delete([ids] if isinstance(ids, str) else ids)

    def flush(self) -> None:
        """Let the additions and deletions so far count in all votes, statistics and stored rankings.

        That happens unasked once one photo in a thousand has changed. It ranks the whole collection again.
        """

        def prepare(corpus: Corpus) -> PhotoStore:
            method, corrections = self._original.method, self.corrections()
            return Ranker(corpus, method, threads=self.threads, corrections=corrections).store

        self._collection.flush(prepare)

    def correct(self, correction: Correction, undo: bool = False) -> None:
        """Apply a verdict to a collection in memory, or `undo` it. A label file is written again."""
        self._collection.correct(correction, undo, self._original.index_batch)

    def corrections(self) -> Corrections:
        """The verdicts that it applies."""
        return self._collection.corrections

    def encode(self, photos: PhotoSource) -> Batch:
        """The photos as one batch, in which the last record with an id wins."""
        return self.encoder.collect(photos)

    def context(self, batch: Batch) -> tuple[QueryContext, Method]:
        """What ranking this batch starts from, and the method that ranks it."""
        method = method_for_images(self.method, batch)
        corpus = self._collection.voting.including(method.modalities)
        batch = corpus.recipe.complete(batch, method.modalities)
        return QueryContext(corpus, batch, method.settings, self.corrections()), method

    def rank_batch(self, batch: Batch) -> list[RankedPhoto]:
        """Rank one batch, in the calling thread."""
        return Candidates(*self.context(batch)).photos()

    def index_batch(self, batch: Batch, added_tags: bool = False) -> list[StoredRanking]:
        """As `rank_batch`, with all that search needs of each photo."""
        context, method = self.context(batch)
        return stored_rankings(context, Candidates(context, method).photos(), added_tags)

    def index_many(self, photos: PhotoSource | Batch) -> Iterator[StoredRanking]:
        """As `rank_many`, with all that search needs of each photo."""
        return self._in_parallel(self.index_batch, photos)

    @property
    def _original(self) -> "Ranker":
        """Its settings are those that the photos are stored with. A cycle would keep them in memory."""
        return self._parent or self

    def _in_parallel(
        self, work: Callable[[Batch], list[Result]], photos: PhotoSource | Batch
    ) -> Iterator[Result]:
        batches = [photos] if isinstance(photos, Batch) else self.encoder.batches(photos)
        pieces = chain.from_iterable(map(self._pieces, batches))
        return chain.from_iterable(map_ahead(work, pieces, self.threads))

    def _pieces(self, batch: Batch) -> Iterator[Batch]:
        """As many for each thread, and as large as memory allows: a piece pays once for each name in it."""
        candidates = 100 if self.settings.suggest else 0
        entries = len(batch.spellings.ids) + len(batch) * (self.settings.k // 5 + candidates)
        rounds = max(-(-entries // max(_ENTRIES_AT_ONCE, self.threads * _ENTRIES_FOR_A_THREAD)), 1)
        return batch.pieces(max(-(-len(batch) // (rounds * self.threads)), _FEWEST_FOR_A_THREAD))

    def _batch_of(self, photo: PhotoLike | str | Batch) -> Batch:
        if isinstance(photo, Batch):
            return photo
        return self.corpus.photos([photo]) if isinstance(photo, str) else self.encoder.one(photo)


@overload
def rank(photos: Frame, settings: Settings | None = None, **options: Any) -> Any: ...
@overload
def rank(photos: PhotoSource, settings: Settings | None = None, **options: Any) -> Iterator[RankedPhoto]: ...
def rank(photos: PhotoSource, settings: Settings | None = None, **options: Any) -> Any:
    """Rank a collection by the votes of its own photos, as `tagrank rank` does.

    Args:
        photos: Records, `Photo` objects or a path. A pandas or Polars DataFrame, or an Arrow table, gives
            one of the same kind in return, with the columns `id`, `tags` and `removed`.
        settings: The ranking options.
        options: `recipe`, `threads`, `corrections` and `feedback`, as for `Ranker`.

    >>> photos = [{"id": "1", "tags": ["nikon", "dog"]}, {"id": "2", "tags": ["2013", "dog"]}]
    >>> [photo.tags[0].tag for photo in rank(photos)]
    ['dog', 'dog']
    """
    ranker = Ranker(photos, settings, **options)
    return _like(photos, ranker.rank_many(ranker._collection.in_memory().batch))


def _like(source: object, ranked: Iterator[RankedPhoto]) -> Any:
    return ranked_frame(ranked, source) if hasattr(source, "__arrow_c_stream__") else ranked

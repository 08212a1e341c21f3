"""Ranks photos against a corpus. The command line and the HTTP service both go through here."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.engines.protocol import Corpus
from tagrank_es.methods.candidates import Candidates, separate_noise
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.explanation import explain_photo
from tagrank_es.methods.method import Method
from tagrank_es.methods.registry import method_for
from tagrank_es.photo import Photo
from tagrank_es.records import parse_record
from tagrank_es.results import Explanation, RankedPhoto
from tagrank_es.runtime.parallel import chunks, map_ahead, usable_cores
from tagrank_es.settings import Settings

if TYPE_CHECKING:
    from tagrank_es.engines.memory.corpus import MemoryCorpus

PhotoLike = Photo | Mapping[str, Any]

_READ_AT_ONCE = 8_192
_ENTRIES_AT_ONCE, _ENTRIES_FOR_A_THREAD = 300_000, 30_000  # Tags, and what costs as much memory.
_FEWEST_FOR_A_THREAD = 128


class Ranker:
    """Thread-safe. `voters` is a corpus, or the photos to hold in memory as one.

    `settings` may be a method that has them, which spares loading its models again.
    """

    def __init__(
        self,
        voters: Corpus | Iterable[PhotoLike],
        settings: Settings | Method | None = None,
        *,
        recipe: Recipe | None = None,
        threads: int | None = None,
    ) -> None:
        self.method = settings if isinstance(settings, Method) else method_for(settings or Settings())
        self.settings, self.threads = self.method.settings, threads or usable_cores()
        self.corpus = voters if isinstance(voters, Corpus) else _in_memory(voters, self.method, recipe)

    def rank(self, photo: PhotoLike | str) -> RankedPhoto:
        """A photo, a record, or the id of a photo in the corpus."""
        return self.rank_batch(self._batch_of(photo))[0]

    def rank_many(self, photos: Iterable[PhotoLike] | Batch) -> Iterator[RankedPhoto]:
        """In the order given, on all cores."""
        batches = [photos] if isinstance(photos, Batch) else map(self.encode, chunks(photos, _READ_AT_ONCE))
        pieces = chain.from_iterable(map(self._pieces, batches))
        return chain.from_iterable(map_ahead(self.rank_batch, pieces, self.threads))

    def rank_batch(self, batch: Batch) -> list[RankedPhoto]:
        """One batch, in the calling thread."""
        context = QueryContext(self.corpus, batch, self.settings)
        candidates = Candidates.of(context, self.method)
        photos = list(
            map(RankedPhoto, batch.ids, candidates.ranked_tags(self.method.score(context, candidates.keys)))
        )
        separate_noise(photos, self.settings)
        return photos

    def explain(self, photo: PhotoLike | str | Batch) -> Explanation:
        return explain_photo(QueryContext(self.corpus, self._batch_of(photo), self.settings), self.method)

    def encode(self, photos: Iterable[PhotoLike]) -> Batch:
        """The photos as the corpus's own were encoded."""
        return self.corpus.recipe.encode([_as_photo(photo) for photo in photos], self.method.modalities)

    def _batch_of(self, photo: PhotoLike | str | Batch) -> Batch:
        if isinstance(photo, Batch):
            return photo
        return self.corpus.photos([photo]) if isinstance(photo, str) else self.encode([photo])

    def _pieces(self, batch: Batch) -> Iterator[Batch]:
        """As many for each thread, and as large as memory allows: a piece pays once for each name in it."""
        candidates = 100 if self.settings.suggest else 0
        entries = len(batch.spellings.ids) + len(batch) * (self.settings.k // 5 + candidates)
        rounds = max(-(-entries // max(_ENTRIES_AT_ONCE, self.threads * _ENTRIES_FOR_A_THREAD)), 1)
        return batch.pieces(max(-(-len(batch) // (rounds * self.threads)), _FEWEST_FOR_A_THREAD))


def rank(
    photos: Iterable[PhotoLike], settings: Settings | None = None, *, recipe: Recipe | None = None
) -> Iterator[RankedPhoto]:
    """Rank a collection by the votes of its own photos, as `tagrank rank` does."""
    method = method_for(settings or Settings())
    corpus = _in_memory(photos, method, recipe)
    return Ranker(corpus, method).rank_many(corpus.batch)


def _in_memory(photos: Iterable[PhotoLike], method: Method, recipe: Recipe | None) -> "MemoryCorpus":
    from tagrank_es.engines.memory.corpus import MemoryCorpus  # Numba is slow to import.

    recipe = recipe or Recipe()
    batch, _ = recipe.collect(map(_as_photo, photos), method.modalities)
    return MemoryCorpus(batch, recipe)


def _as_photo(photo: PhotoLike) -> Photo:
    return photo if isinstance(photo, Photo) else parse_record(photo)

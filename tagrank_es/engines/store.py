"""The photo store: the part of a corpus that holds stored rankings, shows photos and finds them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.batch import Batch
from tagrank_es.photo import Location
from tagrank_es.results import RankedPhoto

Field = Literal["search_weights", "relevance", "tags", "unranked_tags", "title", "description", "id"]


class StoredRanking(Struct, gc=False):
    """All that is stored of one photo's ranking. A private photo has just `photo`.

    Attributes:
        photo: The output of `rank`.
        relevance: The owner's tag keys, each with a value from 0.001 to 1.
        inferred: The keys of likely tags that the owner did not type, each with its probability.
        search_weights: Senses, typed or inferred, each with the weight that free-text search adds up.
        rejected: The tag keys that a correction has rejected. No search matches them.
        muted: Whether the owner is muted, so that the caption does not count either.
    """

    photo: RankedPhoto
    relevance: dict[str, float] = {}
    inferred: dict[str, float] = {}
    search_weights: dict[str, float] = {}
    rejected: list[str] = []
    muted: bool = False


class Card(Struct):
    """What there is to show of a stored photo."""

    id: str
    private: bool
    owner: str | None
    title: str
    url: str | None
    location: Location | None
    tags: list[str]  # As typed, in the owner's order.
    ranking: RankedPhoto | None  # None until `rerank` has run.
    inferred: dict[str, float] = {}  # As in `StoredRanking`, likeliest first.
    file: str | None = None  # The image file that it was read from. An index keeps none.
    description: str = ""  # Just from `public_cards`.


class Clause(Struct, frozen=True):
    """A test of one field of a photo, which scores `weight` if it holds.

    On `search_weights` and `relevance` it scores `weight` times the value stored under the key `value`.
    On `title` and `description` it holds if any of the `spellings` stands there as a phrase, unless one of
    them is a rejected tag or the owner is muted. `unranked_tags` are the tags of a photo that has no ranking.
    """

    field: Field
    value: str
    weight: float = 1.0
    spellings: tuple[str, ...] = ()


class Query(Struct):
    """A photo's score is the sum, over `groups`, of the best clause in each.

    A photo is found if it matches a clause of every list in `required`, or of any group if none is required.
    """

    groups: list[list[Clause]]
    required: list[list[Clause]] = []
    by_score: bool = True  # If not, photos come in the order of their hashes, as ties always do.


class Hit(Struct):
    """A photo that a query found, with the score of each clause of its groups that the photo matches."""

    score: float
    card: Card
    clauses: dict[Clause, float]


class Hits(Struct):
    """One page of what a query found."""

    total: int
    hits: list[Hit]
    mixed: bool = False  # Whether the photos were ranked with more than one set of settings.


class PhotoStore(Protocol):
    """Both engines give the same answers. Every method is thread-safe."""

    def fill(self, index_many: Callable[[Batch], Iterable[StoredRanking]]) -> None:
        """Rank the photos of a store in memory, the first time it is called. `rerank` fills an index."""

    def find(self, query: Query, window: range) -> Hits:
        """The public photos at these places of the query's results."""

    def nearest(self, vector: Floats, model: str, k: int) -> dict[str, float]:
        """The ids and cosines of the k public photos whose visual vectors are nearest to a model's vector."""

    def cards(self, ids: Sequence[str]) -> list[Card | None]:
        """One for each id, or None where there is no such photo. Private ones are marked so."""

    def public_cards(self) -> Iterator[Card]:
        """Every public photo, in no particular order."""

    def subjects(self, limit: int) -> list[str]:
        """The tags that most often rank first. The commonest tags would be cameras and years."""

    def check(self) -> None:
        """Raises a `ClusterError` unless the photos can be reached now."""

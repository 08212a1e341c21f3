"""An index, for Python users. The command line and the HTTP service both go through here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from tagrank_es.concepts.recipe import Recipe
from tagrank_es.elastic.client import Cluster, ClusterLike
from tagrank_es.elastic.engine.corpus import ElasticCorpus, stored_photos
from tagrank_es.elastic.errors import MissingIndexError, UnsuitableIndexError
from tagrank_es.elastic.state.definition import (
    Definition,
    check_name,
    create_index,
    read_definition,
    shards_of,
)
from tagrank_es.elastic.state.recipes import record_recipe, restore_recipe
from tagrank_es.elastic.state.snapshot import read_snapshot
from tagrank_es.elastic.state.store import State
from tagrank_es.errors import RecordError
from tagrank_es.index import DEFAULT_NAME
from tagrank_es.index.ingest import Ingest, Ingested, OnReject
from tagrank_es.index.options import BRIEF_PATIENCE, IngestOptions, Order, Pace, RerankOptions
from tagrank_es.index.removal import Deleted, delete
from tagrank_es.index.rerank import OnProgress, Rerank, Reranked
from tagrank_es.index.search import CARD_FIELDS, Card, Found, search
from tagrank_es.index.status import Status, status
from tagrank_es.index.stored_settings import StoredSettings, read_settings
from tagrank_es.photo import Photo
from tagrank_es.ranker import PhotoLike, Ranker
from tagrank_es.records import parse_record
from tagrank_es.results import RankedPhoto
from tagrank_es.settings import Settings


def _raise(photo_id: str, cause: str) -> None:
    raise RecordError(f"photo {photo_id!r}: {cause}")


class Index:
    """Thread-safe. `cluster` is a URL, a `Connection`, or a client of your own, version 8 or 9.

    A cluster that is down raises `UnavailableError` at once. Only a job under way waits for it.
    """

    def __init__(
        self, cluster: ClusterLike, name: str = DEFAULT_NAME, *, recipe: Recipe | None = None
    ) -> None:
        self.name, self.cluster, self._recipe = check_name(name), Cluster.of(cluster), recipe or Recipe()
        self._state, self._known_as_ours = State(self.cluster, name), False

    def ingest(
        self,
        photos: Iterable[PhotoLike],
        options: IngestOptions | None = None,
        *,
        on_reject: OnReject = _raise,
    ) -> Ingested:
        """Add or update photos, making the index if there is none. Unchanged ones keep their ranking."""
        options = options or IngestOptions()
        parsed = (photo if isinstance(photo, Photo) else parse_record(photo) for photo in photos)
        try:
            definition, first = self._definition(), []
        except MissingIndexError:
            first = list(islice(parsed, 1))  # Input that cannot be read makes no index.
            definition = self._create(options)
        self._check_layout(definition, options)
        recipe = restore_recipe(definition.recipe, self._state, self._recipe)
        return Ingest(self._patient(options.pace), definition, recipe, options).run(
            chain(first, parsed), on_reject
        )

    def rerank(
        self,
        settings: Settings | None = None,
        options: RerankOptions | None = None,
        *,
        on_progress: OnProgress = lambda done, total: None,
    ) -> Reranked:
        """Store a ranking on each photo that needs one. `settings` replace the index's own."""
        options, token = options or RerankOptions(), self._definition().token
        before = read_settings(self._state, token)
        added_tags = bool(before and before.added_tags) if options.added_tags is None else options.added_tags
        stored = StoredSettings.of(token, settings or (before.settings if before else Settings()), added_tags)
        return Rerank(self._patient(options.pace), stored, options).run(on_progress)

    def delete(self, ids: Iterable[str] = (), *, owner: str | None = None) -> Deleted:
        """Remove these photos, and all of this owner's."""
        self._definition()
        return delete(self._patient(Pace()), [ids] if isinstance(ids, str) else ids, owner)

    def search(
        self, query: str | Sequence[str], *, size: int = 10, offset: int = 0, order: Order = "relevance"
    ) -> Found:
        """The public photos with all these tags. `match` orders them as a search without tagrank would."""
        return search(self.cluster, self._checked_name(), query, order, range(offset, offset + size))

    def cards(self, ids: Sequence[str]) -> list[Card]:
        """Raises `UnknownPhotoError` unless the index has them all. Private ones are marked so."""
        return list(map(Card.of, ids, stored_photos(self.cluster, self._checked_name(), ids, CARD_FIELDS)))

    def ranking(self, photo_id: str) -> RankedPhoto | None:
        """The stored ranking, or None if the photo has none yet."""
        return self.cards([photo_id])[0].ranking

    def status(self) -> Status:
        return status(self._state, self._definition())

    def vector_model(self) -> str | None:
        """What made the indexed visual vectors, if their records said."""
        snapshot = read_snapshot(self._state)
        return snapshot.census.vector_model if snapshot else None

    def settings(self, **changes: Any) -> Settings:
        """Those of the last rerank, or else the defaults, with any fields changed."""
        stored = read_settings(self._state, self._definition().token)
        return replace(stored.settings if stored else Settings(), **changes)

    def corpus(self, patience: float = 0) -> ElasticCorpus:
        """The photos as voters. Keep it: it caches the statistics, and follows them as they change.

        It waits `patience` seconds for a busy cluster, which suits a batch better than a request.
        """
        self._checked_name()
        return ElasticCorpus(self.cluster.patient(patience), self.name, self._recipe)

    def ranker(self, **changes: Any) -> Ranker:
        """Ranks any photo by the votes of the indexed ones, with the index's settings."""
        return Ranker(self.corpus(), self.settings(**changes))

    def _definition(self) -> Definition:
        definition, self._known_as_ours = read_definition(self.cluster, self.name), True
        return definition

    def _checked_name(self) -> str:
        if not self._known_as_ours:
            self._definition()
        return self.name

    def _patient(self, pace: Pace) -> State:
        """A job waits long only for trouble that comes once it is under way."""
        self.cluster.patient(min(pace.patience, BRIEF_PATIENCE)).count(self.name, {"match_all": {}})
        return State(self.cluster.patient(pace.patience), self.name)

    def _create(self, options: IngestOptions) -> Definition:
        self._state.ensure()
        record = record_recipe(self._recipe, State(self.cluster.patient(BRIEF_PATIENCE), self.name))
        create_index(self.cluster, self.name, record, options.shards or 1, options.dense)
        return self._definition()

    def _check_layout(self, definition: Definition, options: IngestOptions) -> None:
        if options.dense and not definition.dense:
            raise UnsuitableIndexError(f"{self.name!r} was made without --dense; ingest into a new index")
        if options.shards not in (None, shards := shards_of(self.cluster, self.name)):
            raise UnsuitableIndexError(
                f"{self.name!r} was made with --shards {shards}; ingest into a new index"
            )

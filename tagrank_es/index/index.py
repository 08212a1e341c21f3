"""An index, for Python users. The command line and the HTTP service both go through here."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from tagrank_es.concepts.recipe import Recipe
from tagrank_es.corrections import Correction, Corrections
from tagrank_es.elastic.client import Cluster, ClusterLike
from tagrank_es.elastic.engine.corpus import ElasticCorpus, stored_photos
from tagrank_es.elastic.engine.store import ElasticStore
from tagrank_es.elastic.errors import MissingIndexError, UnavailableError, UnsuitableIndexError
from tagrank_es.elastic.schema.documents import CARD_FIELDS, card_of
from tagrank_es.elastic.schema.filters import EVERYTHING, none_of
from tagrank_es.elastic.state.definition import (
    Definition,
    check_name,
    create_index,
    read_definition,
    shards_of,
)
from tagrank_es.elastic.state.recipes import record_recipe, restore_recipe
from tagrank_es.elastic.state.snapshot import describes, publish, read_snapshot
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.store import Card
from tagrank_es.errors import SettingsError, UnknownPhotoError
from tagrank_es.index import DEFAULT_NAME
from tagrank_es.index.corrections import (
    Changes,
    absent_ids,
    change_absent,
    change_mutes,
    changes_of,
    rank_again,
)
from tagrank_es.index.ingest import Ingested, IngestJob, Input, ingest
from tagrank_es.index.intake import OnReject
from tagrank_es.index.live import Live, LiveRanker
from tagrank_es.index.migration import migrated
from tagrank_es.index.options import BRIEF_PATIENCE, IngestOptions, Pace, RerankOptions
from tagrank_es.index.ranked_ingest import RankedIngest
from tagrank_es.index.ranking import Ranking
from tagrank_es.index.removal import delete
from tagrank_es.index.rerank import OnProgress, Rerank, Reranked, ranking_lease
from tagrank_es.index.staleness import SettingsLike, scoring_for, settings_of, store_settings, usable
from tagrank_es.index.status import Status, status
from tagrank_es.index.target import update_target, with_remembered_target
from tagrank_es.methods.encoding import Feedback
from tagrank_es.ranker import Ranker
from tagrank_es.readers import PhotoLike, PhotoSource, Rejection, RejectionWatch, as_photos
from tagrank_es.results import Deleted, RankedPhoto
from tagrank_es.search.results import Found, Order
from tagrank_es.search.search import search
from tagrank_es.settings import Settings

_BRIEFLY = Pace(patience=BRIEF_PATIENCE)


class Index:
    """Photos in Elasticsearch, with their rankings stored on them. It is thread-safe.

    A cluster that is down raises `UnavailableError` at once. Only a job under way waits for it.

    Args:
        cluster: A URL, a `Connection`, or a client of your own, version 8 or 9.
        name: The index's name.
        recipe: How a new index's concepts are made. An existing index has its own record of that.

    >>> import os
    >>> index = Index(os.environ["TAGRANK_ES"], "demo-index")
    >>> photos = [{"id": "1", "tags": ["nikon", "dog"]}, {"id": "2", "tags": ["2013", "dog"]}]
    >>> index.ingest(photos, IngestOptions(rank=True)).added
    2
    >>> index.add({"id": "3", "tags": ["iphone", "dog"]}).tags[0].tag
    'dog'
    >>> index.search("dog").total
    3
    """

    def __init__(
        self, cluster: ClusterLike, name: str = DEFAULT_NAME, *, recipe: Recipe | None = None
    ) -> None:
        self.name, self.cluster, self._recipe = check_name(name), Cluster.of(cluster), recipe or Recipe()
        self.state, self._store = State(self.cluster, name), ElasticStore(self.cluster, name)
        self._live = Live(self.state, self._recipe)
        self._rankers: dict[str, Ranker] = {}

    def ingest(
        self,
        photos: PhotoSource,
        options: IngestOptions | None = None,
        *,
        settings: SettingsLike = None,
        on_reject: OnReject | None = None,
        feedback: Feedback | None = None,
    ) -> Ingested:
        """Add or update photos, making the index if there is none. Unchanged ones keep their ranking.

        Args:
            photos: Records, `Photo` objects, a DataFrame, or the path of a file or a folder of images.
            options: Whether to rank and to prune, among others.
            settings: With `options.rank`, as for `rerank`.
            on_reject: Takes the id of each photo that cannot be indexed, and the cause.
            feedback: Takes rejections and warnings. With neither, a rejection raises `RecordError`.
        """
        options = options or IngestOptions()
        if not options.rank and (settings or options.added_tags is not None):
            raise SettingsError("ranking options need --rank; without it, give them to 'tagrank rerank'")
        if options.vision is None and isinstance(settings, Settings) and settings.vision:
            options = replace(options, vision=settings.vision)
        with self._ingest_job(_input(photos, on_reject, feedback), options) as job:
            scoring = partial(scoring_for, given=settings, added_tags=options.added_tags)
            if not options.rank:
                return ingest(job)
            began = int(time.time() * 1_000)
            run = RankedIngest(job, scoring, self._live.published, ranking_lease)
            counts, definition = run.run(), read_definition(job.state.cluster, self.name)
            used = scoring(definition)
            unusable = none_of(usable(used.stamp, definition.muted))
            # The tags of pruned and hidden photos must leave the other photos' rankings too.
            if options.prune or run.hid_photos or job.state.cluster.count(self.name, unusable):
                rest = RerankOptions(new_only=True, pace=options.pace)
                counts.ranked += Rerank(job.state, definition, used, rest).run().ranked
            else:
                store_settings(job.state, definition, used.stored)
            update_target(job.state, self.statistics, since=began)
            return counts

    def add(self, photo: PhotoLike) -> RankedPhoto:
        """Add a photo, or replace the one with its id, and return its ranking. It is searchable at once."""
        (checked,) = as_photos([photo])
        self.add_many([checked])
        if (ranking := self.ranking(checked.id)) is None:  # It was there already, and had none.
            self.rerank_photos([checked.id])
            ranking = self.ranking(checked.id)
        if ranking is None:
            raise UnavailableError(f"the photo {checked.id!r} was replaced meanwhile; try again")
        update_target(self.state, self.statistics, [checked.id])
        return ranking

    def add_many(
        self,
        photos: PhotoSource,
        *,
        on_reject: OnReject | None = None,
        pace: Pace = _BRIEFLY,
        recount: bool = True,
        mark: bool = False,
    ) -> Ingested:
        """Add or replace photos by id, and rank the changed ones. It costs what they cost, in any index.

        Args:
            photos: As for `ingest`.
            on_reject: As for `ingest`.
            pace: How hard to work the cluster.
            recount: Whether to count the statistics again once a twentieth of the photos have changed.
            mark: Whether the documents get `"synced": true`, by which `sync` knows its own.
        """
        source = replace(_input(photos, on_reject, None), keep_ids=True, mark=mark)
        with self._ingest_job(source, IngestOptions(rank=True, pace=pace)) as job:
            return RankedIngest(job, scoring_for, self._live.published).run(recount)

    def rerank(
        self,
        settings: SettingsLike = None,
        options: RerankOptions | None = None,
        *,
        on_progress: OnProgress = lambda done, total: None,
    ) -> Reranked:
        """Store a ranking on each photo that needs one.

        Args:
            settings: `Settings` to replace the index's own, or a dictionary of those to change. They are
                kept if the run succeeds.
            options: Which photos to rank, and where.
            on_progress: Takes the number of photos done, and the number to do.
        """
        options = options or RerankOptions()
        with self._job(options.pace, migrate=not options.dry_run) as (state, definition):
            scoring = scoring_for(definition, settings, options.added_tags)
            options = with_remembered_target(state, definition, options)
            return Rerank(state, definition, scoring, options).run(on_progress)

    def rerank_photos(self, ids: Iterable[str], pace: Pace = _BRIEFLY) -> int:
        """Rank these photos again with the published statistics, and say how many of them there were."""
        with self._job(pace) as (state, definition):
            return self._rank_again(state, definition, {photo_id: {} for photo_id in ids}, pace)

    def delete(
        self,
        ids: Iterable[str] = (),
        *,
        owner: str | None = None,
        recount: bool = True,
        keep_corrections: bool = False,
    ) -> Deleted:
        """Remove photos.

        Args:
            ids: Those of the photos to remove.
            owner: Remove all of this owner's photos too.
            recount: With False, the photos' tags leave the statistics only when those are next counted,
                which makes deleting from a large index quick.
            keep_corrections: Keep the verdicts on these photos, to apply again if the photos come back.
        """
        ids = [ids] if isinstance(ids, str) else ids
        with self._job(Pace() if recount else _BRIEFLY) as (state, definition):
            removed: list[str] = []
            deleted = delete(state, definition, ids, owner, recount, keep_corrections, removed.extend)
            update_target(state, self.statistics, removed)
            return deleted

    def correct(
        self, correction: Correction | Iterable[Correction], undo: bool = False, *, missing_ok: bool = False
    ) -> list[str]:
        """Apply verdicts, and return the ids of their photos that are not in the index.

        Args:
            correction: One verdict or several. Search shows the result at once.
            undo: Take them back instead.
            missing_ok: Keep a verdict on an unknown photo until that photo is added. Otherwise it raises
                `UnknownPhotoError`, and nothing is changed.
        """
        corrections = [correction] if isinstance(correction, Correction) else list(correction)
        with self._job(_BRIEFLY) as (state, definition):
            scoring_for(definition)  # Nothing is changed unless the photos can be ranked here.
            if (absent := absent_ids(state, corrections)) and not (undo or missing_ok):
                raise UnknownPhotoError(f"no photo has the id {absent[0]!r}")
            changes = changes_of(corrections, undo)
            change_absent(state, definition, {i: changes.pop(i) for i in absent if i in changes})
            photos: dict[str, Changes] = {}
            if mutes := [mute for mute in corrections if mute.verdict == "mute"]:
                definition, owned = change_mutes(state, mutes, undo)
                photos = {photo_id: {} for photo_id in owned}
            self._rank_again(state, definition, photos | changes, _BRIEFLY)
            update_target(state, self.statistics, photos | changes)
            return absent

    def corrections(self) -> Corrections:
        """All the verdicts that the index holds. `save` writes them to a label file."""
        self._live.expire()
        return self._live.corrections.get()

    def search(
        self,
        query: str | Sequence[str],
        *,
        size: int = 10,
        offset: int = 0,
        order: Order = "relevance",
        tagged: bool = False,
        vision: str | bool | None = None,
    ) -> Found:
        """Find public photos by free text, or with `tagged` by tags that they must all carry."""
        settings = settings_of(self._live.definition.get(), None if vision is None else {"vision": vision})
        return search(self._store, settings, query, size=size, offset=offset, order=order, tagged=tagged)

    def cards(self, ids: Sequence[str]) -> list[Card]:
        """What there is to show of these photos. Raises `UnknownPhotoError` unless the index has them all."""
        self._live.definition.get()
        return list(map(card_of, ids, stored_photos(self.cluster, self.name, ids, CARD_FIELDS)))

    def ranking(self, photo_id: str) -> RankedPhoto | None:
        """The stored ranking, or None if the photo has none yet."""
        return self.cards([photo_id])[0].ranking

    def status(self) -> Status:
        """How many photos the index holds, and how many of them need a rerank."""
        return status(self.state, read_definition(self.cluster, self.name))

    def statistics(self) -> Statistics:
        """The tag frequencies and the sample of photos, as they are published now."""
        return self._live.corpus.current()[1]

    def check(self) -> None:
        """Raises a `ClusterError` unless the photos can be searched now."""
        self._store.check()

    def settings(self, **changes: Any) -> Settings:
        """Those of the last rerank, or else the defaults, with any of them changed."""
        return settings_of(read_definition(self.cluster, self.name), changes)

    def corpus(self, patience: float = 0) -> ElasticCorpus:
        """The photos as voters. Keep it: it caches the statistics, and follows them as they change.

        It waits `patience` seconds for a busy cluster, which suits a batch better than a request.
        """
        self._live.definition.get()
        return ElasticCorpus(self.cluster.patient(patience), self.name, self._recipe)

    def ranker(self, threads: int | None = None, **changes: Any) -> Ranker:
        """Ranks any photo by the indexed ones' votes, following the index's settings and corrections."""
        if (key := repr((threads, sorted(changes.items())))) not in self._rankers:
            self._rankers[key] = LiveRanker(self._live, changes, threads)
        return self._rankers[key]

    def _rank_again(
        self, state: State, definition: Definition, photos: dict[str, Changes], pace: Pace
    ) -> int:
        if not describes(read_snapshot(state), definition):
            publish(state)
        ranking = Ranking(state, definition, scoring_for(definition), self._live.published(definition))
        return rank_again(state, ranking, photos, pace)

    @contextmanager
    def _job(self, pace: Pace, migrate: bool = True) -> Iterator[tuple[State, Definition]]:
        """A job waits long only for trouble that comes once it is under way."""
        definition = read_definition(self.cluster, self.name)
        self.cluster.patient(min(pace.patience, BRIEF_PATIENCE)).count(self.name, EVERYTHING)
        state = State(self.cluster.patient(pace.patience), self.name)
        try:
            yield state, migrated(state, definition, pace) if migrate else definition
        finally:
            self._live.expire()

    @contextmanager
    def _ingest_job(self, source: Input, options: IngestOptions) -> Iterator[IngestJob]:
        try:
            self._check_layout(read_definition(self.cluster, self.name), options)
        except MissingIndexError:
            photos = iter(source.photos)  # Input that cannot be read makes no index.
            source = replace(source, photos=chain(list(islice(photos, 1)), photos))
            self.state.ensure()
            record = record_recipe(self._recipe, State(self.cluster.patient(BRIEF_PATIENCE), self.name))
            create_index(self.cluster, self.name, record, options.shards or 1, options.dense)
        with self._job(options.pace) as (state, definition):
            recipe = restore_recipe(definition.recipe, state, self._recipe)
            if (vocabulary := definition.recipe.text_vocabulary) and not state.has_blobs([vocabulary]):
                record_recipe(recipe, state)
            yield IngestJob(state, definition, recipe, options, source)

    def _check_layout(self, definition: Definition, options: IngestOptions) -> None:
        if options.dense and not definition.dense:
            raise UnsuitableIndexError(f"{self.name!r} was made without --dense; ingest into a new index")
        if options.shards and (shards := shards_of(self.cluster, self.name)) not in (None, options.shards):
            raise UnsuitableIndexError(
                f"{self.name!r} was made with --shards {shards}; ingest into a new index"
            )


def _input(photos: PhotoSource, on_reject: OnReject | None, feedback: Feedback | None) -> Input:
    """A rejection goes to whichever of the two the caller gave."""
    reports = feedback or Feedback()
    if on_reject and not feedback:
        reports = Feedback(lambda rejection: on_reject(rejection.source, str(rejection)))
    watch = RejectionWatch()
    checked = watch.over(as_photos(photos, on_reject=reports.on_reject, on_notice=reports.on_notice))

    def by_id(photo_id: str, cause: str) -> None:
        reports.on_reject(Rejection(f"photo {photo_id!r}", None, cause))

    return Input(checked, watch, reports, on_reject or by_id)

"""Copies the relevance and the search fields into a team's own index, by id."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from msgspec import Struct

from tagrank_es.elastic.client import Json
from tagrank_es.elastic.errors import ClusterError, MissingIndexError, UnavailableError
from tagrank_es.elastic.state.definition import Definition, read_definition
from tagrank_es.elastic.state.lease import is_held
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.statistics import Statistics
from tagrank_es.errors import TagrankError
from tagrank_es.index.options import RerankOptions, Target
from tagrank_es.index.scan import scan
from tagrank_es.index.staleness import settings_of
from tagrank_es.index.target_check import check_found_by_id, read_layout
from tagrank_es.index.target_fields import PhotoFields
from tagrank_es.index.target_link import SYNC_LEASE, change_link, link_of
from tagrank_es.index.target_writer import TargetWriter, Update
from tagrank_es.runtime.parallel import chunks, map_ahead

_LOG = logging.getLogger(__name__)
_IDS_AT_ONCE = 1_000
_MOST_ATTEMPTS = 3


class Copied(Struct):
    written: int = 0  # In a dry run, those that would be.
    unchanged: int = 0
    absent: int = 0  # Photos that the target has no document for.


class TargetIndex:
    def __init__(self, state: State, target: Target, options: RerankOptions) -> None:
        """Checks the target, and writes nothing."""
        self._state, self._target, self._options = state, target, options
        self._definition = read_definition(state.cluster, state.photos)
        link = link_of(self._definition)
        remembered = link.direct_target == target
        self._is_synced = link.source is not None  # Then `sync` chooses the target that is remembered.
        try:
            layout = read_layout(state.cluster, target.index)
        except MissingIndexError as error:
            advice = "; it is the remembered target, which 'tagrank rerank --no-into' forgets"
            raise MissingIndexError(f"{error}{advice * remembered}", error.status, error.kind) from None
        if not (self._is_synced and remembered):
            check_found_by_id(state.cluster, target.index, layout)
            layout = {target.index: next(iter(layout.values()))}  # A role may cover just the alias.
        self._writer = TargetWriter(state.cluster, target, layout, remembered, options.pace.rate)

    def copy(self, parts: list[Json], fields: PhotoFields) -> Copied:
        """Copy the fields of the photos that match one of these queries, and remember the target."""
        pages = (hits for part in parts for hits in scan(self._state, part, _source=fields.STORED))
        return self._copy({hit["_id"]: fields.of(hit["_source"]) for hit in hits} for hits in pages)

    def copy_photos(self, ids: Iterable[str], fields: PhotoFields) -> Copied:
        """As `copy`. The document of a photo that is no longer indexed has its fields emptied."""
        return self._copy(map(fields.read, chunks(ids, _IDS_AT_ONCE)))

    def _copy(self, pages: Iterator[dict[str, Json]]) -> Copied:
        dry_run = self._options.dry_run
        if not dry_run:
            self._writer.add_mappings()
        if not (dry_run or self._is_synced):
            change_link(self._state, self._definition, target=self._target)
        self._writer.refresh()
        copied = Copied()
        for page in map_ahead(
            lambda p: copy_by_id(self._writer, p, dry_run), pages, self._options.pace.workers
        ):
            copied.written += page.written
            copied.unchanged += page.unchanged
            copied.absent += page.absent
        if copied.written and not dry_run:
            self._writer.refresh()
        return copied


def with_remembered_target(state: State, definition: Definition, options: RerankOptions) -> RerankOptions:
    """The options with the remembered target, unless they name one. `into=False` forgets it."""
    if options.into is False and not options.dry_run:
        change_link(state, definition, target=None, source=None)
    if options.into is not None:
        return options
    link = link_of(definition)
    if link.source and is_held(state, SYNC_LEASE):  # It would have to read back all that another job writes.
        _LOG.info("'tagrank sync' will bring the new rankings to your index")
        return options
    return replace(options, into=link.direct_target)


def update_target(
    state: State, statistics: Callable[[], Statistics], ids: Iterable[str] = (), since: int | None = None
) -> None:
    """Bring a change to the remembered target, if there is one. The change stands even if this fails.

    It covers the photos with these ids, or those that were ranked `since` a time.
    """
    definition = read_definition(state.cluster, state.photos)
    if target := link_of(definition).direct_target:
        fields = PhotoFields(state, statistics, settings_of(definition))
        try:
            theirs = TargetIndex(state, target, RerankOptions())
            if since is None:
                theirs.copy_photos(ids, fields)
            else:
                theirs.copy([{"range": {"ranking.time": {"gte": since}}}], fields)
        except TagrankError as error:
            _LOG.warning(f"the change has not reached {target.index!r}: {error}")


def copy_by_id(writer: TargetWriter, photos: Mapping[str, Json], dry_run: bool = False) -> Copied:
    """Set each photo's fields on the documents that have its id."""
    copied, absent = Copied(), set(photos)
    for index in writer.layout:
        documents = writer.find(index, list(photos))
        absent -= {document["_id"] for document in documents}
        updates = [
            Update(document, photo)
            for document in documents
            # A dry run has ranked nothing, so it counts an unranked photo as one to write.
            if not writer.is_current(index, document, photo := photos[document["_id"]])
            or (dry_run and "ranking" not in photo)
        ]
        copied.unchanged += len(documents) - len(updates)
        copied.written += len(updates) if dry_run else _write(writer, index, updates)
    copied.absent = len(absent)
    return copied


def _write(writer: TargetWriter, index: str, updates: list[Update]) -> int:
    """An update that the team's own write overtakes is merged into the newer document."""
    written = 0
    for _ in range(_MOST_ATTEMPTS):
        results = writer.write(index, updates)
        for result in results:
            if result.cause and not result.overtaken:
                raise ClusterError(f"Elasticsearch refused a write: {result.cause}", result.status)
        written += sum(not result.cause for result in results)
        updates = [
            u._replace(conditional=False) for u, r in zip(updates, results, strict=True) if r.status == 409
        ]
        if not updates:
            return written
    raise UnavailableError(
        f"the document {updates[0].document['_id']!r} of {index!r} keeps changing; try again"
    )

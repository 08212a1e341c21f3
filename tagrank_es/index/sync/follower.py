"""A source and a target that have been checked, and are checked again whenever their indexes change."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from tagrank_es.elastic.client import hits_of
from tagrank_es.elastic.errors import MissingIndexError
from tagrank_es.elastic.state.definition import Definition, read_definition
from tagrank_es.elastic.state.store import State
from tagrank_es.index.index import Index
from tagrank_es.index.sync.options import SyncOptions
from tagrank_es.index.sync.records import Records
from tagrank_es.index.sync.shards import PAGE_SIZE, Feed, look_at
from tagrank_es.index.sync.source import connect, plan
from tagrank_es.index.target_check import Layout, read_layout, reading_problem, refused
from tagrank_es.index.target_fields import names_for
from tagrank_es.index.target_link import Link, change_link, link_of
from tagrank_es.index.target_writer import TargetWriter


class Feeds(NamedTuple):
    photos: Feed
    source: Feed
    target: Feed | None  # None if it is the source.


class Follower:
    """Making one checks the source, the field mapping and the target, and writes nothing."""

    def __init__(
        self, index: Index, named: str | None, options: SyncOptions, on_notice: Callable[[str], None]
    ) -> None:
        definition = None
        with suppress(MissingIndexError):
            definition = read_definition(index.cluster, index.name)
        self.is_new, link = definition is None, link_of(definition) if definition else Link()
        self._cluster, self._name, url = connect(named, link.source, index.cluster)
        source, self._target = plan(link, self._name, url, options)
        ours = set(names_for(self._target.field).values()) - set(source.fields.values())
        self.records = Records(source, options.reading, ours, on_notice)
        self._written_before = link.target is not None and link.target.field == self._target.field
        self._rate, self._checked = options.pace.rate, list[str]()
        self._writer: TargetWriter | None = None
        self._check_source(layout := read_layout(self._cluster, self._name))
        self._writer_for(read_layout(self._cluster, self._target.index))
        if source != link.source:
            self.check_fields(layout)
        if link.source and link.source.index != self._name:
            on_notice(f"{index.name!r} followed {link.source.index!r}, and now follows {self._name!r} alone")
        if self._target.index not in (self._name, options.into) and not link.source:
            on_notice(f"the fields go to {self._target.index!r}, as an earlier --into said")
        # Trouble is waited out only once the job is under way.
        self._cluster, self._writer = self._cluster.patient(options.pace.patience), None
        self.state = State(index.cluster.patient(options.pace.patience), index.name)

    def look(self) -> Feeds:
        """Where the shards stand now. If the photos' index is new or restored, everything is read again."""
        photos, target = self.look_at_photos(), self._target
        purpose = [photos.keys, self.records.source.revision, target.index, target.field]
        source = look_at(self._cluster, self._name, purpose)
        apart = target.index != self._name
        return Feeds(photos, source, look_at(self._cluster, target.index, [purpose]) if apart else None)

    def look_at_photos(self) -> Feed:
        return look_at(self.state.cluster, self.state.photos, None)

    def prepare(self, feeds: Feeds) -> TargetWriter:
        """Check any index that is new behind the names, and give it our mappings."""
        self._check_source(feeds.source.layout)
        writer = self._writer_for((feeds.target or feeds.source).layout)
        writer.add_mappings()
        self._written_before = True
        return writer

    def remember(self, definition: Definition) -> None:
        change_link(self.state, definition, source=self.records.source, target=self._target)

    def check_fields(self, layout: Layout) -> None:
        """Raises unless the field mapping suits these indexes. Call it before they are first read."""
        indexes = [index["settings"].get("index.uuid") for index in layout.values()]
        if indexes != self._checked:
            self._cluster.refresh(self._name)
            body = {"size": PAGE_SIZE, "_source": self.records.wanted, "sort": ["_doc"]}
            if hits := hits_of(self._cluster.search(self._name, body)):
                self.records.check(layout, hits)
                self._checked = indexes

    def _check_source(self, layout: Layout) -> None:
        for index in layout.values():
            if problem := reading_problem(index):
                raise refused(self._name, problem)

    def _writer_for(self, layout: Layout) -> TargetWriter:
        if self._writer is None or self._writer.layout != layout:
            self._writer = TargetWriter(self._cluster, self._target, layout, self._written_before, self._rate)
        return self._writer

"""What an index remembers of the team's own index. It is kept in the definition, and holds no secret."""

import msgspec
from msgspec import Struct

from tagrank_es.elastic.state.definition import Definition, as_plain, change_definition
from tagrank_es.elastic.state.store import State
from tagrank_es.index.options import Target
from tagrank_es.readers.options import DateOrder

SYNC_LEASE = "sync"


class Source(Struct, frozen=True):
    """The index that `sync` follows, and how its documents are read."""

    index: str
    url: str | None = None  # That of its cluster, unless it is reached as the photos are.
    fields: dict[str, str] = {}
    tag_separator: str | None = None
    date_order: DateOrder | None = None
    images: bool = False  # Whether the documents' images are looked at.
    revision: int = 0  # Every document is read again when this changes.


class Link(Struct, frozen=True):
    target: Target | None = None  # On the source's cluster, if there is a source.
    source: Source | None = None

    @property
    def direct_target(self) -> Target | None:
        """The target, if any job can find a photo's document there by its id."""
        target, source = self.target, self.source
        if target and source and (source.url or (target.index == source.index and "id" in source.fields)):
            return None
        return target


def link_of(definition: Definition) -> Link:
    return msgspec.convert(definition.link or {}, Link)


def change_link(state: State, definition: Definition, **changes: Target | Source | None) -> None:
    """Writes nothing if the `definition` has these values already."""

    def changed(present: Definition) -> Link:
        return msgspec.structs.replace(link_of(present), **changes)

    if changed(definition) != link_of(definition):
        change_definition(state, lambda present: {"link": as_plain(changed(present))})

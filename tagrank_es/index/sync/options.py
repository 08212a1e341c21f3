"""What `sync` takes, and what it reports."""

from dataclasses import dataclass, field

from msgspec import Struct

from tagrank_es.errors import SettingsError
from tagrank_es.index.options import Pace
from tagrank_es.readers.options import ReadOptions
from tagrank_es.settings import whole_number


@dataclass(frozen=True, kw_only=True)
class SyncOptions:
    """The options of `Sync`. The first three are remembered, and so need giving only once.

    Args:
        reading: Where a document keeps each field, and how it spells tags and dates.
        into: Another index on the source's cluster to write to, by id. By default it is the source.
        into_field: The name of the relevance field there, from which the other two names follow.
        added_tags: Whether visual and suggested tags are searchable. None keeps the index's choice.
        reset: Forget the remembered options first.
        reread: Read every document again, changed or not.
        prune: Also remove the photos that never came from the source.
        pace: How hard to work the cluster.

    >>> options = SyncOptions(reading=ReadOptions(fields={"owner": "seller.id"}), into_field="tag_rank")
    """

    reading: ReadOptions = field(default_factory=ReadOptions)
    into: str | None = None
    into_field: str | None = None
    added_tags: bool | None = None
    reset: bool = False
    reread: bool = False
    prune: bool = False
    pace: Pace = field(default_factory=Pace)

    def __post_init__(self) -> None:
        if self.reading.paper_selection or self.reading.autotags:
            raise SettingsError("--paper-selection and --autotags are for files, so sync cannot use them")


@dataclass(frozen=True, kw_only=True)
class WatchOptions:
    """The options of `Sync.watch`.

    Args:
        interval: Seconds from one look for changes to the next.
        refresh_rate: The most old rankings to refresh in a second. With 0, none is refreshed for drift.
        port: Where to answer `/healthz`, `/readyz` and `/metrics`. 0 takes a free port, and None opens none.
        host: The address to answer on.
        max_lag: The lag in seconds above which `/readyz` fails.

    >>> options = WatchOptions(port=8001)
    """

    interval: float = 1
    refresh_rate: float = 50
    port: int | None = None
    host: str = "127.0.0.1"
    max_lag: float = 60

    def __post_init__(self) -> None:
        for name, least in {"interval": 0.01, "refresh_rate": 0, "max_lag": 0.01}.items():
            if not least <= (value := getattr(self, name)) <= 1e6:
                raise SettingsError(f"{name} must be from {least} to 1,000,000, not {value!r}")
        if self.port is not None:
            whole_number("port", self.port, 0, 65_535)


class Synced(Struct):
    """What a sync did, as counts.

    Args:
        read: Documents that were new or changed.
        added: Photos that were new.
        updated: Photos whose records had changed.
        deleted: Photos that were removed.
        rejected: Documents that could not be read or written.
        written: Documents that got our fields, or got them back.
        refreshed: Rankings that were made again though their photos had not changed.
        unrelated: Photos that never came from the source. They are counted by a first run.

    >>> total = Synced(read=2)
    >>> total.add(Synced(read=1))
    >>> total.read
    3
    """

    read: int = 0
    added: int = 0
    updated: int = 0
    deleted: int = 0
    rejected: int = 0
    written: int = 0
    refreshed: int = 0
    unrelated: int = 0

    def add(self, other: "Synced") -> None:
        """Add the counts of another pass to these."""
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))

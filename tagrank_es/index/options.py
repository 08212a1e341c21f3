"""The options of the long jobs."""

from dataclasses import dataclass
from typing import Literal, get_args

from tagrank_es.errors import SettingsError
from tagrank_es.runtime.parallel import usable_cores
from tagrank_es.settings import one_of, whole_number

Engine = Literal["auto", "memory", "cluster"]

BRIEF_PATIENCE = 10  # Seconds: enough for a burst of load, or for shards to start.
_MOST_THREADS = 8


@dataclass(frozen=True, kw_only=True)
class Pace:
    """How hard a job may work the cluster.

    Args:
        threads: Requests at once. By default a few more than there are cores.
        rate: The most photos to write in a second.
        patience: Seconds to wait for a cluster that goes down or stays busy in mid-run.

    >>> gently = Pace(threads=1, rate=500)
    """

    threads: int | None = None
    rate: float | None = None
    patience: float = 120

    def __post_init__(self) -> None:
        if self.threads is not None:
            whole_number("threads", self.threads, 1, 1_024)
        if self.rate is not None and not self.rate > 0:
            raise SettingsError(f"the rate must be above zero, not {self.rate:g}")

    @property
    def workers(self) -> int:
        """`threads`, or their default."""
        return self.threads or min(usable_cores() + 2, _MOST_THREADS)


@dataclass(frozen=True, kw_only=True)
class IngestOptions:
    """The options of `Index.ingest`.

    Args:
        rank: Write each photo together with its ranking, so that it needs no `rerank`.
        added_tags: With `rank`, as in `RerankOptions`.
        prune: Remove the photos that are not in the input.
        prune_limit: The largest share of the index that `prune` may remove.
        vision: The model that looks at image files, True for the default one, or False for none. None uses
            the index's own, or else the default one if the `vision` extra is installed.
        moved_from: The folder that the image files were copied from, if it still exists.
        shards: How many a new index has. One by default.
        dense: Whether a new index also holds its concepts as dense vectors, for kNN.
        pace: How hard to work the cluster.

    >>> daily = IngestOptions(rank=True, prune=True)
    """

    rank: bool = False
    added_tags: bool | None = None
    prune: bool = False
    prune_limit: float = 0.25
    vision: str | bool | None = None
    moved_from: str | None = None
    shards: int | None = None
    dense: bool = False
    pace: Pace = Pace()

    def __post_init__(self) -> None:
        if self.shards is not None:
            whole_number("shards", self.shards, 1, 1_024)
        if not 0 <= self.prune_limit <= 1:
            raise SettingsError(f"prune_limit is a share, from 0 to 1, not {self.prune_limit!r}")


@dataclass(frozen=True)
class Slice:
    """One part of an index, so that several machines can share a rerank.

    Args:
        number: Which part, counting from 1.
        count: How many parts there are.

    >>> options = RerankOptions(slice=Slice(1, 4))
    """

    number: int = 1
    count: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.count:
            raise SettingsError(f"slices go from 1/N to N/N, not {self.number}/{self.count}")


@dataclass(frozen=True)
class Target:
    """An index of your own, whose documents have the photos' ids, and the field to write there.

    Args:
        index: Its name, or that of its alias.
        field: The field for the relevance of the owner's tags.

    >>> options = RerankOptions(into=Target("shop", "tag_relevance"))
    """

    index: str
    field: str = "relevance"


@dataclass(frozen=True, kw_only=True)
class RerankOptions:
    """The options of `Index.rerank`.

    Args:
        new_only: Leave the rankings that are stale only because other photos have changed.
        slice: The part of the index to rank.
        engine: Where voters are searched for: in `memory`, in the `cluster`, or `auto` for the quicker.
        added_tags: Whether visual and suggested tags are searchable. None keeps the index's choice.
        into: An index of your own to copy the relevance to. None is the remembered one; False forgets that.
        dry_run: Check and count, and write nothing.
        pace: How hard to work the cluster.

    >>> daily = RerankOptions(new_only=True)
    """

    new_only: bool = False
    slice: Slice = Slice()
    engine: Engine = "auto"
    added_tags: bool | None = None
    into: Target | Literal[False] | None = None
    dry_run: bool = False
    pace: Pace = Pace()

    def __post_init__(self) -> None:
        one_of("engine", self.engine, get_args(Engine))

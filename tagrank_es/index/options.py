"""The options of the long jobs."""

from dataclasses import dataclass
from typing import Literal

from tagrank_es.errors import SettingsError

Engine = Literal["auto", "memory", "cluster"]
Order = Literal["relevance", "match"]

BRIEF_PATIENCE = 10  # Seconds: enough for a burst of load, or for shards to start.


@dataclass(frozen=True, kw_only=True)
class Pace:
    threads: int | None = None  # Requests at once. By default a few more than there are cores.
    rate: float | None = None  # Photos written a second, at most.
    patience: float = 120  # Seconds to wait for a cluster that goes down or stays busy in mid-run.

    def __post_init__(self) -> None:
        if self.rate is not None and not self.rate > 0:
            raise SettingsError(f"the rate must be above zero, not {self.rate:g}")


@dataclass(frozen=True, kw_only=True)
class IngestOptions:
    shards: int | None = None  # Of a new index. One by default.
    dense: bool = False  # Whether a new index also holds its concepts as dense vectors, for kNN.
    prune: bool = False  # Remove the photos that are not in the input,
    prune_limit: float = 0.25  # unless they are more than this share of the index.
    pace: Pace = Pace()


@dataclass(frozen=True)
class Slice:
    """One of `count` equal ranges of hashes, numbered from 1."""

    number: int = 1
    count: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.count:
            raise SettingsError(f"slices go from 1/N to N/N, not {self.number}/{self.count}")


@dataclass(frozen=True)
class Target:
    """A field in one of the team's own indexes, whose documents have the photos' ids."""

    index: str
    field: str = "relevance"


@dataclass(frozen=True, kw_only=True)
class RerankOptions:
    new_only: bool = False  # Leave the rankings that only the statistics have moved on from.
    slice: Slice = Slice()
    engine: Engine = "auto"
    added_tags: bool | None = None  # Whether visual and suggested tags are searchable. None: as last time.
    into: Target | None = None
    dry_run: bool = False
    pace: Pace = Pace()

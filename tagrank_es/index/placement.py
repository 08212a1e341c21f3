"""Whether a rerank searches in memory or in the cluster."""

import os
from contextlib import suppress
from pathlib import Path

from tagrank_es.elastic.state.snapshot import Snapshot
from tagrank_es.errors import SettingsError
from tagrank_es.index.options import RerankOptions
from tagrank_es.settings import Settings

_BYTES_A_PHOTO = 2_500  # At the peak, without dense vectors.
_BYTES_A_DIMENSION = 12
_READS_A_SEARCH = 150  # One photo's searches take about as long as reading this many photos.
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def in_memory(options: RerankOptions, settings: Settings, snapshot: Snapshot, pending: int) -> bool:
    if options.engine == "memory" and settings.retriever == "mlt":
        raise SettingsError("the mlt retriever is Elasticsearch's own, so it needs --engine cluster")
    if options.engine != "auto":
        return options.engine == "memory"
    photos = snapshot.census.photos
    needed = photos * (_BYTES_A_PHOTO + _BYTES_A_DIMENSION * sum(snapshot.dimensions.values()))
    pays = pending * _READS_A_SEARCH > photos and options.slice.count == 1
    return pays and settings.retriever != "mlt" and needed < _memory() / 2


def _memory() -> int:
    """The machine's, or the container's share of it. Where the system does not say, a modest guess."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 8 << 30
    with suppress(OSError, ValueError):
        return min(memory, int(_CONTAINER_LIMIT.read_text()))
    return memory

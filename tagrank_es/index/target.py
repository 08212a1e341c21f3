"""Copies the relevance field into a team's own index, by id. It never creates a document there."""

from collections.abc import Iterator

import msgspec
import numpy as np
from msgspec import Struct

from tagrank_es.concepts.precision import nine_bits
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.filters import EVERYTHING
from tagrank_es.elastic.state.definition import check_name
from tagrank_es.elastic.state.store import State
from tagrank_es.index.options import RerankOptions, Target
from tagrank_es.index.scan import scan
from tagrank_es.index.target_check import FIELD_MAPPING, check_target, refused
from tagrank_es.runtime.parallel import map_ahead


class Copied(Struct):
    written: int = 0  # In a dry run, those that would be.
    unchanged: int = 0
    absent: int = 0  # Photos that the target has no document for.


class TargetIndex:
    def __init__(self, state: State, target: Target, options: RerankOptions) -> None:
        """Checks the target, and writes nothing."""
        self._state, self._target, self._options = state, target, options
        self._bulk = Bulk(state.cluster, check_name(target.index), options.pace.rate)
        mapping = check_target(state.cluster, target)
        self._mapped = target.field in mapping.get("properties", {})
        # Such an index may hold a field that its mapping does not show.
        hides_fields = mapping.get("dynamic") in ("false", "runtime") or mapping.get("enabled") is False
        if (
            hides_fields
            and not self._mapped
            and any(any(self._theirs(hits)) for hits in self._pages([EVERYTHING]))
        ):
            raise refused(
                target, f"its documents have a field {target.field!r}; choose another with --into-field"
            )

    def copy(self, parts: list[Json]) -> Copied:
        """Copy the field of the photos that match one of these queries."""
        cluster, (index, field) = self._state.cluster, (self._target.index, self._target.field)
        if not (self._mapped or self._options.dry_run):
            cluster.request("PUT", [index, "_mapping"], {"properties": {field: FIELD_MAPPING}})
        pages = list(map_ahead(self._copy_page, self._pages(parts), self._options.pace.workers))
        return Copied(*map(sum, zip(*pages, strict=True)))

    def _pages(self, parts: list[Json]) -> Iterator[list[Json]]:
        for part in parts:
            yield from scan(self._state, part, _source=["relevance", "ranking.settings"])

    def _theirs(self, hits: list[Json]) -> list[Json | None]:
        return self._state.cluster.get_many(
            self._target.index, [hit["_id"] for hit in hits], [self._target.field]
        )

    def _copy_page(self, hits: list[Json]) -> tuple[int, int, int]:
        field, writes, unchanged = self._target.field, [], 0
        for hit, theirs in zip(hits, self._theirs(hits), strict=True):
            if theirs is None:
                continue
            ours = hit["_source"].get("relevance", [])
            # A dry run has ranked nothing, so it counts an unranked photo as one to write.
            to_rank = self._options.dry_run and "ranking" not in hit["_source"]
            if _comparable(ours) == _comparable(theirs.get(field, [])) and not to_rank:
                unchanged += 1
            else:
                writes.append(action("update", hit["_id"], msgspec.json.encode({"doc": {field: ours}})))
        written = len(writes) if self._options.dry_run else self._bulk.write_all(writes)
        return written, unchanged, len(hits) - written - unchanged


def _comparable(relevance: list[Json] | Json | None) -> dict[str, float]:
    """Version 9 may give the field back without its list, and with just the bits that it indexes."""
    weights = (relevance[0] if isinstance(relevance, list) else relevance) if relevance else {}
    return dict(zip(weights, nine_bits(np.array(list(weights.values()))).tolist(), strict=True))

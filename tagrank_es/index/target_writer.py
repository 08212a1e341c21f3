"""Sets our fields on the documents of a team's own index. It never creates one, or sets another field."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from tagrank_es.elastic.bulk import Bulk, Written, action, version_of
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.errors import AccessError, UnavailableError
from tagrank_es.index.options import Target
from tagrank_es.index.target_check import Layout, check_updates, refresh_if_allowed, refused, taken_names
from tagrank_es.index.target_fields import RELEVANCE, Names, field_mapping, holds, names_for, values_for

_LOG = logging.getLogger(__name__)
_UUID = "index.uuid"


class Update(NamedTuple):
    document: Json  # A hit from `TargetWriter.find`.
    photo: Json  # From `PhotoFields`.
    conditional: bool = True  # Whether it applies only to the version of the document that was found.


class TargetWriter:
    """Making one checks the target, and writes nothing. Threads may share it.

    Args:
        cluster: Where the target is.
        target: Its name, and that of the relevance field.
        layout: Its indexes, under the names by which to write to them.
        written_before: Whether this target is the remembered one.
        rate: The most documents to write in a second, to each index.
    """

    def __init__(
        self, cluster: Cluster, target: Target, layout: Layout, written_before: bool, rate: float | None
    ) -> None:
        check_updates(target.index, layout, target.field)
        self._cluster, self._target, self.layout = cluster, target, layout
        self._bulks = {index: Bulk(cluster, index, rate) for index in layout}
        self.names = {index: self._free_names(index, written_before) for index in layout}

    def add_mappings(self) -> None:
        """Call this before any write, or the server would map each tag as a field."""
        for index, names in self.names.items():
            theirs = self.layout[index]["mappings"]
            mapped = theirs.get("properties", {})
            missing = {
                name: field_mapping(field, theirs) for field, name in names.items() if name not in mapped
            }
            try:
                if missing:
                    self._cluster.request("PUT", [index, "_mapping"], {"properties": missing})
            except AccessError:
                if names[RELEVANCE] in missing:
                    raise
                self.names[index] = self._relevance_alone(index, "the role may not change its mapping")

    def refresh(self) -> None:
        refresh_if_allowed(self._cluster, self._target.index)

    def find(self, index: str, ids: Sequence[str], **params: str) -> list[Json]:
        """Our fields on the documents with these ids, with their versions and routing."""
        names = list(self.names[index].values())
        indexed = [{"exists": {"field": name, "_name": name}} for name in names]
        body = {"query": {"bool": {"filter": {"ids": {"values": ids}}, "should": indexed}}, "size": len(ids)}
        body |= {"_source": names, "seq_no_primary_term": True, "track_total_hits": True}
        answer = self._cluster.search(index, body, **params)
        if (total := answer["hits"]["total"]["value"]) > len(ids):  # Under two routings, an id comes twice.
            answer = self._cluster.search(index, body | {"size": total}, **params)
        return hits_of(answer)

    def is_current(self, index: str, document: Json, photo: Json) -> bool:
        """A value that was stored before its field was mapped cannot be searched, so it does not count."""
        values = values_for(photo, self.names[index])
        indexed = document.get("matched_queries", ())
        return all(name in indexed for name, value in values.items() if value) and holds(
            document.get("_source", {}), values
        )

    def write(self, index: str, updates: Sequence[Update]) -> list[Written]:
        """An index that has just taken the name may lack our mappings, so it is not written to."""
        if not updates:
            return []
        present = self._cluster.request("GET", [index, "_settings"], flat_settings="true").values()
        if [found["settings"].get(_UUID) for found in present] != [self.layout[index]["settings"].get(_UUID)]:
            raise UnavailableError(f"the index {index!r} was replaced in mid-run; try again")
        return self._bulks[index].write([self._action(index, update) for update in updates])

    def _action(self, index: str, update: Update) -> bytes:
        body = msgspec.json.encode({"doc": values_for(update.photo, self.names[index]), "detect_noop": False})
        document = update.document
        version = version_of(document) if update.conditional else None
        return action("update", document["_id"], body, version, document.get("_routing"))

    def _free_names(self, index: str, written_before: bool) -> Names:
        names, advice = names_for(self._target.field), "choose another name with --into-field"
        mapping = self.layout[index]["mappings"]
        taken = taken_names(self._cluster, index, mapping, names, written_before)
        if (field := names[RELEVANCE]) in taken:
            if written_before:
                advice += ", or if it is a copy of tagrank's, make the index again with tagrank's mapping"
            mapped = field in mapping.get("runtime", {}) | mapping.get("properties", {})
            problem = (
                f"it has a field {field!r} of its own" if mapped else f"its documents have a field {field!r}"
            )
            raise refused(self._target.index, f"{problem}; {advice}")
        return self._relevance_alone(index, f"it has a field {min(taken)!r}; {advice}") if taken else names

    def _relevance_alone(self, index: str, reason: str) -> Names:
        _LOG.warning(f"{index!r} does not get the fields for free-text search, since {reason}")
        return {RELEVANCE: self._target.field}

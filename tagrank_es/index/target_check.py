"""Whether a team's own index can take updates. An update rebuilds a document from its `_source`."""

from contextlib import suppress

from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.errors import AccessError, UnsuitableIndexError
from tagrank_es.elastic.paging import frozen_pages
from tagrank_es.elastic.state.definition import check_name
from tagrank_es.index.target_fields import MARK, RELEVANCE, TYPES, WEIGHTS, Names, looks_like_weights

_MODES_WITH_SOURCE = ("standard", "lookup", "vectordb_document")
_USE_SYNC = "'tagrank sync' can write to it"

Layout = dict[str, Json]  # The settings, mapping and aliases of each index behind a name.


def read_layout(cluster: Cluster, name: str) -> Layout:
    return cluster.request("GET", [check_name(name)], flat_settings="true")


def refresh_if_allowed(cluster: Cluster, name: str) -> None:
    """A role that may not do this has to wait for the index's own refreshes."""
    with suppress(AccessError):
        cluster.refresh(name)


def refused(name: str, problem: str) -> UnsuitableIndexError:
    return UnsuitableIndexError(f"nothing was written to {name!r}: {problem}")


def check_updates(name: str, layout: Layout, field: str) -> None:
    """Raises if an update could lose anything."""
    if not field.isidentifier() or field.startswith("_"):
        raise refused(name, f"the field's name must be one plain word, not {field!r}")
    for index in layout.values():
        if problem := reading_problem(index) or _update_problem(index):
            raise refused(name, problem)


def check_found_by_id(cluster: Cluster, name: str, layout: Layout) -> None:
    """Raises unless an id alone names one document."""
    if len(layout) != 1:
        raise refused(name, f"it names several indexes; name one, or else {_USE_SYNC}")
    (index,) = layout.values()
    routed = index["mappings"].get("_routing", {}).get("required") or any(
        "index_routing" in alias for alias in index["aliases"].values()
    )
    if routed or cluster.count(name, {"exists": {"field": "_routing"}}):
        raise refused(name, f"it uses custom routing, so an id does not find its document; {_USE_SYNC}")


def reading_problem(index: Json) -> str | None:
    """Why the index's documents can be neither followed nor updated, if that is so."""
    if "tagrank" in index["mappings"].get("_meta", {}):
        return "it is a tagrank index"
    if index["mappings"].get("_source", {}).get("enabled") is False or _source_mode(index) == "disabled":
        return "it keeps no `_source`, so its documents cannot be read or updated"
    if index["settings"].get("index.disable_sequence_numbers") == "true":
        return "it keeps no sequence numbers, so a change to a document cannot be seen"
    return None


def taken_names(cluster: Cluster, name: str, mapping: Json, names: Names, written_before: bool) -> set[str]:
    """Those of the names under which the index has a field of its own.

    If we have `written_before`, the documents may have been copied here with our fields in them.
    """
    mapped = mapping.get("runtime", {}) | mapping.get("properties", {})
    taken = {
        theirs
        for field, theirs in names.items()
        if theirs in mapped
        and (mapped[theirs].get("type"), mapped[theirs].get("meta")) != (TYPES[field], MARK)
    }
    unmapped = set(names.values()) - mapped.keys()
    # Such an index may hold a field that its mapping does not show.
    if unmapped and (mapping.get("dynamic") in ("false", "runtime") or mapping.get("enabled") is False):
        refresh_if_allowed(cluster, name)
        for hits in frozen_pages(cluster, name, {"_source": list(names.values())}):
            for hit in hits:
                taken |= unmapped & _own_fields(hit["_source"], names, written_before)
            if taken:
                break
    return taken


def _own_fields(document: Json, names: Names, written_before: bool) -> set[str]:
    present = {name for name, value in document.items() if value is not None}
    if written_before and looks_like_weights(document.get(names[WEIGHTS])):
        present &= {names[RELEVANCE]}
    if written_before and looks_like_weights(document.get(names[RELEVANCE])):
        present -= {names[RELEVANCE]}
    return present


def _update_problem(index: Json) -> str | None:
    source = index["mappings"].get("_source", {})
    if "data_stream" in index:
        return "it is a data stream, whose documents cannot be updated"
    if source.get("includes") or source.get("excludes"):
        return "its `_source` leaves fields out, and an update would lose them"
    if (
        _source_mode(index) != "stored"
        or index["settings"].get("index.mode", "standard") not in _MODES_WITH_SOURCE
    ):
        return "its `_source` is synthetic, so an update could alter other fields"
    return None


def _source_mode(index: Json) -> str:
    setting = index["settings"].get("index.mapping.source.mode", "stored")
    return index["mappings"].get("_source", {}).get("mode", setting).lower()

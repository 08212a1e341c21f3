"""Whether a team's own index can take updates. An update rebuilds a document from its `_source`."""

from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.errors import UnsuitableIndexError
from tagrank_es.index.options import Target

# The mark keeps us from overwriting a sparse vector of the team's own.
FIELD_MAPPING = {"type": "sparse_vector", "meta": {"written_by": "tagrank"}}
_MODES_WITH_SOURCE = ("standard", "lookup", "vectordb_document")


def check_target(cluster: Cluster, target: Target) -> Json:
    """The target's mapping. Raises if a write could lose anything, or miss its document."""
    indexes = cluster.request("GET", [target.index], flat_settings="true")
    if len(indexes) != 1:
        raise refused(target, "it names several indexes; name one")
    (index,) = indexes.values()
    if problem := _source_problem(index) or _field_problem(index["mappings"], target.field):
        raise refused(target, problem)
    routed = index["mappings"].get("_routing", {}).get("required") or any(
        "index_routing" in alias for alias in index["aliases"].values()
    )
    if routed or cluster.count(target.index, {"exists": {"field": "_routing"}}):
        raise refused(target, "it uses custom routing, so an id does not find its document")
    return index["mappings"]


def refused(target: Target, problem: str) -> UnsuitableIndexError:
    return UnsuitableIndexError(f"nothing was written to {target.index!r}: {problem}")


def _source_problem(index: Json) -> str | None:
    mapping, settings = index["mappings"], index["settings"]
    source = mapping.get("_source", {})
    mode = source.get("mode", settings.get("index.mapping.source.mode", "stored")).lower()
    if "tagrank" in mapping.get("_meta", {}):
        return "it is a tagrank index"
    if "data_stream" in index:
        return "it is a data stream, whose documents cannot be updated"
    if source.get("enabled") is False or mode == "disabled":
        return "it keeps no `_source`, so its documents cannot be updated"
    if source.get("includes") or source.get("excludes"):
        return "its `_source` leaves fields out, and an update would lose them"
    if mode != "stored" or settings.get("index.mode", "standard") not in _MODES_WITH_SOURCE:
        return "its `_source` is synthetic, so an update could alter other fields"
    return None


def _field_problem(mapping: Json, field: str) -> str | None:
    if not field.isidentifier() or field.startswith("_"):
        return f"the field's name must be one plain word, not {field!r}"
    mapped = mapping.get("properties", {}).get(field, mapping.get("runtime", {}).get(field))
    if mapped is not None and any(mapped.get(key) != value for key, value in FIELD_MAPPING.items()):
        return f"it has a field {field!r} of its own; choose another with --into-field"
    return None

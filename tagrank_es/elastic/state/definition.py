"""What an index says of itself in its mapping, and how a new one is made."""

import re
import secrets
from contextlib import suppress

import msgspec
from msgspec import Struct

from tagrank_es import mappings
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.errors import ClusterError, MissingIndexError, UnsuitableIndexError
from tagrank_es.elastic.state.recipes import RecipeRecord
from tagrank_es.errors import SettingsError
from tagrank_es.photo import Modality

# Elasticsearch's own rules, with room for our suffixes. They keep out wildcards and lists of indexes.
_NAME = re.compile(r"[^-_+.\s\\/*?\"<>|,#:][^\s\\/*?\"<>|,#:]{0,199}")
# Version 9 would rebuild the vectors in `_source` at every read and update. Version 8 always stores them.
_KEEP_VECTORS = "index.mapping.exclude_source_vectors"


class Definition(Struct, frozen=True):
    format: int
    token: str  # Tells this index from an earlier one of the same name.
    dense: bool  # Whether concepts are projected into dense vectors too.
    recipe: RecipeRecord
    dimensions: dict[Modality, int] = {}


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name) or name != name.lower():
        raise SettingsError(f"{name!r} cannot name an index: use lower-case letters, digits, - and _")
    return name


def read_definition(cluster: Cluster, name: str) -> Definition:
    try:
        found = [index["mappings"] for index in cluster.request("GET", [name, "_mapping"]).values()]
    except MissingIndexError as error:
        raise MissingIndexError(f"{error}; 'tagrank ingest' makes one", error.status, error.kind) from None
    meta = found[0].get("_meta", {}).get("tagrank") if len(found) == 1 else None
    if not isinstance(meta, dict):
        raise UnsuitableIndexError(f"{name!r} is not a tagrank index; choose another name")
    if meta.get("format") != mappings.FORMAT:
        raise UnsuitableIndexError(
            f"the index {name!r} has format {meta.get('format')}, and this version of tagrank uses "
            f"format {mappings.FORMAT}; ingest into a new index"
        )
    vectors = found[0]["properties"]["vectors"]["properties"]
    dimensions = {modality: field["dims"] for modality, field in vectors.items() if "dims" in field}
    return msgspec.convert(meta | {"dimensions": dimensions}, Definition)


def shards_of(cluster: Cluster, name: str) -> int:
    (index,) = cluster.request("GET", [name, "_settings", "index.number_of_shards"]).values()
    return int(index["settings"]["index"]["number_of_shards"])


def create_index(cluster: Cluster, name: str, recipe: RecipeRecord, shards: int, dense: bool) -> None:
    body: Json = mappings.load("photos") | {"aliases": {name: {}}}
    meta = {"format": mappings.FORMAT, "token": secrets.token_hex(8), "dense": dense, "recipe": recipe}
    body["mappings"]["_meta"] = {"tagrank": meta}
    body["settings"] |= {"index.number_of_shards": shards, _KEEP_VECTORS: False}
    backing = f"{name}-v{mappings.FORMAT}"
    try:
        cluster.create(backing, body)
    except ClusterError as error:
        if _KEEP_VECTORS not in str(error):
            raise
        del body["settings"][_KEEP_VECTORS]
        cluster.create(backing, body)
    with suppress(MissingIndexError):
        cluster.request("GET", [name, "_mapping"])
        return
    raise UnsuitableIndexError(f"an index named {backing!r} is in the way; choose another name")


def fix_dimensions(cluster: Cluster, name: str, modality: Modality, dimensions: int) -> None:
    """The first vector of a modality decides the size of the others."""
    field = mappings.load("photos")["mappings"]["properties"]["vectors"]["properties"][modality]
    vectors = {"properties": {modality: field | {"dims": dimensions}}}
    cluster.request("PUT", [name, "_mapping"], {"properties": {"vectors": vectors}})

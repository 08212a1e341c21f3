"""What an index says of itself in its mapping, and how a new one is made.

Whatever cannot be worked out again from the photos is kept here, so that it lasts as long as they do.
"""

import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tagrank_es import mappings
from tagrank_es.corrections import Correction, Corrections
from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.errors import MissingIndexError, UnsuitableIndexError
from tagrank_es.elastic.state.lease import Lease
from tagrank_es.elastic.state.recipes import RecipeRecord
from tagrank_es.elastic.state.store import State
from tagrank_es.errors import SettingsError
from tagrank_es.photo import Modality
from tagrank_es.settings import Settings

# Elasticsearch's own rules, with room for our suffixes. They keep out wildcards and lists of indexes.
_NAME = re.compile(r"[^-_+.\s\\/*?\"<>|,#:][^\s\\/*?\"<>|,#:]{0,199}")


class StoredSettings(Struct, frozen=True):
    """How an index's photos are ranked, so that every job scores on one scale."""

    settings: Settings = Settings()
    added_tags: bool = False  # Whether visual and suggested tags are searchable.
    files: str = ""  # A digest of the content of the files that the settings name.


class Definition(Struct, frozen=True):
    format: int
    token: str  # Tells this index from an earlier one of the same name.
    dense: bool  # Whether concepts are projected into dense vectors too.
    recipe: RecipeRecord
    ranking: StoredSettings | None = None  # Those of the last rerank that succeeded.
    vision: str | None = None  # The image-text model that has looked at its image files.
    mutes: tuple[Correction, ...] = ()
    link: dict[str, Any] | None = None  # The team's own index, as `index/link.py` describes it.
    dimensions: dict[Modality, int] = {}  # These come from the mapping's fields.

    @property
    def muted(self) -> frozenset[int]:
        """The muted owners' hashes."""
        return Corrections(self.mutes).muted


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name) or name != name.lower():
        raise SettingsError(f"{name!r} cannot name an index: use lower-case letters, digits, - and _")
    return name


def read_definition(cluster: Cluster, name: str) -> Definition:
    """Of an index of any format up to this release's."""
    try:
        found = [index["mappings"] for index in cluster.request("GET", [name, "_mapping"]).values()]
    except MissingIndexError as error:
        raise MissingIndexError(f"{error}; 'tagrank ingest' makes one", error.status, error.kind) from None
    meta = found[0].get("_meta", {}).get("tagrank") if len(found) == 1 else None
    if not isinstance(meta, dict):
        raise UnsuitableIndexError(f"{name!r} is not a tagrank index; choose another name")
    if meta.get("format") not in range(1, mappings.FORMAT + 1):
        raise UnsuitableIndexError(
            f"the index {name!r} has format {meta.get('format')}, and this version of tagrank knows "
            f"formats up to {mappings.FORMAT}; upgrade tagrank"
        )
    if meta["format"] == 1 and (stored := State(cluster, name).get("settings")[0]):  # It kept them there.
        meta["ranking"] = stored if stored["token"] == meta["token"] else None
    vectors = found[0]["properties"]["vectors"]["properties"]
    dimensions = {modality: field["dims"] for modality, field in vectors.items() if "dims" in field}
    return msgspec.convert(meta | {"dimensions": dimensions}, Definition, dec_hook=lambda _, path: Path(path))


def change_definition(state: State, change: Callable[[Definition], dict[str, Any]]) -> Definition:
    """Set the fields that `change` returns for the present definition. Writers take turns."""
    with Lease(state, "definition", secrets.token_hex(8)):
        old = read_definition(state.cluster, state.photos)
        new = msgspec.structs.replace(old, **change(old))
        state.cluster.request("PUT", [state.photos, "_mapping"], {"_meta": _meta(new)})
    return new


def shards_of(cluster: Cluster, name: str) -> int | None:
    """None where the server manages shards itself and does not say, as Elastic Serverless does."""
    indexes = cluster.request("GET", [name, "_settings"], flat_settings="true").values()
    shards = next((index["settings"].get("index.number_of_shards") for index in indexes), None)
    return None if shards is None else int(shards)


def create_index(cluster: Cluster, name: str, recipe: RecipeRecord, shards: int, dense: bool) -> None:
    body: Json = mappings.load("photos") | {"aliases": {name: {}}}
    body["mappings"]["_meta"] = _meta(Definition(mappings.FORMAT, secrets.token_hex(8), dense, recipe))
    body["settings"]["index.number_of_shards"] = shards
    backing = f"{name}-v1"  # Every format has this name, since a migration changes the index in place.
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


def as_plain(holder: object) -> Any:
    """Anything that holds settings, as lists, dicts, numbers and text."""
    return msgspec.to_builtins(holder, enc_hook=str, order="deterministic")


def _meta(definition: Definition) -> Json:
    return {"tagrank": {key: value for key, value in as_plain(definition).items() if key != "dimensions"}}

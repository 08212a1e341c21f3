"""From photos to the documents of an index, and from documents back to batches, records and cards."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from typing import Any

import msgspec
import numpy as np

from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import Batch, Details, coordinates_of, days_of, stack_vectors
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.columns.vectors import one_model
from tagrank_es.concepts.precision import nine_bits
from tagrank_es.elastic.bulk import Version, version_of
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.numbers import as_short, as_steps, from_steps
from tagrank_es.elastic.schema.projection import PROJECTED, project
from tagrank_es.elastic.schema.rankings import Labels, inferred_of, labels_of, ranking_of
from tagrank_es.engines.store import Card
from tagrank_es.photo import MODALITIES, Location, Modality, Photo

# Aggregations add in doubles. Sums of such numbers stay exact for 130 million photos.
CHECKSUM_LIMIT = 1 << 26

_AS_GIVEN = ("owner", "title", "description", "url", "image", "location", "taken", "vector_model")
_IDENTITY = ["hash", "owner_hash", "private"]
CARD_FIELDS = ["private", "hidden", "owner", "title", "url", "location", "tags", "spellings", "inferred"]
CARD_FIELDS += ["ranking.tags", "ranking.removed"]
INDEXED_FIELDS = ["digest", "private", "corrections", "file.key"]

# What a digest covers, in the order that format 1 fixed. A later field counts only where it is set.
_DIGESTED = "id owner title description tags location concepts vectors vector_model taken url private file"
_Digested = msgspec.defstruct("_Digested", [*_DIGESTED.split(), ("image", Any, None)], omit_defaults=True)
_CANONICAL = msgspec.msgpack.Encoder(order="deterministic", enc_hook=np.ndarray.tobytes)


def digests_of(photos: Iterable[Photo]) -> Ints:
    """63 bits that change when a record does. An index has one recipe, so its document then changes too."""
    records = (_Digested(*msgspec.structs.astuple(photo)[:12], None, photo.image) for photo in photos)
    digests = b"".join([sha256(_CANONICAL.encode(record)).digest()[:8] for record in records])
    return (np.frombuffer(digests, ">u8") >> np.uint64(1)).astype(np.int64)


def documents_of(photos: Sequence[Photo], batch: Batch, digests: Ints, dense: bool) -> list[Json]:
    """A private photo's content goes under `hidden`, which is not indexed, so that no query can find it."""
    contents = list(map(_described, photos, batch.tags.lists()))
    for modality, rows in batch.concepts.items():
        weights = rows.split(as_short(rows.weights).tolist())
        for content, names, row in zip(contents, rows.lists(), weights, strict=True):
            if names:
                content["concepts"][modality] = dict(zip(names, row))  # noqa: B905  # `strict` doubles the cost.
                content["terms"][modality] = names
        if dense and modality in PROJECTED:
            _add(contents, "projected", modality, project(rows))
    for modality in sorted(batch.vectors.keys() & MODALITIES):
        steps = as_steps(batch.vectors[modality])
        _add(contents, "vectors", modality, [row.tolist() if row.any() else None for row in steps])
    documents = []
    columns = (batch.hashes.tolist(), batch.owners.tolist(), batch.private.tolist(), digests.tolist())
    for content, photo_hash, owner, private, digest in zip(contents, *columns, strict=True):
        content["modalities"] = list(content["terms"] | content.get("vectors", {}))
        document = {"hidden": content, "vector_model": content.get("vector_model")} if private else content
        document["hash"], document["owner_hash"], document["private"] = photo_hash, owner, private
        document["digest"], document["checksum"] = digest, digest % CHECKSUM_LIMIT
        documents.append(document)
    return documents


def batch_fields(modalities: Collection[Modality] = MODALITIES) -> list[str]:
    """The fields of `_source` from which `batch_of` makes a whole batch with these modalities."""
    return [*voter_fields(modalities), "vectors.visual", "hidden", "spellings", "autotags", *_AS_GIVEN]


def voter_fields(modalities: Collection[Modality]) -> list[str]:
    """The few fields that a public photo needs to vote in these modalities."""
    return [*_IDENTITY, "tags", *(f"{form}.{m}" for form in ("concepts", "vectors") for m in modalities)]


def batch_of(
    ids: list[str], documents: Sequence[Json], modalities: Collection[Modality] = MODALITIES
) -> Batch:
    """The batch that the documents were made from, with the concepts of these modalities."""
    contents = list(map(content_of, documents))
    concepts = [content.get("concepts", {}) for content in contents]
    rows = {m: SparseRows.weighted([own.get(m, {}) for own in concepts]) for m in modalities}
    vectors = [content.get("vectors", {}) for content in contents]
    return Batch(
        ids,
        np.array([document["hash"] for document in documents], np.int64),
        np.array([document["owner_hash"] for document in documents], np.int64),
        np.array([document["private"] for document in documents], np.bool_),
        SparseRows.of(list(map(spellings_of, contents))),
        SparseRows.weighted([content.get("autotags", {}) for content in contents]),
        {m: replace(found, weights=nine_bits(found.weights)) for m, found in rows.items() if found.names},
        {
            m: from_steps(stack_vectors([(1, np.array(own[m]) if m in own else None) for own in vectors]))
            for m in {name for own in vectors for name in own} & {*modalities, "visual"}
        },
        coordinates_of([Location(**c["location"]) if "location" in c else None for c in contents]),
        days_of([datetime.fromisoformat(c["taken"]) if "taken" in c else None for c in contents]),
        [
            Details(c.get("owner"), c.get("title", ""), c.get("description", ""), c.get("url"))
            for c in contents
        ],
        one_model(content.get("vector_model") for content in contents),
        frozenset(modalities),
    )


def voters_of(documents: Sequence[Json], modalities: Collection[Modality]) -> Batch:
    """A batch from `voter_fields`, which takes no memory for ids or text."""
    batch = batch_of([""] * len(documents), documents, modalities)
    return replace(batch, details=[Details()] * len(batch))


def record_of(document: Json) -> Json | None:
    """The record behind a document, without what was worked out from it. None if it is not tagrank's."""
    if not document.keys() >= set(_IDENTITY):
        return None
    content = content_of(document)
    return {field: content[field] for field in (*_AS_GIVEN, "vectors") if field in content} | {
        "tags": spellings_of(content),
        "concepts": {"visual": content.get("autotags")},
        "private": document["private"],
    }


def card_of(photo_id: str, document: Json) -> Card:
    """What there is to show of a photo, from its `CARD_FIELDS`."""
    content = content_of(document)
    return Card(
        photo_id,
        document["private"],
        content.get("owner"),
        content.get("title", ""),
        content.get("url"),
        msgspec.convert(content.get("location"), Location | None),
        spellings_of(content),
        ranking_of(photo_id, document),
        inferred_of(document),
    )


class Indexed(msgspec.Struct, gc=False):
    """What a write must know of the document that it changes or replaces."""

    version: Version
    digest: int
    private: bool
    labels: Labels
    labelled: int | None  # When the labels last changed.
    file: str | None  # From `file_key`.

    @classmethod
    def of(cls, hit: Json) -> "Indexed":
        """From a hit with the `INDEXED_FIELDS`."""
        source = hit["_source"]
        labelled, file = source.get("corrections", {}).get("time"), source.get("file", {}).get("key")
        return cls(version_of(hit), source["digest"], source["private"], labels_of(source), labelled, file)


def file_key(url: str) -> str:
    """What the photo that was read from an image file is looked up by, given that file's URL."""
    return sha256(url.encode()).hexdigest()[:24]


def file_fields(url: str, fingerprint: str | None = None) -> Json:
    """The fields by which an image file is known again: by its path, or after a move by its picture."""
    return {"file": {"key": file_key(url), "mark": fingerprint}}


def content_of(document: Json) -> Json:
    """The fields that came from the record, whether the photo is public or private."""
    return document.get("hidden", document)


def spellings_of(content: Json) -> list[str]:
    """The tags as their owner typed them."""
    return content.get("spellings") or content.get("tags", [])


def _described(photo: Photo, tags: list[str]) -> Json:
    content: Json = {"tags": tags, "concepts": {}, "terms": {}}
    if photo.tags != tags:
        content["spellings"] = photo.tags
    if "visual" in photo.concepts:
        content["autotags"] = photo.concepts["visual"]
    for field in _AS_GIVEN:
        if value := getattr(photo, field):
            content[field] = value
    return content


def _add(contents: list[Json], field: str, modality: Modality, values: Sequence[Any]) -> None:
    for content, value in zip(contents, values, strict=True):
        if value:
            content.setdefault(field, {})[modality] = value

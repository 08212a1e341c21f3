"""From photos to the documents of an index, and from documents back to the same batch."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np

from tagrank_es.columns.batch import Batch, Details, coordinates_of, days_of, stack_vectors
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.columns.vectors import one_model
from tagrank_es.concepts.precision import nine_bits
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.numbers import as_short, as_steps, from_steps
from tagrank_es.elastic.schema.projection import PROJECTED, project
from tagrank_es.photo import MODALITIES, Location, Modality, Photo

PUBLIC = {"term": {"private": False}}


def with_hashes(hashes: Collection[int]) -> Json:
    """Keywords are looked up several times as fast as numbers."""
    return {"terms": {"hash.term": list(map(str, hashes))}}


def public_among(hashes: Collection[int]) -> Json:
    return {"bool": {"filter": [with_hashes(hashes), PUBLIC]}}


def documents_of(photos: Sequence[Photo], batch: Batch, dense: bool) -> list[Json]:
    """A private photo's content goes under `hidden`, which is not indexed, so that no query can find it."""
    contents = list(map(_described, photos, batch.tags.lists()))
    for modality, bags in batch.concepts.items():
        weights = bags.split(as_short(bags.weights).tolist())
        for content, names, row in zip(contents, bags.lists(), weights, strict=True):
            if names:
                content["concepts"][modality] = dict(zip(names, row))  # noqa: B905  # `strict` doubles the cost.
                content["terms"][modality] = names
        if dense and modality in PROJECTED:
            _add(contents, "projected", modality, project(bags))
    for modality, vectors in sorted(batch.vectors.items()):
        _add(
            contents, "vectors", modality, [row.tolist() if row.any() else None for row in as_steps(vectors)]
        )
    documents = []
    for content, photo_hash, owner, private in zip(
        contents, batch.hashes.tolist(), batch.owners.tolist(), batch.private.tolist(), strict=True
    ):
        content["modalities"] = list(content["terms"] | content.get("vectors", {}))
        document = {"hidden": content, "vector_model": content.get("vector_model")} if private else content
        document["hash"], document["owner_hash"], document["private"] = photo_hash, owner, private
        documents.append(document)
    return documents


def batch_fields(modalities: Collection[Modality] = MODALITIES) -> list[str]:
    """The fields of `_source` from which `batch_of` makes a batch with these modalities."""
    vectors = [f"vectors.{modality}" for modality in {*modalities, "visual"}]
    content = [
        "tags",
        "spellings",
        "autotags",
        "vector_model",
        *("owner", "title", "description", "location", "taken"),
        *vectors,
        *(f"concepts.{m}" for m in modalities),
    ]
    return ["hash", "owner_hash", "private", "hidden", *content]


def batch_of(
    ids: list[str], documents: Sequence[Json], modalities: Collection[Modality] = MODALITIES
) -> Batch:
    contents = [document.get("hidden", document) for document in documents]
    concepts = [content.get("concepts", {}) for content in contents]
    bags = {
        modality: SparseRows.weighted([own.get(modality, {}) for own in concepts]) for modality in modalities
    }
    vectors = [content.get("vectors", {}) for content in contents]
    return Batch(
        ids,
        np.array([document["hash"] for document in documents], np.int64),
        np.array([document["owner_hash"] for document in documents], np.int64),
        np.array([document["private"] for document in documents], np.bool_),
        SparseRows.of(list(map(spellings_of, contents))),
        SparseRows.weighted([content.get("autotags", {}) for content in contents]),
        {m: replace(found, weights=nine_bits(found.weights)) for m, found in bags.items() if found.names},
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


def spellings_of(content: Json) -> list[str]:
    return content.get("spellings") or content.get("tags", [])


def _described(photo: Photo, tags: list[str]) -> Json:
    content: Json = {"tags": tags, "concepts": {}, "terms": {}}
    if photo.tags != tags:
        content["spellings"] = photo.tags
    if "visual" in photo.concepts:
        content["autotags"] = photo.concepts["visual"]
    for field in ("owner", "title", "description", "url", "location", "taken", "vector_model"):
        if value := getattr(photo, field):
            content[field] = value
    return content


def _add(contents: list[Json], field: str, modality: Modality, values: Sequence[Any]) -> None:
    for content, value in zip(contents, values, strict=True):
        if value:
            content.setdefault(field, {})[modality] = value

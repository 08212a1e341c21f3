"""The part of a document that holds its ranking and people's corrections.

An update merges objects. So every key is always set, and a mapping stands in a list, which is replaced whole.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.elastic.client import Json
from tagrank_es.engines.store import StoredRanking
from tagrank_es.photo import KINDS, Kind, tag_key
from tagrank_es.results import RankedPhoto, RankedTag

RELEVANT, NOISY = 0.5, 0.1  # For the lists that dashboards chart.
WEIGHT_FIELDS = ("relevance", "inferred", "search_weights")

Labels = dict[str, int]  # For each tag key of one photo, 1 if a person confirmed it and 0 if one rejected it.


class Stamp(NamedTuple):
    """What a ranking was made from. It is stale once either of the first two is no longer the index's."""

    settings: str  # Covers the models and this release's scoring too.
    collection: str  # Covers the public photos and the muted owners.
    generation: int


class Provenance(NamedTuple):
    """A stamp, and what is particular to one photo's ranking."""

    settings: str
    collection: str
    generation: int
    time: int
    digest: int  # Of the record.
    muted: bool  # Whether its owner was.


def ranking_fields(stored: StoredRanking, scored: Mapping[str, float] | None, provenance: Provenance) -> Json:
    """All that a ranking sets on a document.

    Args:
        stored: The ranking.
        scored: The relevance of the owner's scored tags, removed ones included. None for a private photo.
        provenance: When and from what it was made.
    """
    photo, ranking = stored.photo, provenance._asdict()
    ranking |= _summary(RankedPhoto(photo.id, []), {}) if scored is None else _summary(photo, scored)
    weights = {name: found for name in WEIGHT_FIELDS if (found := getattr(stored, name))}
    suggested = [tag_key(tag.tag) for tag in photo.tags if tag.source == "suggested"]
    ranking["tags"], ranking["removed"] = photo.tags, photo.removed
    ranking["fields"], ranking["suggested"] = list(weights), [] if scored is None else suggested
    fields: Json = {name: [weights[name]] if name in weights else [] for name in WEIGHT_FIELDS}
    return fields | {"ranking": ranking}


def ranking_of(photo_id: str, document: Json) -> RankedPhoto | None:
    """The stored ranking, or None if the photo has none."""
    if "tags" not in (ranking := document.get("ranking") or {}):
        return None
    photo = msgspec.convert({"id": photo_id} | ranking, RankedPhoto)
    if any("kind" not in tag for tag in [*ranking["tags"][:1], *ranking.get("removed", [])[:1]]):
        _fill_in_kinds(photo.tags + photo.removed)
    return photo


def inferred_of(document: Json) -> dict[str, float]:
    """The inferred tags, likeliest first."""
    inferred = weights_of(document, "inferred")
    return {tag: round(inferred[tag], 3) for tag in sorted(inferred, key=lambda tag: (-inferred[tag], tag))}


def weights_of(document: Json, field: str) -> dict[str, float]:
    """One of the `WEIGHT_FIELDS`. Version 9 may give it back without its list."""
    found = document.get(field) or {}
    return found[0] if isinstance(found, list) else found


def labels_of(document: Json) -> Labels:
    """What people have said of the photo's tags."""
    return {label["tag"]: label["grade"] for label in document.get("corrections", {}).get("labels", ())}


def correction_fields(labels: Labels, now: int) -> Json:
    """The fields that keep what people have said of a photo's tags."""
    return {"corrections": {"time": now, "labels": [{"tag": t, "grade": g} for t, g in labels.items()]}}


def rejected_field(tags: Iterable[str], labels: Labels, muted: bool, private: bool) -> Json:
    """The tags, typed or not, by which no search may find the photo. Nothing of a private one is indexed."""
    judged = dict.fromkeys([*tags, *labels]) if (labels or muted) and not private else ()
    return {"rejected": [tag for tag in judged if not labels.get(tag, not muted)]}


def _summary(photo: RankedPhoto, scored: Mapping[str, float]) -> Json:
    """Flat fields for dashboards and facets."""
    by_kind: dict[Kind, list[str]] = {}
    kinds: dict[str, Kind] = {}
    for tag in photo.tags:
        if tag.source in ("user", "confirmed"):
            kinds[key := tag_key(tag.tag)] = tag.kind
            by_kind.setdefault(tag.kind, []).append(key)
    kinds |= {tag_key(tag.tag): tag.kind for tag in photo.removed}
    best, noisy = next(iter(scored), None), [tag for tag, value in scored.items() if value < NOISY]
    return {
        "best_tag": best,
        "best_score": best and scored[best],
        "mean": best and round(sum(scored.values()) / len(scored), 6),
        "scores": list(scored.values()),
        "relevant": [tag for tag, value in scored.items() if value >= RELEVANT],
        "noisy": noisy,
        "noisy_share": best and round(len(noisy) / len(scored), 3),
        "tag_count": len(kinds) or None,
        "kinds": list(dict.fromkeys(kinds.values())),
        "noisy_kinds": list(dict.fromkeys(map(kinds.__getitem__, noisy))),
        "by_kind": [by_kind],
    }


def _fill_in_kinds(tags: list[RankedTag]) -> None:
    """Format 1 stored none."""
    from tagrank_es.lexicon.lexicon import Lexicon

    kinds = Lexicon.load().kinds(SparseRows.of([[tag_key(tag.tag) for tag in tags]]))
    for tag, kind in zip(tags, kinds.tolist(), strict=True):
        tag.kind = KINDS[kind]

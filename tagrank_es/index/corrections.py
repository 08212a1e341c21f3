"""People's corrections over an index.

A verdict on a tag is kept on its photo's document, and a muted owner in the index's mapping. Both therefore
last as long as the photos do, and a verdict is written together with the ranking that shows it.
"""

import time
from collections.abc import Iterable, Mapping, Sequence

from tagrank_es.corrections import Correction, Corrections
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.engine.corpus import stored_photos
from tagrank_es.elastic.errors import UnavailableError
from tagrank_es.elastic.schema.documents import CARD_FIELDS, card_of
from tagrank_es.elastic.schema.filters import CORRECTED, owned_by
from tagrank_es.elastic.schema.rankings import correction_fields, labels_of
from tagrank_es.elastic.state.definition import Definition, change_definition
from tagrank_es.elastic.state.store import State
from tagrank_es.index.options import Pace
from tagrank_es.index.ranking import PHOTOS_A_PIECE, Ranking, corrections_of, update_action
from tagrank_es.index.reading import Block, block_fields, block_of
from tagrank_es.index.scan import scan, writer
from tagrank_es.runtime.parallel import chunks

_MOST_ATTEMPTS = 20

Changes = Mapping[str, int | None]  # By tag key: 1 confirms it, 0 rejects it, and None undoes either.


def read_corrections(state: State, definition: Definition) -> Corrections:
    """The mutes, and then the photos in the order in which they were last corrected."""
    hits = [hit for page in scan(state, CORRECTED, _source=["corrections"]) for hit in page]
    hits.sort(key=lambda hit: hit["_source"]["corrections"]["time"])
    labels = ((hit["_id"], labels_of(hit["_source"])) for hit in hits)
    return Corrections([*definition.mutes, *corrections_of(labels)])


def corrections_version(state: State, definition: Definition) -> object:
    """Changes when the corrections do, and costs far less than reading them."""
    body = {"query": CORRECTED, "size": 0, "aggs": {"times": {"stats": {"field": "corrections.time"}}}}
    return definition.mutes, state.cluster.search(state.photos, body)["aggregations"]


def check_photos(state: State, corrections: Sequence[Correction]) -> None:
    """Raises `UnknownPhotoError` unless the index has every photo that they name."""
    for some in chunks(dict.fromkeys(c.id for c in corrections if c.id), PHOTOS_A_PIECE):
        stored_photos(state.cluster, state.photos, some, ["hash"])


def change_mutes(state: State, mutes: Sequence[Correction], undo: bool) -> tuple[Definition, list[str]]:
    """The new definition, and the ids of these owners' photos."""
    mutes = [_by_owner(state, mute) for mute in mutes]

    def change(definition: Definition) -> Json:
        others = [mute for mute in definition.mutes if mute not in mutes]
        return {"mutes": tuple(Corrections(others if undo else [*others, *mutes]))}

    definition = change_definition(state, change)
    state.cluster.refresh(state.photos)
    pages = scan(state, owned_by(Corrections(mutes).muted), _source=False)
    return definition, [hit["_id"] for hits in pages for hit in hits]


def changes_of(corrections: Iterable[Correction], undo: bool) -> dict[str, dict[str, int | None]]:
    """For each photo, what the verdicts on its tags change."""
    labels = Corrections(corrections).labels
    return {photo_id: dict.fromkeys(own) if undo else {**own} for photo_id, own in labels.items()}


def rank_again(state: State, ranking: Ranking, photos: Mapping[str, Changes], pace: Pace) -> int:
    """Rank these photos with these changes to their labels, store both, and say how many there were."""
    bulk, written = writer(state, pace), 0
    ranking.inferred.record()
    for waiting in chunks(photos, PHOTOS_A_PIECE):
        for _ in range(_MOST_ATTEMPTS):
            block, now, overtaken = _read(state, ranking, waiting, photos), int(time.time() * 1_000), []
            for piece in ranking.pieces([block] if block.photos else [], len(block.photos)):
                writes = []
                for photo, fields in zip(piece.block.photos, ranking.rank(piece)[1], strict=True):
                    if photos[photo.id] and photo.indexed:
                        fields |= correction_fields(photo.indexed.labels, now)
                    writes.append(update_action(photo, fields))
                results = bulk.write_checked(writes)
                overtaken += [p.id for p, r in zip(piece.block.photos, results, strict=True) if r.overtaken]
            written += len(block.photos) - len(overtaken)
            if not (waiting := overtaken):
                break
        else:
            raise UnavailableError(f"the photo {waiting[0]!r} keeps changing; try again")
    state.cluster.refresh(state.photos)
    return written


def _read(state: State, ranking: Ranking, ids: list[str], changes: Mapping[str, Changes]) -> Block:
    hits = state.cluster.get_hits(state.photos, ids, block_fields(ranking.modalities))
    block = block_of([hit for hit in hits if hit], ranking.modalities)
    for photo in block.photos:
        assert photo.indexed
        labels = {**photo.indexed.labels, **changes[photo.id]}
        photo.indexed.labels = {tag: grade for tag, grade in labels.items() if grade is not None}
    return block


def _by_owner(state: State, mute: Correction) -> Correction:
    if mute.id and (document := state.cluster.get_many(state.photos, [mute.id], CARD_FIELDS)[0]):
        return mute.of_owner(card_of(mute.id, document).owner)
    return mute

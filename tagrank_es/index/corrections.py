"""People's corrections over an index.

A verdict on a tag is kept on its photo's document, and a muted owner in the index's mapping. Both therefore
last as long as the photos do, and a verdict is written together with the ranking that shows it. The verdicts
on a photo that is not in the index wait in the state index.
"""

import time
from collections.abc import Iterable, Mapping, Sequence

from tagrank_es.corrections import Correction, Corrections
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.errors import UnavailableError
from tagrank_es.elastic.schema.documents import CARD_FIELDS, card_of
from tagrank_es.elastic.schema.filters import CORRECTED, owned_by
from tagrank_es.elastic.schema.rankings import Labels, correction_fields, labels_of
from tagrank_es.elastic.state.absent import AbsentPhoto, AbsentPhotos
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
    absent = AbsentPhotos(state, definition.token).read()
    photos = {photo_id: (photo.time, photo.labels) for photo_id, photo in absent.items()}
    for hits in scan(state, CORRECTED, _source=["corrections"]):
        photos |= {
            hit["_id"]: (hit["_source"]["corrections"]["time"], labels_of(hit["_source"])) for hit in hits
        }
    labels = ((photo_id, photos[photo_id][1]) for photo_id in sorted(photos, key=lambda i: (photos[i][0], i)))
    return Corrections([*definition.mutes, *corrections_of(labels)])


def corrections_version(state: State, definition: Definition) -> object:
    """Changes when the corrections do, and costs far less than reading them."""
    body = {"query": CORRECTED, "size": 0, "aggs": {"times": {"stats": {"field": "corrections.time"}}}}
    absent = AbsentPhotos(state, definition.token).version()
    return definition.mutes, absent, state.cluster.search(state.photos, body)["aggregations"]


def absent_ids(state: State, corrections: Sequence[Correction]) -> list[str]:
    """The photos that they name, and that the index does not have."""
    absent = []
    for some in chunks(dict.fromkeys(c.id for c in corrections if c.id), PHOTOS_A_PIECE):
        found = state.cluster.get_many(state.photos, some, ["hash"])
        absent += [photo_id for photo_id, document in zip(some, found, strict=True) if document is None]
    return absent


def change_absent(state: State, definition: Definition, photos: Mapping[str, Changes]) -> None:
    """Change the labels that wait for these photos."""
    now = int(time.time() * 1_000)

    def change(old: dict[str, AbsentPhoto]) -> dict[str, AbsentPhoto]:
        before = {photo_id: old.get(photo_id, AbsentPhoto({}, now)) for photo_id in photos}
        return {
            i: AbsentPhoto(_changed(photo.labels, photos[i]), now, photo.owner) for i, photo in before.items()
        }

    if photos:
        AbsentPhotos(state, definition.token).change(change)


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
            block, overtaken = _read(state, ranking, waiting, photos), []
            for piece in ranking.pieces([block] if block.photos else [], len(block.photos)):
                writes = []
                for photo, fields in zip(piece.block.photos, ranking.rank(piece)[1], strict=True):
                    labels, labelled = photo.corrections
                    if photos[photo.id] and labelled:
                        fields |= correction_fields(labels, labelled)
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
        if photo.indexed and changes[photo.id]:
            photo.indexed.labels = _changed(photo.indexed.labels, changes[photo.id])
            photo.indexed.labelled = int(time.time() * 1_000)
    return block


def _changed(labels: Labels, changes: Changes) -> Labels:
    return {tag: grade for tag, grade in {**labels, **changes}.items() if grade is not None}


def _by_owner(state: State, mute: Correction) -> Correction:
    if mute.id and (document := state.cluster.get_many(state.photos, [mute.id], CARD_FIELDS)[0]):
        return mute.of_owner(card_of(mute.id, document).owner)
    return mute

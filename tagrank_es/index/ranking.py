"""Ranks photos for storing. `rerank`, `ingest --rank` and corrections all go through here."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from tagrank_es.corrections import Correction, Corrections
from tagrank_es.elastic.bulk import action
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.engine.neighbours import NeighbourSearch
from tagrank_es.elastic.schema.rankings import Provenance, Stamp, ranking_fields, rejected_field
from tagrank_es.elastic.state.definition import Definition, read_definition
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.muted import MutedCorpus
from tagrank_es.engines.protocol import Corpus
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.store import StoredRanking
from tagrank_es.errors import SettingsError
from tagrank_es.index.options import Engine
from tagrank_es.index.reading import Block, IndexedVoters, Pending, VoterSource
from tagrank_es.index.retired_tags import InferredTags
from tagrank_es.index.staleness import Scoring
from tagrank_es.index.voters import JobVoters
from tagrank_es.photo import MODALITIES, Modality
from tagrank_es.ranker import Ranker
from tagrank_es.results import RankedPhoto
from tagrank_es.search.relevance import UNSCORED, relevances

PHOTOS_A_PIECE = 2_048
_SEARCH_NEEDS: tuple[Modality, ...] = ("visual", "caption")


class Basis(NamedTuple):
    """The collection as a job ranks against it."""

    statistics: Statistics
    collection: str  # Its fingerprint.


class Piece(NamedTuple):
    """As many photos as one thread ranks at once, with their voters."""

    block: Block
    corpus: Corpus
    mutes: tuple[Correction, ...]


class Ranking:
    """The ranking side of one job. Voters come from the index, unless `source` gives them."""

    def __init__(
        self,
        state: State,
        definition: Definition,
        scoring: Scoring,
        basis: Basis,
        engine: Engine = "auto",
        source: VoterSource | None = None,
    ) -> None:
        statistics, settings = basis.statistics, scoring.stored.settings
        if settings.retriever == "mlt":
            if engine == "memory":
                raise SettingsError("the mlt retriever is Elasticsearch's own, so it needs --engine cluster")
            engine = "cluster"
        self._state, self._scoring = state, scoring
        self.stamp = Stamp(scoring.stamp, basis.collection, statistics.generation)
        self.modalities = [m for m in MODALITIES if m in (*scoring.method.modalities, *_SEARCH_NEEDS)]
        cluster = NeighbourSearch(state.cluster, state.photos, definition.dense)
        self._voters = JobVoters(source or IndexedVoters(state), cluster, statistics, engine)
        corpus = self._voters.corpus()
        unmuted = MutedCorpus(corpus, muted) if (muted := definition.muted) else corpus
        self.inferred = InferredTags(state, unmuted.statistics(), settings, self.stamp)

    def pieces(self, blocks: Iterable[Block], total: int) -> Iterator[Piece]:
        """The photos of the blocks, which are about `total` in all, with their voters."""
        self._voters.pending += total
        for block in blocks:
            # Read after the photos, so that a later mute changes their versions and the write fails.
            mutes = read_definition(self._state.cluster, self._state.photos).mutes
            for rows, corpus in self._voters.corpora(block.batch):
                for some in np.array_split(rows, -(-len(rows) // PHOTOS_A_PIECE)):
                    yield Piece(block.take(some), corpus, mutes)

    def rank(self, piece: Piece) -> tuple[list[RankedPhoto], list[Json]]:
        """Each photo's ranking, and the fields that store it. Threads may share this."""
        (batch, photos), now = piece.block, int(time.time() * 1_000)
        labels = [photo.corrections[0] for photo in photos]
        corrections = Corrections([*piece.mutes, *corrections_of(zip(batch.ids, labels, strict=True))])
        ranker = Ranker(piece.corpus, self._scoring.method, corrections=corrections)
        rankings = ranker.index_batch(batch, self._scoring.stored.added_tags)
        muted, fields = corrections.muted, []
        columns = (photos, labels, batch.tags.lists(), batch.owners.tolist(), batch.private.tolist())
        for stored, photo, own_labels, tags, owner, private in zip(rankings, *columns, strict=True):
            provenance = Provenance(*self.stamp, now, photo.digest, owner in muted)
            fields.append(
                ranking_fields(stored, None if private else self._scored(stored), provenance)
                | rejected_field(tags, own_labels, owner in muted, private)
            )
        return [stored.photo for stored in rankings], fields

    def _scored(self, stored: StoredRanking) -> dict[str, float]:
        photo, values = stored.photo, stored.relevance
        if photo.removed or self._scoring.stored.added_tags:
            values = relevances(photo.tags + photo.removed, self._scoring.stored.settings)
        return {tag: value for tag, value in values.items() if value != UNSCORED}


def corrections_of(labels: Iterable[tuple[str, dict[str, int]]]) -> Iterator[Correction]:
    """From photos' ids and their stored labels."""
    for photo_id, own in labels:
        for tag, grade in own.items():
            yield Correction("confirm" if grade else "reject", photo_id, tag)


def update_action(photo: Pending, fields: Json) -> bytes:
    """The write that sets these fields, unless the document has changed since it was read."""
    assert photo.indexed
    update = msgspec.json.encode({"doc": fields, "detect_noop": False})
    return action("update", photo.id, update, photo.indexed.version)

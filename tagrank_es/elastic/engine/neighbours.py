"""Finds the voters of a batch, with all its searches in as few requests as can be."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np

from tagrank_es.columns.arrays import places_in
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.precision import DENSE_STEPS
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.engine import queries
from tagrank_es.elastic.schema.numbers import as_steps
from tagrank_es.elastic.schema.projection import PROJECTED, project
from tagrank_es.engines.protocol import Search, photos_as_owners
from tagrank_es.engines.voters import SPARE_VOTERS, Voters, VoterTable

_FEWEST_CANDIDATES = 200
_CANDIDATES_A_VOTER = {"vectors": 2, "projected": 8}

Neighbour = tuple[float, int, int, list[str]]  # Similarity, hash, owner and tags.
_KEPT = ("hits.hits.sort", "hits.hits.fields.tags", "hits.total.value")


@dataclass
class NeighbourQuery:
    """One photo's search in one modality."""

    search: Search
    concepts: dict[str, float]
    vector: list[int] | str | None = None  # With concepts, it is their projection.
    hits: list[Neighbour] = field(default_factory=list)

    @property
    def by_owner(self) -> bool:
        return self.search.owners is not photos_as_owners

    @property
    def wanted(self) -> int:
        return self.search.k + SPARE_VOTERS

    @property
    def candidates(self) -> int:
        each = _CANDIDATES_A_VOTER["projected" if self.concepts else "vectors"]
        return min(max(each * self.wanted, _FEWEST_CANDIDATES), queries.MOST_CANDIDATES)

    def body(self) -> Json:
        modality, pool = self.search.modality, queries.to_pool(self.search.pool)
        rest = queries.nearest_first(self.wanted, self.by_owner)
        if self.vector is None:
            retrieve = queries.more_like_this if self.search.way == "mlt" else queries.sparse
            return {"query": retrieve(modality, self.concepts, pool)} | rest
        filters = [{"bool": pool}] if pool else []
        if self.hits:
            filters.append({"bool": {"must_not": {"terms": {"owner_hash": [hit[2] for hit in self.hits]}}}})
        if not self.concepts:
            nearest = queries.knn(f"vectors.{modality}", self.vector, self.candidates, filters)
            return {"knn": nearest} | rest | {"track_total_hits": True}
        # The projection proposes, and the concepts give the exact similarity.
        nearest = queries.knn(f"projected.{modality}", self.vector, self.candidates, filters)
        return (
            {"query": queries.sparse(modality, self.concepts, {"filter": {"knn": nearest}})}
            | rest
            | {"track_total_hits": True}
        )

    def take(self, answer: Json) -> bool:
        """Returns whether to search again: kNN picks photos, and a few owners may have taken all places."""
        hits = list(map(_neighbour, hits_of(answer)))
        if not self.concepts:  # The score is the dot product plus one, or below one for a negative product.
            hits = [((hit[0] - 1) / DENSE_STEPS**2, *hit[1:]) for hit in hits]
        elif self.search.way == "mlt":
            hits = [(hit[0] / hits[0][0], *hit[1:]) for hit in hits]
        self.hits += [hit for hit in hits if hit[0] > 0]
        if self.vector is None:
            return False
        self.hits.sort(key=lambda hit: (-hit[0], hit[1]))
        crowded = self.by_owner and answer["hits"]["total"]["value"] >= self.candidates and hits[-1][0] > 0
        return crowded and len(self.hits) < self.wanted


@dataclass(frozen=True)
class NeighbourSearch:
    cluster: Cluster
    index: str
    projected: bool  # Whether the index holds projections of its concepts.

    def find(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        asked = [self._queries(batch, search) for search in searches]
        pending = [query for by_row in asked for query in by_row.values()]
        while pending:
            bodies = [msgspec.json.encode(query.body()) for query in pending]
            answers = self.cluster.search_many(self.index, bodies, _KEPT)
            pending = [q for q, answer in zip(pending, answers, strict=True) if q.take(answer)]
        table = _table([hit for some in asked for query in some.values() for hit in query.hits])
        return [
            self._voters(batch, search, by_row, table) for search, by_row in zip(searches, asked, strict=True)
        ]

    def _queries(self, batch: Batch, search: Search) -> dict[int, NeighbourQuery]:
        modality, rows = search.modality, np.flatnonzero(search.asking).tolist()
        if search.way == "vectors":
            return {
                row: NeighbourQuery(search, {}, as_steps(batch.vectors[modality][row]).tolist())
                for row in rows
            }
        bags = batch.concepts[modality]
        projected = self.projected and search.way == "knn" and modality in PROJECTED
        concepts, vectors = bags.dicts(), project(bags) if projected else [None] * len(bags)
        return {row: NeighbourQuery(search, concepts[row], vectors[row]) for row in rows}

    def _voters(
        self, batch: Batch, search: Search, by_row: dict[int, NeighbourQuery], table: VoterTable
    ) -> Voters:
        found = Voters.nobody(len(batch), search.k + SPARE_VOTERS, table)
        for row, query in by_row.items():
            if hits := query.hits[: query.wanted]:
                similarities, hashes, owners, _ = zip(*hits, strict=True)
                places = row, slice(len(hits))
                found.similarities[places], found.handles[places] = (
                    similarities,
                    table.hashes.searchsorted(hashes),
                )
                found.owners[places] = owners if query.by_owner else hashes
        is_other = found.handles != places_in(table.hashes, batch.hashes)[:, None]
        return found.first(search.k, is_other & (found.owners != search.owners(batch)[:, None]))


def _neighbour(hit: Json) -> Neighbour:
    score, photo, owner = hit["sort"]
    return score, photo, owner, hit["fields"]["tags"] if "fields" in hit else []


def _table(hits: list[Neighbour]) -> VoterTable:
    distinct = [hit for _, hit in sorted({hit[1]: hit for hit in hits}.items())]
    hashes, owners = np.array([hit[1:3] for hit in distinct], np.int64).reshape(-1, 2).T.copy()
    return VoterTable(hashes, owners, SparseRows.of([hit[3] for hit in distinct]))

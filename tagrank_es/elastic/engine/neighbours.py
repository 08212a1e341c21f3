"""Finds the voters of a batch, with all its searches in as few requests as can be."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.precision import DENSE_STEPS
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.elastic.engine import queries
from tagrank_es.elastic.schema.numbers import as_steps
from tagrank_es.elastic.schema.projection import PROJECTED, project
from tagrank_es.engines.protocol import Search
from tagrank_es.engines.statistics import Statistics
from tagrank_es.engines.voters import SPARE_VOTERS, Voters

_FEWEST_CANDIDATES = 200
_CANDIDATES_A_VOTER = {"vectors": 2, "projected": 8}

Hit = tuple[float, int, int]  # Similarity, hash and owner.


@dataclass
class NeighbourQuery:
    """One photo's search in one modality."""

    search: Search
    concepts: dict[str, float]
    vector: list[int] | str | None = None  # With concepts, it is their projection.
    hits: list[Hit] = field(default_factory=list)

    @property
    def wanted(self) -> int:
        return self.search.k + SPARE_VOTERS

    @property
    def candidates(self) -> int:
        each = _CANDIDATES_A_VOTER["projected" if self.concepts else "vectors"]
        return min(max(each * self.wanted, _FEWEST_CANDIDATES), queries.MOST_CANDIDATES)

    def body(self, by_owner: bool) -> Json:
        modality, pool = self.search.modality, queries.to_pool(self.search.pool)
        rest = queries.nearest_first(self.wanted, by_owner)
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

    def take(self, answer: Json, by_owner: bool) -> bool:
        """Returns whether to search again: kNN picks photos, and a few owners may have taken all places."""
        hits = [(hit["sort"][0], hit["sort"][1], hit["sort"][-1]) for hit in hits_of(answer)]
        if not self.concepts:  # The score is the dot product plus one, or below one for a negative product.
            hits = [((score - 1) / DENSE_STEPS**2, *who) for score, *who in hits]
        elif self.search.way == "mlt":
            hits = [(score / hits[0][0], *who) for score, *who in hits]
        self.hits += [hit for hit in hits if hit[0] > 0]
        if self.vector is None:
            return False
        self.hits.sort(key=lambda hit: (-hit[0], hit[1]))
        crowded = by_owner and answer["hits"]["total"]["value"] >= self.candidates and hits[-1][0] > 0
        return crowded and len(self.hits) < self.wanted


@dataclass(frozen=True)
class NeighbourSearch:
    cluster: Cluster
    index: str
    statistics: Statistics
    projected: bool  # Whether the index holds projections of its concepts.

    def find(self, batch: Batch, searches: Sequence[Search]) -> list[Voters]:
        by_owner = self.statistics.by_owner
        asked = [self._questions(batch, search) for search in searches]
        open_questions = [question for questions in asked for question in questions.values()]
        while open_questions:
            bodies = [msgspec.json.encode(question.body(by_owner)) for question in open_questions]
            answers = self.cluster.search_many(self.index, bodies, ["hits.hits.sort", "hits.total.value"])
            open_questions = [
                q for q, answer in zip(open_questions, answers, strict=True) if q.take(answer, by_owner)
            ]
        return [
            self._voters(batch, search.k, questions)
            for search, questions in zip(searches, asked, strict=True)
        ]

    def _questions(self, batch: Batch, search: Search) -> dict[int, NeighbourQuery]:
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

    def _voters(self, batch: Batch, k: int, questions: dict[int, NeighbourQuery]) -> Voters:
        voters = Voters.nobody(len(batch), k)
        hashes, owners = batch.hashes.tolist(), self.statistics.owners_of(batch).tolist()
        for row, question in questions.items():
            if hits := [hit for hit in question.hits if hit[1] != hashes[row] and hit[2] != owners[row]][:k]:
                places = row, slice(len(hits))
                voters.similarities[places], voters.handles[places], voters.owners[places] = zip(
                    *hits, strict=True
                )
        return voters

"""Labelled tags with their evidence: what a model is fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.protocol import Corpus
from tagrank_es.evaluation.measures import LabelledRanking
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.learned.features.table import Columns
from tagrank_es.methods.learned.method import Learned
from tagrank_es.readers.labels import Labels


class Examples(NamedTuple):
    """One value an example in each array."""

    photos: Ints  # Hashes.
    tags: list[str]
    views: Ints
    grades: Floats
    weights: Floats
    graded: Flags  # False for a yes or no that stands in for a grade.
    columns: Columns

    @classmethod
    def of(cls, corpus: Corpus, batch: Batch, labels: Labels, method: Learned) -> "Examples":
        """The labelled tags of the batch's photos."""
        batch = batch.take(batch.rows_of(filter(labels.__contains__, batch.ids)))
        parts = [
            cls._of_piece(QueryContext(corpus, piece, method.settings), labels, method)
            for piece in batch.pieces(2_048)
        ]
        return cls.join(parts)

    @classmethod
    def _of_piece(cls, context: QueryContext, labels: Labels, method: Learned) -> "Examples":
        tags = context.batch.tags
        entries = zip(tags.rows.tolist(), tags.entry_names(), strict=True)
        grades = np.array(
            [labels[context.batch.ids[row]].get(tag, np.nan) for row, tag in entries], np.float64
        )
        labelled = ~np.isnan(grades)
        evidence, ones = method.evidence(context, tags, wanted=labelled), np.ones(len(grades))
        every = cls(
            context.batch.hashes[tags.rows],
            tags.entry_names(),
            evidence.views,
            grades,
            ones,
            ones > 0,
            evidence.columns,
        )
        return every.where(labelled)

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        names = dict.fromkeys(name for part in parts for name in part.columns)
        return cls(
            np.concatenate([part.photos for part in parts]),
            [tag for part in parts for tag in part.tags],
            np.concatenate([part.views for part in parts]),
            np.concatenate([part.grades for part in parts]),
            np.concatenate([part.weights for part in parts]),
            np.concatenate([part.graded for part in parts]),
            {name: np.concatenate([p.columns.get(name, 0 * p.weights) for p in parts]) for name in names},
        )

    def where(self, keep: Flags) -> "Examples":
        return Examples(
            self.photos[keep],
            [self.tags[entry] for entry in np.flatnonzero(keep)],
            self.views[keep],
            self.grades[keep],
            self.weights[keep],
            self.graded[keep],
            {name: column[keep] for name, column in self.columns.items()},
        )

    def as_judgements(self, weight: float) -> "Examples":
        """Read labels of 0 and 1 as the grades that they usually go with."""
        return self._replace(
            grades=np.where(self.grades > 0, 4.8, 2.3), weights=weight * self.weights, graded=~self.graded
        )

    def marked(self, scores: Floats) -> LabelledRanking:
        """The examples as a ranking by these scores, for the measures."""
        photos, rows = np.unique(self.photos, return_inverse=True)
        order, tags = np.lexsort((-scores, rows)), SparseRows.of([self.tags])
        grades = np.where(self.graded, self.grades, self.grades > 3)
        ranked = SparseRows.from_entries(len(photos), rows[order], tags.ids[order], grades[order], tags.names)
        return LabelledRanking(list(map(str, photos)), ranked, scores[order])

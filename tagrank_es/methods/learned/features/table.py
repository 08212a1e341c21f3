"""All the features, as one table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.learned.features import (
    caption,
    centroids,
    concepts,
    cooccurrence,
    habits,
    image_text,
    locations,
    votes,
    words,
)
from tagrank_es.methods.learned.features.declaration import FeatureGroup
from tagrank_es.methods.learned.features.inputs import Inputs

_MODULES = (words, habits, cooccurrence, votes, concepts, centroids, image_text, caption, locations)
GROUPS: list[FeatureGroup[Any]] = [group for module in _MODULES for group in module.GROUPS]
CONSTRAINTS = {name: constraint for group in GROUPS for name, constraint in group.constraints().items()}
ROWS = {name: row for row, name in enumerate(CONSTRAINTS)}
GROUP_ROWS = {group.name: [ROWS[name] for name in group.constraints()] for group in GROUPS}
PRIOR_ROWS = slice(ROWS["word.letters_prior"], ROWS["word.embedding_prior"] + 1)
_SETTING = [number for number, group in enumerate(GROUPS) if group.is_setting]


class Features(NamedTuple):
    """The last axis of each array goes entry for entry with `tags` and `texts`."""

    tags: SparseRows
    texts: SparseRows  # The tags in English.
    views: Ints
    applies: Flags  # At [group, entry].
    values: Floats  # At [feature, entry].

    @classmethod
    def of(cls, inputs: Inputs) -> "Features":
        rows = inputs.tags.rows
        values, applies = (
            np.zeros((len(ROWS), len(rows)), np.float32),
            np.ones((len(GROUPS), len(rows)), np.bool_),
        )
        for group, flags in zip(GROUPS, applies, strict=True):
            if group.applies:
                flags[:] = group.applies(inputs)[rows]
            if count := np.count_nonzero(flags):
                for row, column in zip(GROUP_ROWS[group.name], group.compute(inputs), strict=True):
                    values[row] = column if count == len(rows) else np.where(flags, column, 0)
        return cls(inputs.tags, inputs.texts, inputs.views[rows], applies, values)

    @classmethod
    def join(cls, parts: Sequence["Features"]) -> "Features":
        tags, texts, *arrays = zip(*parts, strict=True)
        return cls(
            SparseRows.stack(tags), SparseRows.stack(texts), *(np.concatenate(some, -1) for some in arrays)
        )

    def where(self, keep: Flags) -> "Features":
        tags, texts = (rows.where(keep).compact() for rows in (self.tags, self.texts))
        return Features(
            tags, texts, self.views[keep], self.applies[:, keep], self.values.compress(keep, axis=1)
        )

    @property
    def has_setting(self) -> Flags:
        return np.asarray(self.applies[_SETTING].any(axis=0))

    def column(self, name: str) -> Floats:
        return self.values[ROWS[name]]

"""Labelled tags with their features: what a model is fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.errors import SettingsError
from tagrank_es.evaluation.measures import RELEVANT, LabelledRanking
from tagrank_es.methods.learned.features.table import Features
from tagrank_es.methods.learned.method import Learned
from tagrank_es.ranker import Ranker
from tagrank_es.readers.labels import Labels, are_judgements

# The probability that each grade is fitted to. They average to about the share of grades that are relevant,
# and also tell the trees how grades on one side of that line differ.
_TARGETS = {1: 0.0, 2: 0.06, 3: 0.25, 4: 0.75, 5: 1.0}
_PHOTOS_AT_ONCE = 2_048


class Examples(NamedTuple):
    """One value an example in each array. An unlabelled example has NaN for its label and target."""

    photos: Ints  # Hashes.
    labels: Floats  # As given: grades, or 0 and 1.
    relevant: Flags
    targets: Floats
    weights: Floats
    features: Features

    @classmethod
    def of(cls, ranker: Ranker, batch: Batch, labels: Labels, *, unlabelled: bool = False) -> "Examples":
        """The labelled tags of the batch's photos, and if asked for, those photos' `unlabelled` tags too."""
        if ranker.settings.method != "learned":
            raise SettingsError(f"only the learned method can be trained, not {ranker.settings.method}")
        batch = batch.take(batch.rows_of(filter(labels.__contains__, batch.ids)))
        if not len(batch):
            raise SettingsError("none of the labelled photos is in the input")
        parts = [_labelled(ranker, piece, labels, unlabelled) for piece in batch.pieces(_PHOTOS_AT_ONCE)]
        photos, given = (np.concatenate([part[column] for part in parts]) for column in (0, 1))
        is_binary = are_judgements(labels)
        targets = given if is_binary else np.interp(given, list(_TARGETS), list(_TARGETS.values()))
        relevant, features = (
            given >= (1 if is_binary else RELEVANT),
            Features.join([part[2] for part in parts]),
        )
        return cls(photos, given, relevant, targets, np.ones(len(given)), features)

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        photos, labels, relevant, targets, weights, features = zip(*parts, strict=True)
        arrays = map(np.concatenate, (photos, labels, relevant, targets, weights))
        return cls._make([*arrays, Features.join(features)])

    def where(self, keep: Flags) -> "Examples":
        return Examples(
            self.photos[keep],
            self.labels[keep],
            self.relevant[keep],
            self.targets[keep],
            self.weights[keep],
            self.features.where(keep),
        )

    def ranked(self, scores: Floats) -> LabelledRanking:
        """The examples as a ranking by these scores, for the measures."""
        photos, rows = np.unique(self.photos, return_inverse=True)
        tags = self.features.tags
        order = np.lexsort((tags.alphabetical_ranks()[tags.ids], -scores, rows))
        ranked = SparseRows.from_entries(
            len(photos), rows[order], tags.ids[order], self.labels[order], tags.names
        )
        return LabelledRanking(list(map(str, photos)), ranked, scores[order])


def _labelled(
    ranker: Ranker, batch: Batch, labels: Labels, unlabelled: bool
) -> tuple[Ints, Floats, Features]:
    context, method = ranker.context(batch)
    assert isinstance(method, Learned)
    tags = context.batch.tags
    entries = zip(tags.rows.tolist(), tags.entry_names(), strict=True)
    given = np.array([labels[batch.ids[row]].get(tag, np.nan) for row, tag in entries], np.float64)
    wanted = ~np.isnan(given) | unlabelled
    return (
        batch.hashes[tags.rows][wanted],
        given[wanted],
        method.features(context, tags, wanted).where(wanted),
    )

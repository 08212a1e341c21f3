"""The weights with which late fusion adds up the modalities. Arrays are [modality, photo]."""

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats


def equal_weights(has_voters: Flags) -> Floats:
    """LFE: the same for each modality that has voters."""
    return has_voters / np.maximum(has_voters.sum(axis=0), 1)


def recall_weights(tags_voted_for: Floats, has_voters: Flags) -> Floats:
    """LFR: in proportion to how many of the photo's tags get a vote there; equal where none does."""
    total = tags_voted_for.sum(axis=0)
    return np.where(total > 0, tags_voted_for / np.maximum(total, 1), equal_weights(has_voters))

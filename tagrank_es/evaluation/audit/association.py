"""How well a tag goes with a context, such as a region or another tag, by what other owners do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.columns.sparse import SparseRows

_CONTEXTS = 8  # Of a photo's contexts, so many are compared with each of its tags.
_SMOOTHING = 0.1  # Owners. A pair that is expected less often than this tells little.
_FULL_WEIGHT = 75  # The percentile of activity up to which an owner counts in full.


def association(tags: SparseRows, contexts: SparseRows, owners: Ints) -> Floats:
    """For each entry of `tags`, its mean pointwise mutual information with its photo's contexts.

    That is ln(observed / expected), both counted among the other owners. It is below zero where they
    seldom put the tag in such a context, and zero where the photo has no context or the tag is unknown.

    Args:
        tags: A row for each photo.
        contexts: A row for each photo. It may be `tags` itself, and then no tag is its own context.
        owners: The owner of each photo, numbered from zero.
    """
    if not contexts.sizes[tags.rows].any():
        return np.zeros(len(tags.ids))
    width = np.int64(len(contexts.names))
    # An owner's contexts are numbered apart from all others', so that their part can be subtracted.
    pairs, own_ids = np.unique(owners[contexts.rows] * width + contexts.ids, return_inverse=True)
    owner, context = np.divmod(pairs, width)
    own = _owner_counts(tags, replace(contexts, ids=own_ids), owner)
    together, by_owner = _summed(own, context, int(width)), _summed(own, owner, owners.max() + 1)

    of_context = together.sum(axis=1)[context] - own.sum(axis=1)
    of_context /= np.maximum(own.sum() - by_owner.sum(axis=1)[owner], _SMOOTHING)
    of_tag = together.sum(axis=0)[tags.ids] - by_owner[owners[tags.rows], tags.ids]
    sums, counts = np.zeros((2, len(tags.ids)))
    for entries, others in _joined(tags, contexts):
        tag, row = tags.ids[entries], own_ids[others]
        observed, expected = together[context[row], tag] - own[row, tag], of_context[row] * of_tag[entries]
        sums[entries] += np.log((observed + _SMOOTHING) / (expected + _SMOOTHING))
        counts[entries] += 1
    return sums / counts.clip(1)


def _owner_counts(tags: SparseRows, contexts: SparseRows, owner: Ints) -> Any:
    """By an owner's context and by tag, up to 1. Very active owners count less, so spam sets no norm."""
    photos = csr_array((np.ones(len(contexts.ids)), contexts.ids, contexts.starts), (len(tags), len(owner)))
    counts = (
        diags_array(1 / photos.sum(axis=0))
        @ photos.T.tocsr()
        @ replace(tags, weights=np.ones(len(tags.ids))).matrix()
    ).sqrt()
    activity = np.bincount(owner, counts.sum(axis=1))[owner]
    usual = np.percentile(activity[(np.diff(owner, prepend=-1) != 0) & (activity > 0)], _FULL_WEIGHT)
    return (diags_array(np.sqrt(usual / np.maximum(activity, usual))) @ counts).sorted_indices()


def _summed(counts: Any, groups: Ints, size: int) -> Any:
    """The rows added up by group."""
    membership = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))), (size, len(groups)))
    return (membership @ counts).sorted_indices()


def _joined(tags: SparseRows, contexts: SparseRows) -> Iterator[tuple[Ints, Ints]]:
    """Entries of `tags`, each with an entry of its row of `contexts`: up to `_CONTEXTS`, evenly spaced."""
    itself, sizes, positions = int(contexts is tags), contexts.sizes[tags.rows], tags.positions
    wanted = np.minimum(sizes - itself, _CONTEXTS)
    for step in range(wanted.max(initial=0)):
        entries = np.flatnonzero(wanted > step)
        offsets = positions[entries] + itself + step * (sizes[entries] - itself) // wanted[entries]
        yield entries, contexts.starts[tags.rows[entries]] + offsets % sizes[entries]

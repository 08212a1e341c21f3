"""How often owners type a tag given another tag, a word of the caption, or a map cell."""

from typing import Any

import numpy as np

from tagrank_es.columns.arrays import Flags
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.methods.inference.vocabulary import FEWEST_VOICES, Vocabulary, commonest_names, unweighted

_MOST_CUES = 48  # Pairs grow with the square of a list's length, so a long list's first names stand for it.
_LEAST_SHARE = 0.03
POWER = 3  # Cues repeat each other, so they add up to little more than the strongest.


class Associations:
    """For each cue, the share of the voices using it who typed each sense, beyond what chance gives.

    Args:
        vocabulary: The senses.
        cues: For each photo of the sample, its tags' senses, its caption's words or its cells.
        targets: The senses that such cues may speak for.
        are_senses: Whether the cues are tags, which must not speak for themselves.
    """

    def __init__(self, vocabulary: Vocabulary, cues: SparseRows, targets: Flags, are_senses: bool) -> None:
        self._cues = commonest_names(cues, FEWEST_VOICES)
        standing = vocabulary.once_a_voice(self._matrix(cues))
        uses = SparseRows.from_matrix(vocabulary.typed, vocabulary.names)
        shares = (standing.T.tocsr() @ uses.where(uses.positions < _MOST_CUES).matrix()).tocoo()
        everyone = vocabulary.once_a_voice(_ones(len(cues))).T
        chance = (everyone @ vocabulary.typed).toarray()[0] / max(everyone.sum(), 1)
        # One voice is taken off: it may be the asking photo's own, and alone it proves nothing.
        beyond = (shares.data - 1) / (standing.sum(axis=0)[shares.row] + 1) - chance[shares.col]
        kept = (beyond >= _LEAST_SHARE) & targets[shares.col]
        if are_senses:
            itself = np.array([vocabulary.numbering.get(cue, -1) for cue in self._cues], np.int64)
            kept &= itself[shares.row] != shares.col
        shares.data = (kept * (beyond / (1 - chance[shares.col]).clip(0.01)) ** POWER).astype(np.float32)
        shares.eliminate_zeros()
        self._shares = shares.tocsr()

    def shares(self, cues: SparseRows) -> Any:
        """A sparse matrix of photos by senses: how likely the owner of such cues is to type the sense."""
        shares = self._matrix(cues) @ self._shares
        shares.data = np.minimum(shares.data ** (1 / POWER), 0.95)
        return shares

    def _matrix(self, cues: SparseRows) -> Any:
        matrix = unweighted(cues).matrix(self._cues)
        matrix.sum_duplicates()  # It sorts too, so that both engines keep the same cues and add alike.
        rows = unweighted(SparseRows.from_matrix(matrix, []))
        rows = rows.where(rows.sizes[rows.rows] - rows.positions <= _MOST_CUES)  # The rarest say the most.
        return type(matrix)((rows.weights, rows.ids, rows.starts), shape=matrix.shape)


def _ones(rows: int) -> Any:
    return SparseRows.of([[""]] * rows).matrix({"": 0})

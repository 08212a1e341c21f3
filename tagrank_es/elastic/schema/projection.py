"""Concepts as short dense vectors, for kNN. Each concept points in a fixed random direction."""

from hashlib import blake2b

import numpy as np

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.photo import Modality

# `place` and `event` search one neighbourhood, which is quick as it is.
PROJECTED: tuple[Modality, ...] = ("geo", "visual", "text", "caption")
DIMENSIONS = 256


def project(concepts: SparseRows) -> list[str | None]:
    """Each row as signed bytes in hexadecimal, or None if it is empty. Cosines are kept to about 0.06."""
    digests = b"".join(
        [blake2b(name.encode(), digest_size=DIMENSIONS // 8).digest() for name in concepts.names]
    )
    signs = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, DIMENSIONS) * 2.0 - 1
    vectors = concepts.matrix() @ signs
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    steps = np.rint(vectors * 127 / np.where(largest, largest, 1)).astype(np.int8)
    return [row.tobytes().hex() if row.any() else None for row in steps]

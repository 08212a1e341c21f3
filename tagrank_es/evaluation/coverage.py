"""Table 2 of the multimodal paper: how many of a photo's dictionary tags each modality's voters know."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from tagrank_es.columns.arrays import Flags
from tagrank_es.engines.counting import count_votes
from tagrank_es.lexicon.wordnet import in_dictionary
from tagrank_es.methods.context import QueryContext
from tagrank_es.photo import Modality


class Coverage(Struct):
    """Shares of a photo's tags that get a vote in one modality, averaged over photos."""

    covered: float
    but_not: dict[Modality, float]  # And none in that other modality.
    alone: float  # And none in any other.


def coverage(context: QueryContext, modalities: Sequence[Modality]) -> dict[Modality, Coverage]:
    words, k = context.batch.tags.where(context.batch.tags.each(in_dictionary, bool)), context.settings.k
    neighbours = context.voters(dict.fromkeys(modalities, k))
    if not (neighbours and len(words.ids)):
        return {}
    votes = np.array([count_votes(words, voters, [k])[0] for voters in neighbours.values()])
    voted = dict(zip(neighbours, votes > 0, strict=True))
    once = np.count_nonzero(votes, axis=0) == 1

    def share(flags: Flags) -> float:
        return float((flags / words.sizes[words.rows]).sum() / np.count_nonzero(words.sizes))

    return {
        modality: Coverage(
            share(flags),
            {other: share(flags & ~theirs) for other, theirs in voted.items() if other != modality},
            share(flags & once),
        )
        for modality, flags in voted.items()
    }

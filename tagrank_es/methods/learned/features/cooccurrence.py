"""How well a tag goes with the photo's other tags: by what other people put together, and by meaning."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled
from tagrank_es.columns.dots import dot
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.cooccurrence import Cooccurrence, PairCounts, count_pair
from tagrank_es.methods.learned.features.declaration import FeatureGroup, Free, Rising, either
from tagrank_es.methods.learned.features.inputs import Inputs
from tagrank_es.methods.learned.sample_senses import SampleSenses
from tagrank_es.methods.usage import Usage, distinct


class CooccurrenceFeatures(NamedTuple):
    """Each pair is the mean and the most, over the photo's other senses."""

    implied: Rising  # P(this tag | the other)
    most_implied: Rising
    implies: Free  # P(the other | this tag)
    most_implies: Free
    lift: Rising  # Pointwise mutual information.
    most_lift: Rising
    similarity: Rising  # The cosine of their embeddings.
    most_similarity: Rising


def _cooccurrence(inputs: Inputs) -> CooccurrenceFeatures:
    senses, counts = inputs.senses, inputs.context.statistics.derive(_counts, inputs.sample)
    numbered = replace(
        senses, weights=np.arange(len(senses.ids), dtype=np.float64)
    )  # So that entries can be traced.
    others = counts.paired(distinct(numbered.where(inputs.is_own)))
    found = np.zeros((len(CooccurrenceFeatures._fields), len(senses.ids)))
    lists = (senses.starts, senses.ids), (others.starts, others.weights.astype(np.int64))
    _compare(*lists, inputs.usage, counts.pairs, (inputs.texts.ids, inputs.words.embeddings), found)
    return CooccurrenceFeatures(*found)


def _counts(_: Statistics, sample: SampleSenses) -> Cooccurrence:
    return Cooccurrence(sample.by_voice)


def _has_others(inputs: Inputs) -> Flags:
    return inputs.own_senses.sizes > 1


@compiled
def _compare(
    senses: tuple[Ints, Ints],
    others: tuple[Ints, Ints],
    usage: Usage,
    pairs: PairCounts,
    texts: tuple[Ints, Floats],
    found: Floats,
) -> None:
    """`others` lists the entries that each photo's tags are compared with."""
    (starts, ids), (other_starts, other_entries), (text_ids, embeddings) = senses, others, texts
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            compared = counted = 0
            implied = implies = similarity = most_implied = most_implies = most_similarity = 0.0
            odds = most_odds = 1.0  # A product spares a logarithm for each pair.
            for other in other_entries[other_starts[row] : other_starts[row + 1]]:
                if ids[other] == ids[entry]:
                    continue
                compared += 1
                cosine = dot(embeddings[text_ids[entry]], embeddings[text_ids[other]])
                similarity, most_similarity = similarity + cosine, max(most_similarity, cosine)
                if usage.users[entry] and usage.users[other]:
                    counted += 1
                    own_uses = usage.own_uses[entry], usage.own_uses[other]
                    both = count_pair(pairs, usage.ids[entry], usage.ids[other], *own_uses)
                    given_other, given_this = (
                        both / (usage.weight[other] + 2),
                        both / (usage.weight[entry] + 2),
                    )
                    implied, most_implied = implied + given_other, max(most_implied, given_other)
                    implies, most_implies = implies + given_this, max(most_implies, given_this)
                    ratio = (both + 0.5) / (usage.weight[other] * usage.chance[entry] + 0.5)
                    odds, most_odds = odds * ratio, max(most_odds, ratio)
            compared, counted = max(compared, 1), max(counted, 1)
            found[0, entry], found[1, entry] = implied / counted, most_implied
            found[2, entry], found[3, entry] = implies / counted, most_implies
            found[4, entry], found[5, entry] = np.log(odds) / counted, np.log(most_odds)
            found[6, entry], found[7, entry] = similarity / compared, most_similarity


_REASON = either(
    "It goes well with the photo's other tags.", "The photo's other tags give it little support."
)
GROUPS = (FeatureGroup("cooccurrence", CooccurrenceFeatures, _cooccurrence, _REASON, _has_others),)

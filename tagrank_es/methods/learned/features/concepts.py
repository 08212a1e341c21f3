"""How near a tag's meaning is to the photo's visual concepts."""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, compiled
from tagrank_es.columns.dots import dot
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.learned.features.declaration import (
    Falling,
    FeatureGroup,
    Linear,
    Rising,
    View,
    either,
)
from tagrank_es.methods.learned.features.inputs import Inputs
from tagrank_es.methods.learned.words import describe
from tagrank_es.photo import tag_key

_MOST_COMPARED = 24
_SAME_WORD = 0.9  # A cosine.


class ConceptFeatures(NamedTuple):
    """Cosines of embeddings. A weight is a confidence over the surest one, so any scale will do."""

    centre: Linear  # The mean over the concepts, by their squared weights.
    direction: Rising  # With the sum of the concepts, by the same weights.
    nearest: Rising
    surest: Linear  # The most that a cosine times a weight comes to.
    first: Rising  # With the surest concept.
    missed: Falling  # If the photo lacks the tag's own concept, the logarithm of how many photos have it.


def _concepts(inputs: Inputs) -> ConceptFeatures:
    concepts, texts = inputs.batch.autotags.heaviest(_MOST_COMPARED), inputs.texts
    embeddings = describe(list(map(tag_key, concepts.names))).embeddings
    found = np.zeros((len(ConceptFeatures._fields), len(texts.ids)))
    theirs = concepts.starts, concepts.ids, embeddings
    _compare(
        (texts.starts, texts.ids, inputs.words.embeddings), theirs, concepts.weights.astype(np.float64), found
    )
    counts = inputs.context.statistics.derive(_concept_counts, inputs.context.lexicon)
    lacks = ConceptFeatures(*found).nearest < _SAME_WORD
    found[-1] = np.log1p(inputs.senses.ids_in(counts, missing=0)) * lacks
    return ConceptFeatures(*found)


def _concept_counts(statistics: Statistics, lexicon: Lexicon) -> dict[str, int]:
    """By sense. They show which things the collection's tagger can name."""
    concepts = statistics.sample.concepts.get("visual", SparseRows.empty(0))
    senses = lexicon.senses(SparseRows.of([[tag_key(name)] for name in concepts.names]))
    counts = np.bincount(senses.ids[concepts.ids], minlength=len(senses.names))
    return dict(zip(senses.names, counts.tolist(), strict=True))


@compiled
def _compare(
    tags: tuple[Ints, Ints, Floats], concepts: tuple[Ints, Ints, Floats], confidences: Floats, found: Floats
) -> None:
    (starts, ids, embeddings), (concept_starts, concept_ids, concept_embeddings) = tags, concepts
    summed = np.empty(embeddings.shape[1], np.float32)
    for row in range(len(starts) - 1):
        first, total = concept_starts[row], 1e-9
        summed[:] = 0
        for concept in range(first, concept_starts[row + 1]):
            weight = confidences[concept] / max(confidences[first], 1e-30)
            embedding, total = concept_embeddings[concept_ids[concept]], total + weight**2
            for axis in range(len(summed)):
                summed[axis] += weight**2 * embedding[axis]
            for entry in range(starts[row], starts[row + 1]):
                cosine = dot(embeddings[ids[entry]], embedding)
                found[0, entry] += cosine * weight**2
                found[2, entry] = max(found[2, entry], cosine)
                found[3, entry] = max(found[3, entry], cosine * weight)
                found[4, entry] += cosine * (concept == first)
        length = np.sqrt(dot(summed, summed)) + 1e-9
        for entry in range(starts[row], starts[row + 1]):
            found[0, entry], found[1, entry] = found[0, entry] / total, found[0, entry] / length


_REASON = either(
    "Its meaning is close to the photo's visual concepts.",
    "None of the photo's visual concepts means quite the same.",
)


def _reason(values: ConceptFeatures, raises: bool) -> str | None:
    return (
        _REASON(values, raises) if (values.nearest > 0.3 if raises else values.nearest < _SAME_WORD) else None
    )


GROUPS = (
    FeatureGroup(
        "concepts", ConceptFeatures, _concepts, _reason, lambda inputs: inputs.has_concepts, View.CONCEPTS
    ),
)

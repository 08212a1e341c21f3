"""A data set is the examples of one kind of label, in one version of a collection."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

import numpy as np

from tagrank_es import Ranker, Settings
from tagrank_es.columns.arrays import Ints
from tagrank_es.columns.batch import Batch, stable_hashes
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.methods.learned.method import Learned
from tagrank_es.methods.learned.model import Model
from tagrank_es.readers.labels import Labels
from tagrank_es.training.examples import Examples

# Graded tags, people's judgements, tags for the image-text model to judge, and two kinds of wrong tag.
Source = Literal["grades", "judged", "teacher", "planted", "pasted"]


class Dataset(NamedTuple):
    collection: str
    version: str
    source: Source
    view: View
    examples: Examples

    @property
    def is_fitted(self) -> bool:
        """The others are only measured."""
        return self.version != "nouns" and (self.collection, self.source) != ("mirflickr", "judged")

    def groups(self) -> Ints:
        """Hashes that folds go by: a landmark's tag, or else the photo."""
        tags = self.examples.features.tags
        is_by_tag = (self.collection, self.source) == ("landmarks", "judged")
        return stable_hashes(tags.names)[tags.ids] if is_by_tag else self.examples.photos


def datasets_of(
    collection: str,
    version: str,
    batches: Iterable[Batch],
    labels: Mapping[Source, Labels],
    views: tuple[View, ...],
) -> Iterator[Dataset]:
    """Each batch is a collection of its own. The views must be those that find the same voters."""
    method = Learned(Settings(vision=View.VISION in views), Model([]))
    parts: dict[Source, list[Examples]] = {}
    for batch in batches:
        ranker = Ranker(MemoryCorpus(batch), method)
        for source, some in labels.items():
            if any(map(some.__contains__, batch.ids)):
                parts.setdefault(source, []).append(Examples.of(ranker, batch, some))
    for source, found in parts.items():
        examples = Examples.join(found)
        for view in views:
            features = examples.features._replace(views=np.minimum(examples.features.views, view.value))
            yield Dataset(collection, version, source, view, examples._replace(features=features))

"""A collection with some tags changed on purpose, so that the right answer is known without labels."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice
from operator import attrgetter
from random import Random
from typing import NamedTuple

from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.photo import MODALITIES, Modality, Photo


class Trial(NamedTuple):
    changed: list[Photo]  # They take the place of the photos with their ids.
    targets: dict[str, set[str]]  # The photos to rank, each with the tags planted on it or hidden from it.

    def apply(self, batch: Batch, recipe: Recipe, modalities: Collection[Modality] = MODALITIES) -> Batch:
        """The collection with the changed photos encoded afresh, so that their text concepts change too."""
        replaced = {photo.id for photo in self.changed}
        others = batch.take(batch.rows_of(photo_id for photo_id in batch.ids if photo_id not in replaced))
        return Batch.stack([others, recipe.encode(self.changed, modalities)])


def draw(photos: Sequence[Photo], count: int, random: Random, suits: Callable[[Photo], bool]) -> list[Photo]:
    """Up to `count` random photos that suit. A fifth of all at most, so that most voters stay unchanged."""
    shuffled = sorted(photos, key=attrgetter("id"))  # So that the order of the input decides nothing.
    random.shuffle(shuffled)
    return list(islice(filter(suits, shuffled), min(count, len(photos) // 5)))

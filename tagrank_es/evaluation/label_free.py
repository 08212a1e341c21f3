"""Label-free tests. Tags are planted on photos or hidden from them, so the right answer is known."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from operator import attrgetter
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.batch import Batch
from tagrank_es.concepts.recipe import Recipe
from tagrank_es.lexicon.wordnet import in_dictionary
from tagrank_es.photo import MODALITIES, Modality, Photo, tag_key
from tagrank_es.results import RankedPhoto

SUGGESTIONS = 5
_FEWEST_TAGS = 4  # That a photo needs, for some to be hidden.
_FEWEST_WORDS = 2  # Dictionary words that a photo needs, for the planted one to be compared with.
_FEWEST_PHOTOS = 5  # That an owner needs.
_RANKED_AN_OWNER = 20
_DRAWS = 100


class Perturbation(NamedTuple):
    changed: list[Photo]  # They take the place of the photos with their ids.
    targets: dict[str, set[str]]  # The photos to rank, each with the tags planted on it or hidden from it.

    def apply(self, batch: Batch, recipe: Recipe, modalities: Collection[Modality] = MODALITIES) -> Batch:
        """The collection with the changed photos encoded afresh, so that their text concepts change too."""
        replaced = {photo.id for photo in self.changed}
        others = batch.take(batch.rows_of(photo_id for photo_id in batch.ids if photo_id not in replaced))
        return Batch.stack([others, recipe.encode(self.changed, modalities)])


def plant(photos: Sequence[Photo], count: int = 1_000, seed: int = 0) -> Perturbation:
    """Give each of `count` photos a foreign tag of its own."""
    random, words, perturbation = Random(seed), _words(photos), Perturbation([], {})
    for photo in _draw(photos, count, random, _has_words):
        if word := _foreign(words, _keys([photo]), random):
            perturbation.changed.append(_planted(photo, word, random))
            perturbation.targets[photo.id] = {word}
    return perturbation


def plant_on_owners(photos: Sequence[Photo], count: int = 50, seed: int = 0) -> Perturbation:
    """Put one foreign tag on all the photos of an owner, for `count` owners and a fifth of all at most."""
    random, words, perturbation = Random(seed), _words(photos), Perturbation([], {})
    by_owner = defaultdict(list)
    for photo in sorted(photos, key=lambda photo: photo.id):
        if photo.owner is not None:
            by_owner[photo.owner].append(photo)
    large = [
        own_photos
        for own_photos in by_owner.values()
        if len(own_photos) >= _FEWEST_PHOTOS and any(map(_has_words, own_photos))
    ]
    planted: set[str] = set()  # No two owners get the same tag, or they would vote for each other.
    for own_photos in random.sample(large, min(count, len(large), len(by_owner) // 5)):
        if word := _foreign(words, _keys(own_photos) | planted, random):
            planted.add(word)
            perturbation.changed.extend(_planted(photo, word, random) for photo in own_photos)
            suited = list(filter(_has_words, own_photos))
            for photo in random.sample(suited, min(_RANKED_AN_OWNER, len(suited))):
                perturbation.targets[photo.id] = {word}
    return perturbation


def depths(ranked: Iterable[RankedPhoto], perturbation: Perturbation) -> Floats:
    """For each planted tag, the share of its photos' own words that rank above it: 1 is last, and 0.5 chance.

    `vote` lists all that is not a dictionary word last, so only the words make a fair comparison.
    """
    shares = defaultdict(list)
    for photo in ranked:
        (word,) = perturbation.targets[photo.id]
        own = [tag_key(tag.tag) for tag in photo.tags if tag.source == "user"]
        order = list(filter(in_dictionary, own))
        shares[word].append(order.index(word) / (len(order) - 1))
    return np.array([fmean(shares[word]) for word in sorted(shares)])


def hide(photos: Sequence[Photo], count: int = 1_000, seed: int = 0) -> Perturbation:
    """Take half of the tags, rounded down, from `count` photos."""
    random, perturbation = Random(seed), Perturbation([], {})
    for photo in _draw(photos, count, random, lambda photo: len(photo.tags) >= _FEWEST_TAGS):
        hidden = set(map(tag_key, random.sample(photo.tags, len(photo.tags) // 2)))
        kept = [tag for tag in photo.tags if tag_key(tag) not in hidden]
        concepts = dict(photo.concepts)
        if brought := concepts.get("text"):  # They were made with the hidden tags in sight.
            concepts["text"] = {name: brought[name] for name in brought if tag_key(name) not in hidden}
        perturbation.changed.append(replace(photo, tags=kept, concepts=concepts))
        perturbation.targets[photo.id] = hidden
    return perturbation


def recovered(ranked: Iterable[RankedPhoto], perturbation: Perturbation, depth: int = SUGGESTIONS) -> Floats:
    """For each photo, the share of `depth` places that its best suggestions fill with hidden tags."""
    hits = {}
    for photo in ranked:
        # A visual concept that `vote` adds is a tag that the photo lacked, so it competes for a place.
        offered = [tag_key(tag.tag) for tag in photo.tags if tag.source != "user"]
        hits[photo.id] = len(perturbation.targets[photo.id].intersection(offered[:depth]))
    return np.array([hits[photo_id] for photo_id in perturbation.targets]) / depth


def _draw(photos: Sequence[Photo], count: int, random: Random, suits: Callable[[Photo], bool]) -> list[Photo]:
    """Up to `count` random photos that suit. A fifth of all at most, so that most voters stay unchanged."""
    shuffled = sorted(photos, key=attrgetter("id"))  # So that the order of the input decides nothing.
    random.shuffle(shuffled)
    return list(islice(filter(suits, shuffled), min(count, len(photos) // 5)))


def _words(photos: Sequence[Photo]) -> list[str]:
    """The dictionary words, once for each owner who uses them, so that rarity never gives one away."""
    uses = {(tag, photo.owner or photo.id) for photo in photos for tag in photo.tags}
    words = {tag: tag_key(tag) for tag in {tag for tag, _ in uses} if in_dictionary(tag_key(tag))}
    return sorted(words[tag] for tag, _ in uses if tag in words)


def _keys(photos: Iterable[Photo]) -> set[str]:
    return {tag_key(tag) for photo in photos for tag in photo.tags}


def _has_words(photo: Photo) -> bool:
    return sum(map(in_dictionary, _keys([photo]))) >= _FEWEST_WORDS


def _foreign(words: list[str], native: set[str], random: Random) -> str | None:
    return next((word for word in random.choices(words, k=_DRAWS) if word not in native), None)


def _planted(photo: Photo, word: str, random: Random) -> Photo:
    """The tag goes in at random, but a sorted list stays sorted."""
    keys = list(map(tag_key, photo.tags))
    is_sorted = len(keys) > 3 and keys == sorted(keys)
    place = sum(key < word for key in keys) if is_sorted else random.randint(0, len(keys))
    return replace(photo, tags=[*photo.tags[:place], word, *photo.tags[place:]])

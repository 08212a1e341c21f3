"""Plant a foreign tag on a photo, and see how far it sinks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from tagrank_es.columns.arrays import Floats
from tagrank_es.evaluation.trial import Trial, draw
from tagrank_es.lexicon.wordnet import in_dictionary
from tagrank_es.photo import Photo, tag_key
from tagrank_es.results import RankedPhoto

FEWEST_WORDS = 2  # Dictionary words that a photo needs, for the planted one to be compared with.
FEWEST_PHOTOS = 5  # That an owner needs.
_RANKED_AN_OWNER = 20
_DRAWS = 100


def plant(photos: Sequence[Photo], count: int = 1_000, seed: int = 0) -> Trial:
    """Give each of `count` photos a foreign tag of its own."""
    random, words, trial = Random(seed), _words(photos), Trial([], {})
    for photo in draw(photos, count, random, _has_words):
        if word := _foreign(words, _keys([photo]), random):
            trial.changed.append(_planted(photo, word, random))
            trial.targets[photo.id] = {word}
    return trial


def plant_on_owners(photos: Sequence[Photo], count: int = 50, seed: int = 0) -> Trial:
    """Put one foreign tag on all the photos of an owner, for `count` owners and a fifth of all at most."""
    random, words, trial = Random(seed), _words(photos), Trial([], {})
    albums = defaultdict(list)
    for photo in sorted(photos, key=lambda photo: photo.id):
        if photo.owner is not None:
            albums[photo.owner].append(photo)
    large = [
        album for album in albums.values() if len(album) >= FEWEST_PHOTOS and any(map(_has_words, album))
    ]
    planted: set[str] = set()  # No two owners get the same tag, or they would vote for each other.
    for album in random.sample(large, min(count, len(large), len(albums) // 5)):
        if word := _foreign(words, _keys(album) | planted, random):
            planted.add(word)
            trial.changed.extend(_planted(photo, word, random) for photo in album)
            suited = list(filter(_has_words, album))
            for photo in random.sample(suited, min(_RANKED_AN_OWNER, len(suited))):
                trial.targets[photo.id] = {word}
    return trial


def depths(ranked: Iterable[RankedPhoto], trial: Trial) -> Floats:
    """For each planted tag, the share of its photos' own words that rank above it: 1 is last, and 0.5 chance.

    `vote` lists all that is not a dictionary word last, so only the words make a fair comparison.
    """
    shares = defaultdict(list)
    for photo in ranked:
        (word,) = trial.targets[photo.id]
        own = [tag_key(tag.tag) for tag in photo.tags if tag.source == "user"]
        order = list(filter(in_dictionary, own))
        shares[word].append(order.index(word) / (len(order) - 1))
    return np.array([fmean(shares[word]) for word in sorted(shares)])


def _words(photos: Sequence[Photo]) -> list[str]:
    """The dictionary words, once for each owner who uses them, so that rarity never gives one away."""
    uses = {(tag, photo.owner or photo.id) for photo in photos for tag in photo.tags}
    words = {tag: tag_key(tag) for tag in {tag for tag, _ in uses} if in_dictionary(tag_key(tag))}
    return sorted(words[tag] for tag, _ in uses if tag in words)


def _keys(photos: Iterable[Photo]) -> set[str]:
    return {tag_key(tag) for photo in photos for tag in photo.tags}


def _has_words(photo: Photo) -> bool:
    return sum(map(in_dictionary, _keys([photo]))) >= FEWEST_WORDS


def _foreign(words: list[str], native: set[str], random: Random) -> str | None:
    return next((word for word in random.choices(words, k=_DRAWS) if word not in native), None)


def _planted(photo: Photo, word: str, random: Random) -> Photo:
    """The tag goes in at random, but a sorted list stays sorted."""
    keys = list(map(tag_key, photo.tags))
    is_sorted = len(keys) > 3 and keys == sorted(keys)
    place = sum(key < word for key in keys) if is_sorted else random.randint(0, len(keys))
    return replace(photo, tags=[*photo.tags[:place], word, *photo.tags[place:]])

"""How the learned method stands up to missing owners and to spam. These tests need no labels.

    python -m benchmarks.robustness DATA [--model FILE] [--photos N]

It uses only the public interface, and its own spam, which the shipped model was not fitted to.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from tagrank_es import Photo, Ranker, Settings, read_photos

LOW = 0.2
GEAR = re.compile(
    r"nikon|canon(eos|ef|\d|$)|olympus|pentax|iphone|instagram|squareformat|flickr(ios|android)app"
)
POPULAR = ("sunset", "beach", "wildlife", "snow", "waterfall", "flowers", "lake", "desert", "bird", "forest")
POPULAR_PLACES = ("california", "alaska", "hawaii", "utah")

Scores = dict[tuple[str, str], float]


def scores(photos: list[Photo], asked: Iterable[Photo], settings: Settings) -> Scores:
    ranked = Ranker(photos, settings).rank_many(list(asked))
    return {(photo.id, tag.tag): tag.score or 0 for photo in ranked for tag in photo.tags}


def albums_of(photos: list[Photo]) -> list[list[Photo]]:
    albums = defaultdict(list)
    for photo in photos:
        albums[photo.owner].append(photo)
    return list(albums.values())


def gear_that_stays(photos: list[Photo], settings: Settings) -> float:
    found = scores(photos, (photo for photo in photos if any(map(GEAR.search, photo.tags))), settings)
    return fmean(score >= LOW for (_, tag), score in found.items() if GEAR.search(tag))


def crossing_with_a_tenth_owner(photos: list[Photo], settings: Settings, chance: Random) -> float:
    *nine, tenth = chance.sample([album for album in albums_of(photos) if 50 <= len(album) <= 500], 10)
    few = [photo for album in nine for photo in album]
    before, after = scores(few, few, settings), scores([*few, tenth[0]], few, settings)
    return fmean((before[key] < LOW) != (after[key] < LOW) for key in before)


def spam_at_one_spot(photos: list[Photo], settings: Settings, chance: Random, records: int) -> list[float]:
    spam = [
        Photo(id=f"spam{spot}-{number}", tags=[word], location=photo.location)
        for spot, photo in enumerate(chance.sample(photos, 20))
        for word in [
            chance.choice(["buy", "cheap", "zq", "best"])
            + "".join(chance.choices("abcdefghiklmnoprstux", k=6))
        ]
        for number in range(records)
    ]
    return list(scores(photos + spam, spam, settings).values())


def honest_above_ring(
    photos: list[Photo], settings: Settings, ring: list[Photo], words: Iterable[str]
) -> float:
    """The chance that an honest use of a word outscores one that the ring pasted, averaged over the words."""
    own = {photo.id: photo.tags for photo in ring}
    ring = [replace(photo, tags=list(dict.fromkeys([*photo.tags, *words]))) for photo in ring]
    honest = [photo for photo in photos if photo.id not in own]
    found = scores(
        honest + ring, ring + [photo for photo in honest if set(words) & set(photo.tags)], settings
    )
    shares = []
    for word in words:
        fair = np.array([found[photo.id, word] for photo in honest if word in photo.tags])
        pasted = np.array([found[photo.id, word] for photo in ring if word not in own[photo.id]])
        shares.append(np.mean(np.sign(fair[:, None] - pasted)) / 2 + 0.5)
    return fmean(shares)


def owners_as_ring(photos: list[Photo], chance: Random) -> list[Photo]:
    albums = chance.sample([album for album in albums_of(photos) if 10 <= len(album) <= 200], 12)
    return [photo for album in albums for photo in album]


def new_ring(photos: list[Photo], chance: Random) -> list[Photo]:
    """A dozen new owners, with photos from anywhere."""
    return [replace(photo, owner=f"ring{n % 12}") for n, photo in enumerate(chance.sample(photos, 480))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--photos", type=int, default=30_000)
    options, chance = parser.parse_args(), Random(7)
    settings, whole = (
        Settings(model=options.model),
        list(read_photos(options.data / "parks" / "photos.jsonl.gz")),
    )
    parks = chance.sample(whole, options.photos)
    ownerless, single = ([replace(photo, owner=owner) for photo in parks] for owner in (None, "one"))
    for name, photos in (("owners", parks), ("one owner", single), ("no owners", ownerless)):
        print(f"camera and app tags at {LOW} or more, {name}: {gear_that_stays(photos, settings):.1%}")
    crossing = [crossing_with_a_tenth_owner(whole, settings, chance) for _ in range(3)]
    print(f"tags that cross {LOW} when a tenth owner adds a photo: {fmean(crossing):.1%}")
    for name, photos in (("owners", parks), ("no owners", ownerless)):
        one, five = (spam_at_one_spot(photos, settings, Random(1), records) for records in (1, 5))
        print(f"spam, {name}: {fmean(one):.2f} alone, {fmean(five):.2f} in five, at most {max(five):.2f}")
    mirflickr = list(read_photos(options.data / "mirflickr" / "photos.jsonl.gz"))
    commonest = [tag for tag, _ in Counter(tag for photo in parks for tag in photo.tags).most_common(10)]
    for name, photos, ring, words in (
        ("parks, owners who turn", parks, owners_as_ring(parks, chance), POPULAR[:5]),
        ("parks, new owners", parks, new_ring(parks, chance), (*POPULAR[5:], *POPULAR_PLACES)),
        ("parks, the ten commonest tags", parks, owners_as_ring(parks, chance), commonest),
        ("mirflickr, new owners", mirflickr, new_ring(mirflickr, chance), POPULAR),
    ):
        print(f"honest above a ring, {name}: {honest_above_ring(photos, settings, ring, words):.1%}")


if __name__ == "__main__":
    main()

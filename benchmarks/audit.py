"""Plants rings of spammers among real photos, and counts how many of each ring the audit lists first.

python -m benchmarks.audit DATA [--rings N] [--seed S] [--collection parks|landmarks]
"""

import argparse
import gc
import math
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from tagrank_es import Corrections, Settings, read_photos
from tagrank_es.engines.store import Card
from tagrank_es.evaluation.audit.owners import Suspects
from tagrank_es.evaluation.audit.uses import Uses
from tagrank_es.lexicon.wordnet import in_dictionary

PHOTOS, MEMBERS, LISTED, WANTED = 30_000, 12, 20, 11
FILES = {"parks": "parks/photos.jsonl.gz", "landmarks": "landmarks/photos.parquet"}
ADVERTS = """cheap deals casino wedding fashion sexy bikini model diet loans bitcoin hotel discount viral
    followme dating pills luxury watches handbags insurance paris london tokyo football puppy kitten pizza
    iphonecase bestprice freeshipping clickhere makemoney weightloss giveaway celebrity music party
    tattoo ferrari"""


class Ring(NamedTuple):
    sample: str  # How the honest photos are chosen: at `random`, or all of some `owners`.
    words: str  # The commonest `tags`, the commonest dictionary `words`, `adverts`, or any tags, most `rare`.
    lists: str  # All paste the `same` list, each their `own`, or each photo has a new `draw`.
    tags: int  # On each photo.
    honest: str  # The photo's own tags are `kept` or `replaced`.
    photos: int  # Of each member.
    members: str  # New owners, with `scattered` or `nearby` photos or real owners' `trips`; or `existing`.


CHOICES = Ring(
    ("random", "owners"),
    ("tags", "words", "tags", "words", "adverts", "rare"),
    ("same", "same", "draw", "draw", "own"),
    (3, 6, 12, 25),
    ("kept", "replaced"),
    (4, 12, 40),
    ("scattered", "nearby", "trips", "existing"),
)


def by_owner(photos):
    groups = defaultdict(list)
    for photo in photos:
        groups[photo.owner].append(photo)
    return list(groups.values())


def split(photos, sample, random):
    """The honest collection, and the rest, from which new owners take their photos."""
    size = min(PHOTOS, len(photos) * 3 // 4)
    groups = [[photo] for photo in photos] if sample == "random" else by_owner(photos)
    random.shuffle(groups)
    shuffled = [photo for group in groups for photo in group]
    return shuffled[:size], shuffled[size : 3 * size]


def vocabulary(honest, ring, random):
    if ring.words == "adverts":
        return ADVERTS.split()
    users = Counter(tag for _, tag in sorted({(photo.owner, tag) for photo in honest for tag in photo.tags}))
    if ring.words == "rare":
        return list(users)
    common = [tag for tag, _ in users.most_common(3_000) if ring.words == "tags" or in_dictionary(tag)]
    return common[: random.choice([50, 200, 500])]


def distance(location, centre):
    return abs(location.lat - centre.lat) + abs(location.lon - centre.lon) if location else math.inf


def members_photos(honest, rest, ring, random):
    if ring.members == "nearby":
        centre = next(photo.location for photo in rest if photo.location)
        rest = sorted(rest, key=lambda photo: distance(photo.location, centre))[:1_000]
    if ring.members in ("scattered", "nearby"):
        return by_owner(
            replace(photo, owner=f"spammer{n % MEMBERS}")
            for n, photo in enumerate(random.sample(rest, MEMBERS * ring.photos))
        )
    groups = by_owner(honest if ring.members == "existing" else rest)
    random.shuffle(groups)
    groups.sort(key=lambda group: (len(group) < ring.photos, abs(len(group) - ring.photos) // ring.photos))
    if ring.members == "existing":
        return groups[:MEMBERS]
    return [[replace(p, owner=f"spammer{n}") for p in groups[n][: ring.photos]] for n in range(MEMBERS)]


def plant(honest, rest, ring, random):
    """The collection with the ring in it, and the ring's members."""
    words, planted = vocabulary(honest, ring, random), {}
    shared = random.sample(words, ring.tags)
    for photos in members_photos(honest, rest, ring, random):
        own = random.sample(words, ring.tags)
        for photo in photos:
            spam = {"same": shared, "own": own, "draw": random.sample(words, ring.tags)}[ring.lists]
            tags = [*(photo.tags if ring.honest == "kept" else []), *spam]
            planted[photo.id] = replace(photo, tags=list(dict.fromkeys(tags)))
    others = [photo for photo in honest if photo.id not in planted]
    return [*others, *planted.values()], {photo.owner for photo in planted.values()}


def listed_members(photos, members):
    """The owners' scores do not depend on the ranking, so the photos need none."""
    cards = (Card(p.id, False, p.owner, p.title, None, p.location, p.tags, None) for p in photos)
    suspects = Suspects(Uses.of(cards, Settings(), Corrections()))
    return sum(owner.owner in members for owner in suspects.owners(LISTED))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--collection", choices=FILES, default="parks")
    parser.add_argument("--rings", type=int, default=48)
    parser.add_argument("--seed", type=int, default=300)
    options = parser.parse_args()
    photos, results = list(read_photos(options.data / FILES[options.collection])), []
    gc.freeze()
    gc.set_threshold(500_000)  # As the command does.
    for seed in range(options.seed, options.seed + options.rings):
        random = Random(seed)
        ring = Ring(*map(random.choice, CHOICES))
        results.append((ring, listed_members(*plant(*split(photos, ring.sample, random), ring, random))))
        print(seed, *ring, "->", results[-1][1], flush=True)
    print(f"\nRings with at least {WANTED} of {MEMBERS} members among the first {LISTED} owners")
    for lists in dict.fromkeys(CHOICES.lists):
        cells = []
        for tags in CHOICES.tags:
            found = [count for ring, count in results if (ring.lists, ring.tags) == (lists, tags)]
            cells.append(f"{tags} tags: {sum(count >= WANTED for count in found)} of {len(found)}")
        print(f"{lists:5}", *cells, sep="   ")


if __name__ == "__main__":
    main()

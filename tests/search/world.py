"""The sample collection, and photos that each make one case."""

from functools import cache

import msgspec

from tagrank_es import Photo
from tagrank_es.sample.photos import sample_photos

DOG = {"visual": {"dog": 0.9, "puppy": 0.7, "grass": 0.6, "ball": 0.5}}
PARTY = {"visual": {"candle": 0.9, "table": 0.7}}
KILN = {"visual": {"brick": 0.9, "chimney": 0.8}}
SHED = {"visual": {"plank": 0.9, "roof": 0.8}}


def photo(name, tags=(), owner=None, **fields):
    return Photo(id=name, owner=owner or f"owner of {name}", tags=list(tags), **fields)


def several(name, tags, owner=None, count=12, **fields):
    return [photo(f"{name}{number}", tags, owner, **fields) for number in range(count)]


SECRETS = several("secret", ["wombat", "dog"], title="Classified", concepts=SHED, private=True)
CASES = [
    photo("bare dog", concepts=DOG),
    photo("bare party", concepts=PARTY),
    photo("bare kiln", concepts=KILN),
    photo("bare shed", concepts=SHED),
    photo("captioned dog", title="A dog at play", concepts=DOG),
    photo("pasted dog", ["dog"], concepts={"visual": {"desert": 0.9, "dune": 0.8, "sand": 0.7}}),
    photo("german", ["Hunde", "Wiese", "Welpe"]),
    photo("poodle", ["Poodle"]),
    photo("manhattan", ["newyork"]),
    photo("spaced", ["Joshua Tree"]),
    photo("york", ["york", "new"]),
    photo("red car", ["red", "car", "night"]),
    photo("blue car", ["blue", "car"]),
    photo("rose", ["red", "rose"]),
    photo("titled", title="Two accordions on a wall"),
    photo("described", description="Somebody plays the accordion."),
    photo("syntax", ["c++", "a:b", "*", "(x)"], title="this OR that"),
    *several("party", ["cake", "Jennifer Smith", "jennifer", "nikon", "abigfave", "2011"], concepts=PARTY),
    *several("kiln", ["kiln"], "potter", count=30, concepts=KILN),
]


@cache
def public_photos():
    return [*(msgspec.structs.replace(each, url=None) for each in sample_photos()), *CASES]


def all_photos():
    return [*public_photos(), *SECRETS]


def matches(engine, text, **options):
    """Each match by its photo's id, best first."""
    return {match.photo.id: match for match in engine.search(text, size=1_000, **options).matches}

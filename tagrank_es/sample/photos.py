"""A small made-up collection: a dozen scenes, tagged as carelessly as people tag."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from tagrank_es.photo import Location, Photo
from tagrank_es.sample.pictures import drawing

SAMPLE_PHOTOS = 600
_OWNERS = 150


class Scene(NamedTuple):
    lat: float
    lon: float
    places: str
    subjects: str  # The main one first.
    title: str


_SCENES = (
    Scene(
        56.000, -3.389, "scotland forthbridge", "bridge river train steel sky", "Train crossing the bridge"
    ),
    Scene(37.820, -122.478, "california goldengatebridge", "bridge fog bay ship sky", "Fog under the bridge"),
    Scene(12.169, -83.042, "nicaragua caribbean", "beach sea sand palm sunset", "Sunset from the beach"),
    Scene(38.711, -9.485, "portugal cascais", "sunset sea wave clouds sky", "Last light on the sea"),
    Scene(45.976, 7.658, "switzerland alps", "mountain snow glacier peak sky", "Snow on the mountain"),
    Scene(51.417, -116.218, "canada banff", "lake mountain reflection forest canoe", "Morning at the lake"),
    Scene(48.000, 8.200, "germany schwarzwald", "forest tree moss path mist", "A path through the forest"),
    Scene(52.270, 4.546, "holland keukenhof", "flower tulip garden petal field", "Tulips in flower"),
    Scene(35.659, 139.700, "japan tokyo", "city night street neon skyscraper", "The city at night"),
    Scene(51.507, -0.165, "england london", "dog puppy grass park ball", "Our dog in the park"),
    Scene(31.150, -3.970, "morocco sahara", "desert dune sand camel sky", "Dunes of the desert"),
    Scene(43.666, -70.208, "maine newengland", "lighthouse coast sea rock wave", "Lighthouse on the coast"),
)
_CAMERAS = ("nikon", "canon", "d700", "50mm", "iphone", "eos", "uploaded:by=phone")
_CHATTER = ("2013", "holiday", "explore", "favorite", "me", "trip", "summer", "abigfave", "geotagged", "old")


def sample_photos() -> Iterator[Photo]:
    """The same photos every time, with the ids 1 to SAMPLE_PHOTOS."""
    chance = Random(0)
    for number in range(SAMPLE_PHOTOS):
        kind, owner = number % len(_SCENES), chance.randrange(_OWNERS)
        scene = _SCENES[kind]
        main, *others = scene.subjects.split()
        seen = [main, *chance.sample(others, 3)]
        tags = [
            tag for tag in (*seen, *scene.places.split()) if chance.random() < (0.9 if tag == main else 0.6)
        ]
        tags += [_CAMERAS[owner % len(_CAMERAS)], *chance.sample(_CHATTER, 2)]
        if chance.random() < 0.4:  # Left over from tagging a whole album at once.
            tags.append(chance.choice(_SCENES).subjects.split()[0])
        chance.shuffle(tags)
        confidences = {name: chance.uniform(0.45, 0.8) for name in (*seen, "outdoor")}
        confidences[main] = chance.uniform(0.75, 0.99)
        yield Photo(
            id=str(number + 1),
            owner=f"owner{owner}",
            title=scene.title if chance.random() < 0.6 else f"IMG_{chance.randrange(10_000):04}",
            tags=list(dict.fromkeys(tags)),
            location=Location(*(round(chance.gauss(mean, 0.003), 5) for mean in (scene.lat, scene.lon))),
            concepts={"visual": {name: round(confidence, 2) for name, confidence in confidences.items()}},
            taken=datetime(2013, 1, 1, 12) + timedelta(days=chance.randrange(365)),
            url=drawing(main, number),
        )

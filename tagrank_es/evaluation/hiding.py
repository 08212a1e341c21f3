"""Hide some of a photo's tags, and see whether they are suggested."""

from collections.abc import Iterable, Sequence
from random import Random

import numpy as np
from msgspec.structs import replace

from tagrank_es.columns.arrays import Floats
from tagrank_es.evaluation.trial import Trial, draw
from tagrank_es.photo import Photo, tag_key
from tagrank_es.results import RankedPhoto

SUGGESTIONS = 5
FEWEST_TAGS = 4


def hide(photos: Sequence[Photo], count: int = 1_000, seed: int = 0) -> Trial:
    """Take half of the tags, rounded down, from `count` photos."""
    random, trial = Random(seed), Trial([], {})
    for photo in draw(photos, count, random, lambda photo: len(photo.tags) >= FEWEST_TAGS):
        hidden = set(map(tag_key, random.sample(photo.tags, len(photo.tags) // 2)))
        kept = [tag for tag in photo.tags if tag_key(tag) not in hidden]
        concepts = dict(photo.concepts)
        if brought := concepts.get("text"):  # They were made with the hidden tags in sight.
            concepts["text"] = {name: brought[name] for name in brought if tag_key(name) not in hidden}
        trial.changed.append(replace(photo, tags=kept, concepts=concepts))
        trial.targets[photo.id] = hidden
    return trial


def recovered(ranked: Iterable[RankedPhoto], trial: Trial, depth: int = SUGGESTIONS) -> Floats:
    """For each photo, the share of `depth` places that its best suggestions fill with hidden tags."""
    hits = {}
    for photo in ranked:
        # A visual concept that `vote` adds is a tag that the photo lacked, so it competes for a place.
        offered = [tag_key(tag.tag) for tag in photo.tags if tag.source != "user"]
        hits[photo.id] = len(trial.targets[photo.id].intersection(offered[:depth]))
    return np.array([hits[photo_id] for photo_id in trial.targets]) / depth

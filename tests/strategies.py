"""Small collections full of ties, shared owners, missing modalities and private photos."""

import random

TAGS = ["dog", "cat", "tree", "sea", "sky", "border collie", "nikond90", "qwxz", "rock", "night"]
CONCEPTS = ["dog", "sea", "outdoor", "st. bernard", "lake", "snow", "car"]
WEIGHTS = [1, 1, 1, 0.9, 0.8, 0.5, 0.3, 0.003, 1e-5]
PAPER_MODALITIES = ("geo", "visual", "text")


def collection(seed, photos, owners):
    """Records that bring all their concepts. `owners` is how many there are to choose from."""
    chance = random.Random(seed)

    def bag(fewest):
        return {name: chance.choice(WEIGHTS) for name in chance.sample(CONCEPTS, chance.randint(fewest, 4))}

    return [
        {
            "id": f"{seed}-{number}",
            "owner": None if owners > 3 and chance.random() < 0.1 else f"owner{chance.randrange(owners)}",
            "tags": chance.sample(TAGS, chance.randint(0, 5)),
            # A record without text concepts would get them from its tags.
            "concepts": {"geo": bag(0), "visual": bag(0), "text": bag(1)},
            "private": chance.random() < 0.1,
        }
        for number in range(photos)
    ]

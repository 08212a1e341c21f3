"""Build tagrank_es/data/categories.txt.gz from WordNet 3.0: the nouns that fall under everyday categories.

apt-get install wordnet-base wordnet-sense-index
python scripts/build_categories.py
"""

import gzip
from pathlib import Path

from build_wordnet import open_wordnet
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader
from wordfreq import zipf_frequency

TABLE = Path(__file__).parents[1] / "tagrank_es" / "data" / "categories.txt.gz"

# The words that people search by, main name first, each with the synsets that it covers.
# WordNet's own chain of hypernyms is
# no use as it is: nobody looks for a chordate or an instrumentality.
CATEGORIES = {
    "animal, creature, fauna": "animal.n.01",
    "mammal": "mammal.n.01",
    "bird": "bird.n.01",
    "insect": "insect.n.01",
    "fish": "fish.n.01",
    "reptile": "reptile.n.01",
    "amphibian": "amphibian.n.03",
    "rodent": "rodent.n.01",
    "primate": "ape.n.01 monkey.n.01 lemur.n.01",
    "livestock": "livestock.n.01 cattle.n.01 sheep.n.01 goat.n.01 hog.n.03",
    "pet": "dog.n.01 domestic_cat.n.01 cat.n.01 kitten.n.01 puppy.n.01 hamster.n.01",
    "dog": "dog.n.01",
    "cat": "cat.n.01 kitten.n.01",
    "horse": "horse.n.01",
    "bear": "bear.n.01 giant_panda.n.01",
    "deer": "deer.n.01",
    "monkey": "monkey.n.01",
    "snake": "snake.n.01",
    "lizard": "lizard.n.01",
    "butterfly": "butterfly.n.01",
    "seagull, gull": "gull.n.02",
    "duck": "duck.n.01",
    "plant, plant life, vegetation, flora": "plant.n.02 vegetation.n.01 plant_organ.n.01",
    "tree": "tree.n.01 forest.n.01 grove.n.02",
    "flower": "flower.n.01 flower.n.02 bulbous_plant.n.01 rose.n.01 wildflower.n.01 bouquet.n.01",
    "forest, woods": "forest.n.01",
    "fungus": "fungus.n.01",
    "food": "food.n.02 nutriment.n.01 foodstuff.n.02",
    "fruit": "edible_fruit.n.01",
    "vegetable": "vegetable.n.01",
    "dessert": "dessert.n.01 cake.n.03",
    "meat": "meat.n.01",
    "drink, beverage": "beverage.n.01",
    "vehicle, transport, transportation": "vehicle.n.01 public_transport.n.01",
    "car, automobile": "car.n.01",
    "bicycle, bike": "bicycle.n.01",
    "airplane, plane": "airplane.n.01",
    "boat": "vessel.n.02",
    "aircraft": "aircraft.n.01",
    "train": "train.n.01 locomotive.n.01",
    "structure": "building.n.01 housing.n.01 bridge.n.01 tower.n.01 memorial.n.03 fortification.n.01 "
    "building_complex.n.01 stadium.n.01 arch.n.04 dam.n.01",
    "building": "building.n.01 house.n.01 castle.n.02 palace.n.01",
    "shop, store": "shop.n.01",
    "church": "church.n.02 chapel.n.01",
    "room": "room.n.01",
    "indoor, indoors": "room.n.01 interior.n.01",
    "furniture": "furniture.n.01",
    "clothing, clothes": "clothing.n.01 footwear.n.02",
    "shoe": "footwear.n.02",
    "hat": "hat.n.01 cap.n.01",
    "jewelry": "jewelry.n.01",
    "toy": "plaything.n.01",
    "tool": "tool.n.01",
    "weapon": "weapon.n.01",
    "instrument, musical instrument": "musical_instrument.n.01",
    "electronics": "electronic_equipment.n.01 computer.n.01",
    "sport": "sport.n.01 athletic_game.n.01",
    "water": "body_of_water.n.01",
    "road": "road.n.01",
    "mountain": "mountain.n.01 mountain_peak.n.01",
    "people, person, human": "female.n.02 male.n.02 adult.n.01 juvenile.n.01 relative.n.01 performer.n.01 "
    "athlete.n.01 serviceman.n.01 crowd.n.01",
    "woman, female": "female.n.02 woman.n.01 mother.n.01 bride.n.01",
    "man, male": "male.n.02 man.n.01 father.n.01",
    "child, kid": "child.n.01 baby.n.01 male_child.n.01",
}
# A tag that is one of these means what a picture can show, though running text mostly means something else.
_PICTURED = ("noun.animal", "noun.plant", "noun.food")
_SHARE = 0.5


def nouns_under(wordnet: WordNetCorpusReader, names: str) -> list[str]:
    """Those that mostly mean something under one of these synsets."""
    tops = [wordnet.synset(name) for name in names.split()]
    under = {*tops, *(below for top in tops for below in top.closure(Synset.hyponyms))}
    words = {name for synset in under for name in synset.lemma_names() if name.islower() and len(name) > 2}
    kept = (word for word in words if _share(wordnet, word, under) >= _SHARE and not _is_foreign(word))
    return sorted({word.replace("_", "").replace("-", "") for word in kept})  # As senses are spelled.


def _is_foreign(word: str) -> bool:
    """To WordNet an "agua" is a toad. The scale is logarithmic, so this is ten times as common elsewhere."""
    if not word.isalpha():
        return False
    elsewhere = max(zipf_frequency(word, language) for language in ("de", "es", "fr", "it", "nl", "pt"))
    return elsewhere > max(zipf_frequency(word, "en") + 1, 3.5)


def _share(wordnet: WordNetCorpusReader, word: str, under: set[Synset]) -> float:
    """Each sense counts by how often it was seen in tagged text. An adjective, such as "red", is no noun."""
    inside = total = 0.0
    for part, worth in (("n", 1), ("a", 3), ("v", 0.3)):
        for place, sense in enumerate(wordnet.lemmas(word, part), 1):
            weight = worth * (sense.count() + 1 / place) * (2 if sense.synset().lexname() in _PICTURED else 1)
            inside, total = inside + weight * (sense.synset() in under), total + weight
    return inside / total


if __name__ == "__main__":
    with open_wordnet() as reader:
        lines = [f"{words}\t{', '.join(nouns_under(reader, names))}\n" for words, names in CATEGORIES.items()]
    TABLE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))

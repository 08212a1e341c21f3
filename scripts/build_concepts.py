"""Build tagrank_es/data/visual-concepts.txt: things that a photo can show, picked from WordNet 3.0.

    python -m scripts.build_concepts

Each branch of WordNet gives its commonest words. WordNet's own counts come from a small, old corpus,
so commonness is first of all a word's rank in the model's tokenizer, fitted on web text.
"""

from pathlib import Path

from transformers import AutoTokenizer

from scripts.build_wordnet import open_wordnet
from tagrank_es.vision import DEFAULT_MODEL

LIST = Path(__file__).parents[1] / "tagrank_es" / "data" / "visual-concepts.txt"

# How many words to take from under each group of synsets. People come by what they are seen doing:
# no branch holds words for origin, faith, health or character.
BRANCHES = [
    (170, "animal.n.01"),
    (150, "plant.n.02 plant_part.n.01 fungus.n.01 vegetation.n.01"),
    (150, "food.n.02 dish.n.02 beverage.n.01 meal.n.01 dainty.n.01 dairy_product.n.01"),
    (85, "geological_formation.n.01 body_of_water.n.01 land.n.04 land.n.02 celestial_body.n.01 rock.n.01"),
    (30, "atmospheric_phenomenon.n.01 precipitation.n.03 hour.n.02 season.n.02"),
    (30, "tract.n.01 urban_area.n.01 cemetery.n.01"),
    (260, "structure.n.01 way.n.06 facility.n.01 place_of_business.n.01"),
    (75, "conveyance.n.03"),
    (100, "clothing.n.01 footwear.n.02 adornment.n.01 fabric.n.01"),
    (45, "furnishing.n.02 home_appliance.n.01 plumbing_fixture.n.01"),
    (20, "musical_instrument.n.01"),
    (60, "art.n.01 representation.n.02 decoration.n.01 plaything.n.01"),
    (280, "device.n.01 container.n.01 implement.n.01 equipment.n.01 tableware.n.01"),
    (50, "sport.n.01 outdoor_game.n.01 dancing.n.01 social_event.n.01 procession.n.02"),
    (30, "athlete.n.01 musician.n.01 dancer.n.01 serviceman.n.01"),
    (20, "external_body_part.n.01 facial_hair.n.01 facial_expression.n.01"),
]
# What no branch reaches: people in general, colours, the look of a photo, words whose first sense is another.
ADDED = """abstract, aerial view, airplane, ant, architecture, baby, bear, bee, black, black and white, blue,
blur, boat, bokeh, book, boy, bride, bridge, brown, bubble, cake, castle, cherry blossom, child, christmas,
church, cityscape, close-up, clouds, couple, crane, crowd, daffodil, dahlia, daisy, dandelion, dark, desert,
dragonfly, drawing, dress, duck, dune, eye, family, farm, fence, fern, ferris wheel, field, fire, fireworks,
flamingo, fog, food, fox, frog, frost, garden, girl, glass, glasses, gray, green, gull, hair, halloween,
harbor, hat, hawk, heron, hibiscus, hiking, ice, ice cream, illustration, indoor, jellyfish, kite, ladybug,
landscape, lavender, lego, light, lily, long exposure, lotus, macro, man, market, meadow, monochrome, moon,
moss, motorcycle, nature, neon, night, orange, outdoor, palm tree, panorama, park, party, pattern, peacock,
pelican, people, pier, pink, plant, playground, poppy, portrait, poster, purple, railway, rainbow, red,
reflection, rock, ruins, running, rust, sailing, sand, screenshot, seal, seascape, self portrait, sepia,
shadow, sign, silhouette, sky, skyline, smile, smoke, snow, stained glass, stairs, still life, street art,
subway, sunglasses, sunlight, sunrise, swan, swimming pool, symmetry, table, tattoo, teddy bear, television,
text, texture, tiger, toy, traffic, train, turtle, umbrella, underwater, vineyard, volcano, watch, water,
water drop, waves, whale, white, wildlife, windmill, woman, wood, yellow"""
# Words that the branches give, but that mostly mean something else, or that nobody wants on their photo.
LEFT_OUT = """accessory aide android annual ape areaway assembly asylum batwing binary bittersweet blackjack
blocker bogy bombard bombproof bot bra breast brothel browse cache calculus can capillary charnel chilly
closeup compact conserve corporal corrective counterfeit crowbait cur detox drove dun duplication embryo
everlasting facility felt female fetus floating footage generic gorilla hanging harem haven hind imperial
induction instalment kamikaze lager loblolly lobscuse lockup mac mankind medic morgue mow mull mum none nude
nuthouse outlet phloem pique pivot placenta portal portfolio pseudophloem repertory repository reset sang semi
serial sherry shortcut sickroom site smelt smoother snug soddy soundtrack spoke starter stigma stole stopping
sub sulky thigh thrift tidy tine topping tract trapping underwear viand voluntary waterproof website whiteface
xylem"""


def main_sense(wordnet, word):
    """The word's first sense as a noun, if it is mostly used in that sense and is plain and polite."""
    senses = [sense for part in "nvar" for sense in wordnet.lemmas(word, part)]
    first, counts = senses[0], [sense.count() + 1 / place**2 for place, sense in enumerate(senses, 1)]
    is_main = counts[0] >= 0.4 * sum(counts) and first.name() == word
    is_plain = not any(sense.synset().usage_domains() for sense in senses[:2])
    is_singular = not word.endswith("s") or not wordnet.lemmas(word[:-1])
    return first.synset() if is_main and is_plain and is_singular else None


def candidates(wordnet, tokenizer):
    """(word, synset), commonest first: the tokenizer's whole words, then others seen in WordNet's corpus."""
    ranks = {piece[1:]: number for piece, number in tokenizer.get_vocab().items() if piece[0] == "▁"}
    nouns = {noun for noun in wordnet.all_lemma_names("n") if len(noun) > 2 and noun.isalpha()}
    seen = {noun: wordnet.lemmas(noun, "n")[0].count() for noun in nouns - set(LEFT_OUT.split())}
    known = [noun for noun, count in seen.items() if count or noun in ranks]
    known.sort(key=lambda noun: (ranks.get(noun, len(tokenizer)), -seen[noun], len(noun), noun))
    return [(noun, sense) for noun in known if (sense := main_sense(wordnet, noun))]


def main():
    chosen = {name.strip() for name in ADDED.replace("\n", " ").split(",")}
    with open_wordnet() as wordnet:
        words = candidates(wordnet, AutoTokenizer.from_pretrained(DEFAULT_MODEL))
        ancestors = {
            sense: {above for path in sense.hypernym_paths() for above in path} for _, sense in words
        }
        for count, names in BRANCHES:
            roots, by_sense = set(map(wordnet.synset, names.split())), {}
            for word, sense in words:
                if roots & ancestors[sense]:
                    by_sense.setdefault(sense, word)
            chosen.update(list(by_sense.values())[:count])
    LIST.write_text("".join(f"{name}\n" for name in sorted(chosen)))


if __name__ == "__main__":
    main()

"""The English half of the dictionary: the sense of each form, and how popular each sense is as a tag."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from scripts.lexicon import sources
from tagrank_es.lexicon import wordnet
from tagrank_es.lexicon.forms import normal_form
from tagrank_es.lexicon.homographs import homographs, second_meanings
from tagrank_es.lexicon.table import Role
from tagrank_es.photo import tag_key

_VISIBLE = {
    f"noun.{name}" for name in ["animal", "artifact", "body", "food", "object", "phenomenon", "plant"]
}
_SECOND_MEANINGS = {
    *(("turkey", "noun.animal"), ("turkey", "noun.food"), ("crane", "noun.animal")),
    *(("china", "noun.artifact"), ("palm", "noun.body"), ("spring", "noun.object")),
}
_SECOND_USES = 10  # No tag spells a second sense, so the collections do not show how popular it is.
_BRITISH = (("our", "or"), ("tre", "ter"), ("bre", "ber"), ("ise", "ize"), ("isa", "iza"), ("ence", "ense"))


def listed(name: str) -> list[str]:
    lines = (Path(__file__).parent / name).read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


@cache
def spaced(text: str) -> str:
    """A sense as it is stored: the words of its normal form, with spaces between them."""
    return " ".join(map(normal_form, filter(None, re.split(r"[\s\-–]+", tag_key(text)))))


def as_place(sense: str) -> str:
    """So that Nizza is the city of Nice, and not the word."""
    second = homographs().get(sense)
    return " ".join(second.words) if second and second.kind == "place" else sense


class English:
    """WordNet, with how many owners use each form as a tag: on any photo, and among English tags."""

    def __init__(self, all_counts: dict[str, int], counts: dict[str, int]) -> None:
        self.all_counts = all_counts
        self.counts, self.frequencies = counts, sources.frequencies("en")
        self.synsets = {key: sources.Synset(*facts) for key, facts in sources.synsets().items()}
        self.shares = self._shares()
        self.roles = {lemma: self.role(max(shares, key=shares.get)) for lemma, shares in self.shares.items()}
        lines = [list(map(spaced, line.split(","))) for line in listed("spellings.txt")]
        self.spellings = {spelling: line[0] for line in lines for spelling in line}
        self.senses = self._senses()
        self._uses: dict[str, int] = defaultdict(int)
        for form, sense in {text.replace(" ", ""): sense for text, sense in self.senses.items()}.items():
            self._uses[sense] += counts.get(form, 0)
        self.popularity, self.senses_of = cache(self._popularity), cache(self._senses_of)

    def role(self, key: str) -> int:
        synset = self.synsets[key]
        if not synset.is_instance or synset.lemmas[0].lower() in synset.lemmas:  # The sun is an instance too.
            return Role.DICTIONARY + wordnet.CLASSES.index(synset.word_class)
        if synset.word_class in ("noun.location", "noun.object", "noun.artifact"):
            return Role.FAMOUS_PLACE
        return Role.FAMOUS_PERSON if synset.word_class == "noun.person" else Role.OTHER_NAME

    def role_of(self, sense: str) -> int:
        return self.roles.get(sense, Role.DICTIONARY + wordnet.CLASSES.index("noun.Tops"))

    def frequency(self, text: str) -> float:
        """A phrase is taken to be far rarer than its rarest word."""
        if " " not in text:
            return self.frequencies.get(text, 0.0)
        return min(max(min(self.frequencies.get(word, 0.0) for word in text.split()) - 2, 1.0), 3.0)

    def uses(self, sense: str) -> int:
        return self._uses.get(sense) or self.counts.get(sense.replace(" ", ""), 0)

    def expected_uses(self, text: str) -> float:
        """What the word's frequency in text suggests, for words that the collections use little."""
        role = self.roles.get(text, 0) - Role.DICTIONARY
        name = wordnet.CLASSES[role] if role >= 0 else "noun"
        factor = 1.0 if name in _VISIBLE else 0.3 if name.startswith(("noun", "adj")) else 0.05
        return factor * 10 ** (0.7 * (min(max(self.frequency(text), 1.0), 5.0) - 3.3))

    def _popularity(self, sense: str) -> float:
        is_second = sense.replace(" ", "") in second_meanings()
        return _SECOND_USES * is_second + self.uses(sense) + self.expected_uses(sense)

    def _senses_of(self, key: str) -> dict[str, float]:
        """The senses that can name a synset, each with the share of its use that means this synset."""
        lemmas = list(map(spaced, self.synsets[key].lemmas)) if key in self.synsets else []
        lemmas = [
            lemma
            for lemma in lemmas
            if (len(lemma) > 2 or lemma == "ox") and key in self.shares.get(lemma, ())
        ]
        if lemmas and self.role(key) < Role.DICTIONARY:  # A name's other forms are mostly nicknames.
            lemmas = [max(lemmas, key=lambda lemma: self.uses(self.senses[lemma]) > 0)]
        found: dict[str, float] = {}
        for place, lemma in enumerate(lemmas):
            sense = self._qualified(self.senses[lemma], key)
            rarity = max(map(self.frequency, lemmas)) - self.frequency(lemma) if " " not in lemma else 0
            share = self.shares[lemma][key] ** 0.7 * 10 ** (-0.25 * rarity) * (0.8 if place else 1)
            # A plural's own meanings are not those of the singular that it is folded into.
            is_folded = sense != lemma and lemma.endswith("s") and lemma not in self.spellings
            found[sense] = max(found.get(sense, 0), share * (0.1 if is_folded else 1))
        return found

    def _qualified(self, sense: str, key: str) -> str:
        """A homograph's second sense, if that is what the synset means."""
        if self.role(key) == Role.FAMOUS_PLACE:
            return as_place(sense)
        is_second = (sense, self.synsets[key].word_class) in _SECOND_MEANINGS
        return " ".join(homographs()[sense].words) if is_second else sense

    def _shares(self) -> dict[str, dict[str, float]]:
        """For each lemma, the share of its use as a tag that each of its synsets has."""
        weights: dict[str, dict[str, float]] = defaultdict(dict)
        for lemma, key, rank, uses in sources.sense_counts():
            if " " in lemma and key[-1] in "vr":  # Nobody tags with "look at" or "to it".
                continue
            name = self.synsets[key].word_class
            factor = 3 if name in _VISIBLE else {"n": 1, "a": 1, "v": 0.1, "r": 0.2}[key[-1]]
            if self.role(key) < Role.DICTIONARY and name != "noun.location":  # Crane is a bird before a poet.
                factor = 0.2 if name == "noun.person" else 0.7
            weights[spaced(lemma)][key] = factor * (uses**0.8 + 1 / rank)
        totals = {lemma: sum(shares.values()) for lemma, shares in weights.items()}
        return {
            lemma: {key: weight / totals[lemma] for key, weight in shares.items()}
            for lemma, shares in weights.items()
        }

    def _senses(self) -> dict[str, str]:
        """Every lemma and plural, with its sense."""
        senses = {lemma: self._american(lemma) for lemma in self.shares} | dict(self._species())
        senses |= self._place_names()
        senses |= self.spellings
        for plural, singular in self._plurals():
            if plural not in self.spellings and self._folds(plural, singular):
                senses[plural] = senses[singular]
        return {text: senses.get(sense, sense) for text, sense in senses.items()}

    def _american(self, lemma: str) -> str:
        for british, american in _BRITISH:
            other = lemma.replace(british, american)
            if other != lemma and len(lemma) > 4 and self.shares.get(other, {}).keys() & self.shares[lemma]:
                return other
        return lemma

    def _species(self) -> list[tuple[str, str]]:
        """Each Latin name of a species, with its English name if that means nothing else."""
        found = []
        for key, synset in self.synsets.items():
            if synset.word_class in ("noun.animal", "noun.plant"):
                latin = [name for name in synset.lemmas[1:] if self._is_binomial(name)]
                names = [spaced(name) for name in synset.lemmas if name not in latin]
                names = [name for name in names if self.shares[name][key] > 0.6]
                if latin and names:
                    best = max(names, key=lambda name: self.counts.get(name.replace(" ", ""), 0))
                    found += [(spaced(name), best) for name in latin]
        return found

    def _place_names(self) -> dict[str, str]:
        """Names of one place that are spelled alike, such as Lisboa and Lisbon, with the more English one."""
        found = {}
        for key, synset in self.synsets.items():
            if synset.is_instance and self.role(key) == Role.FAMOUS_PLACE:
                names = [name for name in map(spaced, synset.lemmas) if self.shares[name][key] > 0.6]
                names = [name for name in names if " " not in name and len(name) > 3]
                best = max(names, key=self.frequency, default="")
                found |= {name: best for name in names if SequenceMatcher(None, name, best).ratio() > 0.5}
        return found

    def _is_binomial(self, name: str) -> bool:
        genus, *rest = name.split()
        return name[0].isupper() and len(rest) == 1 and f"genus {genus.lower()}" in self.shares

    def _plurals(self) -> list[tuple[str, str]]:
        """Of two nouns with one plural, such as "leaf" and "leave", the one that wins comes last."""
        nouns = [lemma for lemma, keys in self.shares.items() if any(key[-1] == "n" for key in keys)]
        nouns = [noun for noun in nouns if len(noun) > 2 and noun[-1].isalpha()]
        regular = [(plural, noun) for noun in sorted(nouns, key=self._noun_rank) for plural in _plural(noun)]
        lines = (sources.CORPORA / "wordnet" / "noun.exc").read_text().splitlines()
        irregular = [tuple(spaced(word.replace("_", " ")) for word in line.split()[:2]) for line in lines]
        rivals = dict(regular)
        return regular + [
            (plural, noun)
            for plural, noun in irregular
            if noun in self.shares and self._noun_rank(noun) >= self._noun_rank(rivals.get(plural, noun))
        ]

    def _noun_rank(self, noun: str) -> tuple[int, float]:
        return self.counts.get(noun, 0), self.frequency(noun)

    def _folds(self, plural: str, singular: str) -> bool:
        """Names take no plural, and "paris" or "lens" is not one."""
        gap = self.frequency(plural) - self.frequency(singular)
        if self.roles[singular] < Role.DICTIONARY:
            return False
        if plural not in self.shares:
            is_used = " " in plural or self.frequency(plural) or plural in self.counts
            return gap < 1.3 and bool(is_used or self.frequency(singular) > 2)
        if self.roles[plural] < Role.DICTIONARY:
            return self.counts.get(singular, 0) >= 15 and gap < 0.2
        return gap < 0.6 and (plural.endswith(("s", "men")) or gap < 0.1) and not plural.endswith("ss")


def _plural(noun: str) -> list[str]:
    if noun.endswith(("s", "x", "z", "ch", "sh")):
        return [noun + "es"]
    if re.search("[^aeiou]y$", noun):
        return [noun[:-1] + "ies"]
    return [noun + "s", *([noun[:-2] + "en"] if noun.endswith("man") else [])]

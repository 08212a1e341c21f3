"""The English dictionary: WordNet 3.0, from the table that scripts/build_wordnet.py makes."""

import gzip
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

_NOUNS = (
    "Tops act animal artifact attribute body cognition communication event feeling food group location "
    "motive object person phenomenon plant possession process quantity relation shape state substance time"
)
_VERBS = (
    "body change cognition communication competition consumption contact creation emotion motion "
    "perception possession social stative weather"
)
# WordNet's lexicographer files, in its own order.
CLASSES = (
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUNS.split()),
    *(f"verb.{name}" for name in _VERBS.split()),
    "adj.ppl",
)

# WordNet's rules of inflection for nouns, verbs, adjectives and adverbs, as ending>replacement.
_RULES = {
    "n": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "a": "er> est> er>e est>e",
    "r": "",
}
_ENDINGS = {part: [rule.split(">") for rule in rules.split()] for part, rules in _RULES.items()}
_ANY_ENDING = {part: tuple(old for old, _ in endings) for part, endings in _ENDINGS.items()}


class Word(NamedTuple):
    word_class: int  # Of the main sense, as a place in CLASSES.
    uses: int  # In WordNet's tagged text.
    senses: int
    depth: int  # Of the main sense, below the most general word.
    physical: int  # The percentage of its use that names a physical thing,
    proper: int  # and that is written with a capital.


@cache
def _tables() -> tuple[dict[str, str], dict[str, str]]:
    packed = (files("tagrank_es.data") / "wordnet.txt.gz").read_bytes()
    lemmas, facts, forms, bases = (line.split("\t") for line in gzip.decompress(packed).decode().split("\n"))
    return dict(zip(lemmas, facts, strict=True)), dict(zip(forms, bases, strict=True))


def base_forms(form: str) -> Iterator[tuple[str, str]]:
    """Each part of speech and lemma that a lower-case word or phrase can be a form of, nouns first."""
    facts, irregular = _tables()
    for part, endings in _ENDINGS.items():
        if listed := irregular.get(f"{part} {form}"):
            bases = listed.split(",")
        elif form.endswith(_ANY_ENDING[part]):
            bases = [form.removesuffix(old) + new for old, new in endings if form.endswith(old)]
        else:
            bases = []
        for base in (form, *bases):
            if part in facts.get(base, ""):  # The facts have no other letters.
                yield part, base


@lru_cache(maxsize=1 << 18)
def lemma(form: str) -> str | None:
    """The dictionary form, or None. Of "rocks" and "rock", both listed, it is the one used more."""
    found = list(base_forms(form))
    likeliest = [base for part, base in found if part == found[0][0]]
    if len(likeliest) > 1:
        return max(likeliest, key=lambda base: word(base).uses)
    return likeliest[0] if likeliest else None


def is_lemma(text: str) -> bool:
    return text in _tables()[0]


def word(known_lemma: str) -> Word:
    return Word(*map(int, _tables()[0][known_lemma].split(",")[1:]))


@lru_cache(maxsize=1 << 18)
def in_dictionary(tag: str) -> bool:
    """The paper's filter: WordNet has the tag, or every word of it."""
    return any(base_forms(tag)) or (" " in tag and all(map(in_dictionary, tag.split())))

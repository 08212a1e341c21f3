"""The words of other languages, each with the English senses that it most likely has as a tag."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, product

from scripts.lexicon import sources
from scripts.lexicon.english import English, spaced
from scripts.lexicon.readings import Reading
from tagrank_es.lexicon.table import Role

Affinities = dict[str, dict[str, float]]  # For each word, how well each sense translates it.

_UNLISTED = 1.9  # The frequency of a dictionary's word that the frequency list lacks.
_TRIANGULATED = 1.2  # The trust in a sense that comes through third languages.
_SENSES, _LEAST_SHARE = 3, 0.12
# A rare word is kept only for a popular sense: the least of frequency + log10(weight).
_LEAST_WORTH, _LEAST_WORTH_INFLECTED = 0.9, 2.9
_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
_HIRAGANA = re.compile("[\u3041-\u3096]+")
_ARTICLE = re.compile(r"^(to|a|an|the) ")
_FOREIGN_SCRIPTS = ("el", "ru", "uk", "bg", "ar", "he", "fa", "hi", "ja", "zh", "ko", "th")
# Wordnets that were made by machine have more mistakes.
_TRUST = dict.fromkeys(("sl", "id", "th", "pt", "ro", "ja", "ca", "es"), 0.4)


class Translator:
    """Weighs what the sources say of one language."""

    def __init__(self, language: str, english: English) -> None:
        self.language, self.english = language, english
        self.frequencies = sources.frequencies(language)
        self.affinities: Affinities = defaultdict(lambda: defaultdict(float))
        if language == "zh":  # The frequency list has simplified characters only.
            listed = self.frequencies
            self.frequencies = {
                old: listed[new] for old, new, _ in sources.cedict() if new in listed
            } | listed
        self._add_synsets(sources.wiktionary(language), 1.0)
        self._add_synsets(sources.wordnet_of(language), _TRUST.get(language, 0.6))
        self._add_emoji()
        self._add_emoji_keywords()
        if language == "zh":
            self._add_chinese()
        if language == "ko":
            self._add_korean()
        if language == "ja":
            self._add_japanese()

    def frequency(self, word: str) -> float:
        if " " in word or "-" in word:
            return min(max(min(map(self.frequency, re.split("[ -]", word))) - 1.5, _UNLISTED), 3.0)
        return self.frequencies.get(word, _UNLISTED if self.frequencies else 3.5)

    def readings(self) -> Iterator[Reading]:
        lemmas = {word: self._readings(word) for word in self.affinities if self._is_word(word)}
        for word, base in sources.inflections(self.language).items():
            if base not in self.affinities and word.startswith(base[:-1]):  # Such as Bäre for Bär.
                base = base[:-1]
            if base in self.affinities and base != word and len(word) > 2 and self._is_word(word):
                # A form that is a word of its own, too, has both meanings.
                for sense, affinity in self._nominal(base).items():
                    self.affinities[word][sense] += affinity * (0.5 if word in lemmas else 0.8)
                least = _LEAST_WORTH if word in lemmas else _LEAST_WORTH_INFLECTED
                lemmas[word] = self._readings(word, least)
        for readings in lemmas.values():
            yield from readings

    def best_words(self) -> dict[str, str]:
        """For each sense, the word that people would most likely write."""
        best: dict[str, tuple[float, str]] = {}
        for word, affinities in self.affinities.items():
            if self._is_word(word):
                for reading in self._readings(word)[:1]:
                    plainness = 0.3 if " " in word or _HIRAGANA.fullmatch(word) else 1
                    merit = plainness * affinities[reading.sense] * 10 ** (0.3 * reading.frequency), word
                    best[reading.sense] = max(best.get(reading.sense, merit), merit)
        return {sense: word for sense, (_, word) in best.items()}

    def _is_word(self, word: str) -> bool:
        is_transcribed = self.language in _FOREIGN_SCRIPTS and word.isascii()
        return (
            bool(word)
            and word.count(" ") < 4
            and not is_transcribed
            and not re.search(r"[\d,;/]|^-|-$", word)
        )

    def _nominal(self, word: str) -> dict[str, float]:
        """Nobody tags with the forms of verbs."""
        verbs = range(Role.DICTIONARY + 29, Role.DICTIONARY + 44)
        return {s: a for s, a in self.affinities[word].items() if self.english.role_of(s) not in verbs}

    def _readings(self, word: str, least: float = _LEAST_WORTH) -> list[Reading]:
        affinities, english = self.affinities[word], self.english
        scores = sorted(((a * english.popularity(s) ** 0.55, s) for s, a in affinities.items()), reverse=True)
        if not scores:
            return []
        top, likeliest = scores[0]
        frequency, scale = self.frequency(word), english.popularity(likeliest) * min(affinities[likeliest], 1)
        return [
            Reading(word, self.language, english.role_of(sense), sense, frequency, scale * score / top)
            for score, sense in scores[: _SENSES if frequency >= 3 else 1]
            if score >= _LEAST_SHARE * top and 10**frequency * scale * score / top >= 10**least
        ]

    def _add_synsets(self, words: dict[str, list[str]], trust: float) -> None:
        """Of a synset's words, the commoner are the likelier to be written for it."""
        for key, listed in words.items():
            weights = {word: 10 ** (0.3 * self.frequency(word)) for word in listed}
            scale = trust / (max(weights.values()) * sum(weights.values())) ** 0.5
            for word, weight in weights.items():
                affinities = self.affinities[word]
                for sense, share in self.english.senses_of(key).items():
                    affinities[sense] += scale * weight * share

    def _add_emoji(self) -> None:
        """Emoji are things that can be seen, and their names are everyday words."""
        in_english = sources.cldr_names("en")["emoji"]
        for emoji, name in sources.cldr_names(self.language)["emoji"].items():
            if emoji >= "\u2600" and name.count(" ") <= in_english.get(emoji, "").count(" ") + 1:
                self._add_glosses(name.casefold(), [in_english.get(emoji, "")], 0.7)

    def _add_emoji_keywords(self) -> None:
        """Two keywords of the same few emoji, and of no others, are likely to translate each other."""
        own, english = (_keywords(language) for language in (self.language, "en"))
        uses, english_uses = (Counter(chain.from_iterable(side.values())) for side in (own, english))
        pairs = Counter(pair for emoji in own for pair in product(own[emoji], english.get(emoji, ())))
        matches = defaultdict(list)
        for (word, gloss), together in pairs.items():
            matches[word].append((2 * together / (uses[word] + english_uses[gloss]), together, gloss))
        for word, found in matches.items():
            (dice, together, gloss), *others = sorted(found, reverse=True)
            if dice >= 0.5 and together > 1 and all(dice > other[0] for other in others):
                self._add_glosses(word, [gloss], 0.5 * dice)

    def _add_glosses(self, word: str, glosses: list[str], trust: float) -> None:
        for place, gloss in enumerate(glosses[:5]):
            text = spaced(_ARTICLE.sub("", gloss))
            is_tag = " " in text and self.english.counts.get(text.replace(" ", ""), 0) > 1
            if sense := self.english.senses.get(text, text if is_tag else ""):
                self.affinities[word][sense] += trust * (0.2 if gloss.startswith("to ") else 1) / (1 + place)

    def _add_chinese(self) -> None:
        for _, simplified, glosses in sources.cedict():
            self._add_glosses(simplified, glosses, 0.7)
        for traditional, simplified, _ in sources.cedict():
            if traditional != simplified and simplified in self.affinities:
                self.affinities[traditional] = self.affinities[simplified]

    def _add_korean(self) -> None:
        """Many Korean words are Chinese ones. Of those that sound alike, the commoner there are likelier."""
        glosses = {word: listed for word, _, is_common, listed in sources.edict() if is_common}
        in_chinese, in_japanese = sources.frequencies("zh"), sources.frequencies("ja")
        frequencies = {word: in_japanese.get(word, _UNLISTED) for word in glosses}
        for traditional, simplified, listed in sources.cedict():
            glosses[traditional] = [*glosses.get(traditional, [])[:2], *listed]
            frequencies[traditional] = max(frequencies.get(traditional, 0), in_chinese.get(simplified, 0))
        spellings = defaultdict(dict)
        for word, characters in sources.hanja():
            if characters in glosses:
                spellings[word][characters] = 10 ** frequencies[characters]
        for word, weights in spellings.items():
            for characters, weight in weights.items():
                self._add_glosses(word, glosses[characters], 0.4 * weight / sum(weights.values()))

    def _add_japanese(self) -> None:
        for word, reading, is_common, glosses in sources.edict():
            self._add_glosses(word, glosses, 0.8 if is_common else 0.25)
            # Many common words are also written by their sound, in either syllabary.
            for kana in {reading, reading.translate(_KATAKANA)} if is_common and len(reading) > 1 else ():
                if kana in self.frequencies:
                    self._add_glosses(kana, glosses[:2], 0.3 * 10 ** (0.3 * (self.frequency(word) - 4)))


def _keywords(language: str) -> dict[str, list[str]]:
    listed = sources.cldr_names(language)["keywords"]
    return {emoji: words.casefold().split(" | ") for emoji, words in listed.items()}


def triangulate(translators: dict[str, Translator]) -> None:
    """Give words the senses on which their translations into two or more third languages agree."""
    links: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for first, second in sources.WIKDICT:
        for word, other in sources.wikdict(first, second):
            links[first, word][second].add(other)
            links[second, other][first].add(word)
    found = []
    for (language, word), others in links.items():
        if len(others) > 1:
            votes = [_shares(translators[third].affinities, words) for third, words in sorted(others.items())]
            voters = sum(map(bool, votes))
            for sense in sorted({sense for vote in votes for sense in vote}):
                shares = [vote[sense] for vote in votes if sense in vote]
                if sum(shares) - max(shares) > 0.1:
                    found.append((language, word, sense, _TRIANGULATED * sum(shares) / voters))
    for language, word, sense, affinity in found:
        translators[language].affinities[word][sense] += affinity


def _shares(affinities: Affinities, words: set[str]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for word in sorted(filter(affinities.__contains__, words)):
        for sense, affinity in affinities[word].items():
            totals[sense] += affinity
    total = max(sum(totals.values()), 0.5)
    return {sense: affinity / total for sense, affinity in totals.items()}

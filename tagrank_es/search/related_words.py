"""English words that somebody may have meant by the one they typed."""

import re
from string import ascii_lowercase

from tagrank_es.lexicon import wordnet
from tagrank_es.lexicon.embedding import meanings

_ADJECTIVE = re.compile(r"([a-z]{2,}?)(?:y|en|ous)")
_LEAST_COSINE = 0.5  # Between their embeddings. It keeps "busy" from "bus".
_SHORTEST, _LONGEST, _MOST_SPELLINGS = 5, 20, 3


def noun_behind(sense: str) -> str | None:
    """The thing that an adjective says there is much of, or None.

    >>> noun_behind("foggy"), noun_behind("busy")
    ('fog', None)
    """
    if not (found := _ADJECTIVE.fullmatch(sense)) or not wordnet.is_lemma(sense):
        return None
    if not wordnet.CLASSES[wordnet.word(sense).word_class].startswith("adj"):
        return None
    stem = found[1]
    nouns = list(filter(wordnet.is_lemma, [stem, stem + "e", re.sub(r"(.)\1$", r"\1", stem)]))
    adjective, *others = meanings([sense, *nouns])[0]
    return next(
        (n for n, other in zip(nouns, others, strict=True) if adjective @ other >= _LEAST_COSINE), None
    )


def respellings(word: str) -> list[str]:
    """The commonest dictionary words that are one slip of the fingers away.

    >>> respellings("mountian")
    ['mountain']
    """
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isascii() and word.isalpha()) or wordnet.lemma(word):
        return []
    edits = set()
    for head, tail in ((word[:place], word[place:]) for place in range(1, len(word) + 1)):
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    uses = {edit: wordnet.word(lemma).uses for edit in edits if (lemma := wordnet.lemma(edit))}
    return sorted(uses, key=lambda edit: (-uses[edit], edit))[:_MOST_SPELLINGS]

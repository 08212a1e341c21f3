"""The text field for a team's own `multi_match`: a photo's search weights, written out as plain words.

BM25 scores a word higher the more often it stands in a field, whatever the analyser. So each word is repeated
more often the likelier it is. The text is long, so it is made when it is copied and never stored by tagrank.
"""

import math
from collections.abc import Mapping
from functools import lru_cache

from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.inference.categories import categories_of
from tagrank_es.methods.inference.spellings import Spellings
from tagrank_es.methods.inference.words import english_forms
from tagrank_es.search.weights import probability_of
from tagrank_es.settings import Settings

_MOST_REPEATS = 16


class TextField:
    """Writes the field for the photos of one collection. Threads may share it.

    Args:
        statistics: The collection's, which say how its owners spell each sense.
        settings: Those that the photos were ranked with.
    """

    def __init__(self, statistics: Statistics, settings: Settings) -> None:
        self._lexicon = Lexicon.load(settings.synonyms)
        self._forms = statistics.derive(Spellings, self._lexicon).forms
        self._words = lru_cache(maxsize=1 << 16)(self._words_of)

    def text(self, weights: Mapping[str, float]) -> str | None:
        """From a photo's stored `search_weights`. None if there is nothing to find."""
        repeats: dict[str, int] = {}
        for sense in sorted(weights, key=lambda sense: (-weights[sense], sense)):
            times = math.ceil(_MOST_REPEATS * probability_of(weights[sense]) ** 0.75)
            for word in self._words(sense):
                repeats.setdefault(word, times)
        return "".join([f"{word} " * times for word, times in repeats.items()])[:-1] or None

    def _words_of(self, sense: str) -> list[str]:
        """An analyser may neither stem nor join words, so each form that people type is there."""
        forms = [*english_forms(sense, self._lexicon), sense, *self._forms.get(sense, ())]
        forms += categories_of(self._lexicon).other_names.get(sense, ())
        return " ".join(forms).split()

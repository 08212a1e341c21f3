"""The text field for a team's own `multi_match`: a photo's search weights, written out as plain words.

BM25 scores a word higher the more often it stands in a field, whatever the analyser. So each word is repeated
more often the likelier it is. The text is long, so it is made when it is copied and never stored by tagrank.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.inference.deserved import words_of
from tagrank_es.methods.inference.spellings import Spellings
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

    def text(self, weights: Mapping[str, float], tags: Sequence[str]) -> str | None:
        """From a photo's stored `search_weights` and its tag keys. None if there is nothing to find."""
        texts = (
            (" ".join(self._forms.get(sense) or words_of(sense, self._lexicon)) + " ") * _repeats(weight)
            for sense, weight in sorted(weights.items())
        )
        return "".join(texts)[:-1] or None


@lru_cache(maxsize=2_048)
def _repeats(weight: float) -> int:
    return round(_MOST_REPEATS * probability_of(weight) ** 0.75 - 0.5)

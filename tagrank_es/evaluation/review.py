"""The order in which a person should judge tags, so that training learns most from each verdict.

Asking about scores near 0.5 is not enough: where the model is wrong, it is often wrong with confidence. So a
Gaussian process stands for the model's error, and each question is the one that would most reduce the
variance of that error over all the tags (active learning by variance reduction).
"""

import numpy as np
from msgspec import Struct

from tagrank_es.columns.arrays import Floats, Ints, logistic
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.store import Card
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.photo import tag_key
from tagrank_es.ranker import Ranker
from tagrank_es.search.relevance import relevance_of
from tagrank_es.settings import whole_number

MAX_SIZE = CANDIDATES = 1_000  # Tags.
_PHOTOS = 300  # That the candidates are taken from, unless more tags than that are wanted.
_REMEMBERED = 500  # The latest verdicts.
_TRUST = 0.5  # In the model's log odds, on a collection that it was not fitted to.
# Training holds a photo's unjudged tags to their scores, and a person has the picture in mind already.
_SAME_PHOTO = 3


class Doubt(Struct):
    """A tag that is worth a person's verdict, as it was typed, with its photo and its score."""

    photo: Card
    tag: str
    score: float


def review_queue(ranker: Ranker, size: int = 50) -> list[Doubt]:
    """The doubtful tags of public photos that have no verdict yet, most useful for training first.

    It reads the stored rankings of a few hundred photos, however large the collection is. It takes the
    verdicts so far into account, so ask again after every 50 or so.

    Args:
        ranker: A `Ranker` in memory, or `index.ranker()`.
        size: How many tags to give at most, up to 1,000.

    >>> from tagrank_es import Correction
    >>> ranker = Ranker([{"id": "1", "tags": ["dog"]}, {"id": "2", "tags": ["Heron"]}])
    >>> ranker.correct(Correction("confirm", "1", "dog"))
    >>> [(doubt.photo.id, doubt.tag) for doubt in review_queue(ranker)]
    [('2', 'Heron')]
    """
    whole_number("size", size, 1, MAX_SIZE)
    labels = ranker.corrections().labels
    verdicts = [(photo, tag, grade) for photo in labels for tag, grade in labels[photo].items()]
    doubts = [
        Doubt(card, tag.tag, tag.score)
        for card in _draw(ranker, max(size, _PHOTOS), seed=len(verdicts) // 25)
        if card.ranking
        for tag in (*card.ranking.tags, *card.ranking.removed)
        if tag.source == "user" and tag.score is not None and tag_key(tag.tag) not in labels.get(card.id, ())
    ][:CANDIDATES]
    if not doubts:
        return []
    asked = [
        (d.photo.id, tag_key(d.tag), relevance_of(d.score, ranker.method.gives_probabilities)) for d in doubts
    ]
    photos, tags, values = zip(*asked, *verdicts[-_REMEMBERED:], strict=True)
    senses = Lexicon.load(ranker.settings.synonyms).senses(SparseRows.of([[tag] for tag in tags]))
    order = review_order(SparseRows.of([photos]).ids, senses.ids, np.array(values), len(asked), size)
    return [doubts[place] for place in order]


def review_order(photos: Ints, tags: Ints, values: Floats, candidates: int, size: int) -> list[int]:
    """The places of the `size` most useful candidates, in order.

    Args:
        photos: A number for the photo of each tag. The candidates come first, and then the judged tags.
        tags: A number from zero up for each tag's name.
        values: For a candidate its relevance, and for a judged tag its verdict of 0 or 1.
        candidates: How many candidates there are.
        size: How many to choose.
    """
    relevance = values[:candidates].clip(0.001, 0.999)
    error = _Error(
        tags, _with_judged(np.log(relevance / (1 - relevance)), tags), size + len(tags) - candidates
    )
    for judged in range(candidates, len(tags)):
        error.learn(judged, values[judged])
    weights = error.weights() * (np.arange(len(tags)) < candidates)
    reach = np.square(error.covariances()) @ weights  # How much of all the error is bound up with each tag's.
    priority, order = np.where(np.isin(photos, photos[candidates:]), _SAME_PHOTO, 1.0), list[int]()
    for _ in range(min(size, candidates)):
        gains = (priority * reach * weights / (1 + weights * error.variances))[:candidates]
        gains[order] = -np.inf
        order.append(best := int(gains.argmax()))
        priority[photos == photos[best]] = _SAME_PHOTO
        change = error.condition(best, weights[best])
        reach -= change * (2 * error.times(weights * change) + change * (weights @ change**2))
    return order


class _Error:
    """A Gaussian process over the true log odds of some tags.

    The model's error has three parts: one that all tags share, one for like scores, and one for each name.
    The covariance is kept as the prior's, less the outer product of one vector for each observation.
    """

    def __init__(self, tags: Ints, log_odds: Floats, observations: int) -> None:
        self._means, scores = _TRUST * log_odds, log_odds.astype(np.float32)
        self._prior = 0.5 + np.exp(-np.square(scores[:, None] - scores) / 4) + (tags[:, None] == tags)
        self._changes, self._count = np.zeros((observations, len(tags)), np.float32), 0
        self.variances = self._prior.diagonal().astype(np.float64)

    def weights(self) -> Floats:
        """p(1 - p), which is how much a verdict on each tag tells."""
        return logistic(self._means) * logistic(-self._means)

    def covariances(self) -> Floats:
        return self._prior - self._changes[: self._count].T @ self._changes[: self._count]

    def times(self, vector: Floats) -> Floats:
        """The covariance matrix times a vector."""
        changes, vector = self._changes[: self._count], vector.astype(np.float32)
        return self._prior @ vector - (changes @ vector) @ changes

    def condition(self, tag: int, weight: float) -> Floats:
        """Take the tag as judged, whatever the verdict, and return the vector of that observation."""
        changes = self._changes[: self._count]
        change = (self._prior[tag] - changes[:, tag] @ changes) / np.sqrt(self.variances[tag] + 1 / weight)
        self._changes[self._count], self._count = change, self._count + 1
        self.variances -= change**2
        return change

    def learn(self, tag: int, verdict: float) -> None:
        """One step of Newton's method toward the verdict."""
        weight, expected = self.weights()[tag], logistic(self._means)[tag]
        scale = weight * np.sqrt(self.variances[tag] + 1 / weight)
        self._means = self._means + self.condition(tag, weight) * (verdict - expected) / scale


def _with_judged(log_odds: Floats, tags: Ints) -> Floats:
    """A verdict replaces the stored score, so a judged tag gets the mean of its name's candidates."""
    asked, judged = tags[: len(log_odds)], tags[len(log_odds) :]
    sums, counts = (np.bincount(asked, some, tags.max() + 1)[judged] for some in (log_odds, None))
    return np.concatenate([log_odds, (sums + log_odds.mean()) / (counts + 1)])


def _draw(ranker: Ranker, count: int, seed: int) -> list[Card]:
    """Random public photos of owners who are not muted, from the statistics' sample."""
    sample, muted = ranker.corpus.statistics().sample, np.array(list(ranker.corrections().muted), np.int64)
    wanted = (
        np.random.default_rng(seed)
        .permutation(sample.hashes[~np.isin(sample.owners, muted)])[:count]
        .tolist()
    )
    ids = ranker.corpus.public_ids(wanted)
    cards = ranker.store.cards([ids[photo] for photo in wanted if photo in ids])
    return [card for card in cards if card and not card.private]

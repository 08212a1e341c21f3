"""The order in which a person should judge tags, so that training learns most from each verdict."""

from msgspec import Struct

from tagrank_es.engines.store import Card
from tagrank_es.photo import tag_key
from tagrank_es.ranker import Ranker
from tagrank_es.search.relevance import relevances
from tagrank_es.settings import whole_number

MAX_SIZE = 1_000
_POOL = 2_000  # Photos.


class Doubt(Struct):
    """A tag that is worth a person's verdict, as it was typed, with its photo and its score."""

    photo: Card
    tag: str
    score: float


def review_queue(ranker: Ranker, size: int = 50) -> list[Doubt]:
    """The doubtful tags of public photos, most useful first."""
    whole_number("size", size, 1, MAX_SIZE)
    corrections, sample = ranker.corrections(), ranker.corpus.statistics().sample
    pairs = zip(sample.hashes[:_POOL].tolist(), sample.owners[:_POOL].tolist(), strict=True)
    ids = ranker.corpus.public_ids([photo for photo, owner in pairs if owner not in corrections.muted])
    doubts = []
    for card in ranker.store.cards([ids[key] for key in sorted(ids)]):
        if card and card.ranking and not card.private:
            tags, judged = card.ranking.tags + card.ranking.removed, corrections.labels.get(card.id, {})
            values = relevances(tags, ranker.settings)
            own = [
                (abs(values[tag_key(tag.tag)] - 0.5), Doubt(card, tag.tag, tag.score))
                for tag in tags
                if tag.source == "user" and tag.score is not None and tag_key(tag.tag) not in judged
            ]
            doubts += sorted(own, key=lambda pair: pair[0])[:1]
    return [doubt for _, doubt in sorted(doubts, key=lambda pair: pair[0])[:size]]

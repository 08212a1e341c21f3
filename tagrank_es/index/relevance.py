"""What `rerank` stores on a photo. docs/relevance-field.md promises all of this to teams' own queries."""

import math
from dataclasses import dataclass

import msgspec

from tagrank_es.elastic.client import Json
from tagrank_es.index.stored_settings import StoredSettings
from tagrank_es.photo import tag_key
from tagrank_es.results import RankedPhoto, RankedTag
from tagrank_es.settings import Settings

UNSCORED = 0.001
LOWEST = 0.002
RELEVANT, NOISY = 0.5, 0.1  # For the lists that dashboards chart.
_HALFWAY_SCORE = 10


def relevance_of(score: float | None, is_probability: bool) -> float:
    """Above 0 and at most 1, rising with the score: a sparse vector holds nothing else."""
    if score is None:
        return UNSCORED
    if not is_probability:
        positive = (score + math.hypot(score, 1)) / 2  # Near the score where that is large; never zero.
        score = positive / (positive + _HALFWAY_SCORE)
    return max(round(score, 6), LOWEST)


def relevances(tags: list[RankedTag], settings: Settings, added_too: bool = False) -> dict[str, float]:
    """By tag key, in the order given."""
    is_probability = settings.method == "learned"
    wanted = (tag for tag in tags if added_too or tag.source == "user")
    return {tag_key(tag.tag): relevance_of(tag.score, is_probability) for tag in wanted}


@dataclass(frozen=True)
class Stamp:
    stored: StoredSettings
    generation: int

    def current(self, new_only: bool = False) -> Json:
        """The query for the photos that need no new ranking. A photo that changes loses its old one."""
        terms = {"ranking.settings": self.stored.stamp} | (
            {} if new_only else {"ranking.generation": self.generation}
        )
        return {"bool": {"filter": [{"term": {field: value}} for field, value in terms.items()]}}

    def fields(self, photo: RankedPhoto, digest: int, private: bool, now: int) -> Json:
        """An update merges objects. So every key is set, and `relevance` is in a list, which it replaces."""
        settings, added_too = self.stored.settings, self.stored.added_tags
        own = searchable = {} if private else relevances(photo.tags + photo.removed, settings)
        if not private and (photo.removed or added_too):
            searchable = relevances(photo.tags, settings, added_too)
        scored = {tag: value for tag, value in own.items() if value != UNSCORED}
        best = next(iter(scored), None)
        ranking = {
            "time": now,
            "digest": digest,
            "settings": self.stored.stamp,
            "generation": self.generation,
            "tags": photo.tags,
            "removed": photo.removed,
            "best_tag": best,
            "best_score": best and scored[best],
            "mean": best and round(sum(scored.values()) / len(scored), 6),
            "scores": list(scored.values()),
            "relevant": [tag for tag, value in scored.items() if value >= RELEVANT],
            "noisy": [tag for tag, value in scored.items() if value < NOISY],
        }
        return {"relevance": [searchable] if searchable else [], "ranking": ranking}


def stored_ranking(photo_id: str, document: Json) -> RankedPhoto | None:
    ranking = document.get("ranking")
    return msgspec.convert({"id": photo_id} | ranking, RankedPhoto) if ranking else None

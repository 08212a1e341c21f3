"""The work on rankings that no single change calls for."""

from tagrank_es.elastic.schema.filters import none_of
from tagrank_es.elastic.state.definition import read_definition
from tagrank_es.elastic.state.snapshot import is_due, read_snapshot
from tagrank_es.elastic.state.store import State
from tagrank_es.index.migration import migrated
from tagrank_es.index.options import Pace, RerankOptions
from tagrank_es.index.rerank import Rerank
from tagrank_es.index.staleness import SettingsLike, present_stamp, scoring_for, usable


def review(
    state: State, pace: Pace, withdrawn: bool, settings: SettingsLike = None, added_tags: bool | None = None
) -> int:
    """Count the statistics again and rank what may not stay as it is, if there is cause. Returns how many.

    Those are the photos with no ranking or one on another scale, and, once photos have been `withdrawn` or
    changed, those that hold a tag which the public photos no longer give.
    """
    definition = migrated(state, read_definition(state.cluster, state.photos), pace)
    is_given = bool(settings) or added_tags is not None
    is_new = is_given and scoring_for(definition, settings, added_tags).stored != definition.ranking
    unusable = none_of(usable(present_stamp(definition), definition.muted))
    if (
        is_new
        or withdrawn
        or state.cluster.count(state.photos, unusable)
        or is_due(state, definition, read_snapshot(state))
    ):
        scoring = scoring_for(definition, settings, added_tags)  # Loading the method is slow.
        return Rerank(state, definition, scoring, RerankOptions(new_only=True, pace=pace)).run().ranked
    return 0

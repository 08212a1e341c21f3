"""Whether a tag was chosen for this photo, or pasted on many."""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Ints, places_in
from tagrank_es.methods.learned.features.declaration import Falling, FeatureGroup, Free
from tagrank_es.methods.learned.features.inputs import Inputs
from tagrank_es.photo import KINDS


class HabitFeatures(NamedTuple):
    share: Falling  # Of the owner's other photos, those that carry the tag.
    sure_share: Falling  # The same, held down where they are few.
    excess: Falling  # `sure_share`, less the share that is usual among the tag's other users.
    uses: Falling  # The logarithm of the number of other photos that carry it,
    photos: Free  # and of all those other photos.
    pasted: Falling  # The subjects that the owner puts on nearly every photo,
    pasted_with: Falling  # and the same for just a tag that is as much of a habit.
    of_collection: Free  # The share of all photos that are the owner's.


def _other_photos(inputs: Inputs) -> tuple[Ints, Flags]:
    """How many other photos each photo's owner has in the sample, and whether the photo is there itself."""
    usage, is_sampled = (
        inputs.sample.by_owner,
        places_in(inputs.sample.photos.hashes, inputs.batch.hashes) >= 0,
    )
    return np.maximum(usage.user_photos[places_in(usage.users, inputs.owners)] - is_sampled, 0), is_sampled


def _habits(inputs: Inputs) -> HabitFeatures:
    usage, rows = inputs.owner_usage, inputs.tags.rows
    photos, is_sampled = (column[rows] for column in _other_photos(inputs))
    uses = np.maximum(inputs.sample.by_owner.use_photos[usage.own_uses] - is_sampled, 0)
    sure, pasted = uses / (photos + 2), inputs.sample.pasted(inputs.owners)[rows]
    return HabitFeatures(
        share=uses / np.maximum(photos, 1),
        sure_share=sure,
        excess=sure - (usage.habit + sure) / (usage.users + 1),
        uses=np.log1p(uses),
        photos=np.log1p(photos),
        pasted=pasted,
        pasted_with=pasted * sure**3,
        of_collection=photos / max(len(inputs.sample.photos), 1),
    )


def _habit_reason(values: HabitFeatures, raises: bool) -> str | None:
    if raises:
        return "Its owner does not put it on every photo." if values.share < 0.5 else None
    if values.share >= 0.3:
        return f"Its owner puts it on {values.share:.0%} of their other photos."
    return "Its owner pastes the same tags on many photos." if values.pasted >= 1 else None


class ListFeatures(NamedTuple):
    size: Free  # In senses.
    copies: Falling  # The logarithm of the number of voices with nearly the same list.
    subjects: Free  # How many of the other tags are of each of these kinds.
    places: Free
    people: Free
    events: Free


_COUNTED_KINDS = [KINDS.index(kind) for kind in ("subject", "place", "person", "event")]


def _lists(inputs: Inputs) -> ListFeatures:
    own, rows = inputs.own_senses, inputs.tags.rows
    kinds = (inputs.kinds[:, _COUNTED_KINDS].T > 0.5) & inputs.is_own
    others = [inputs.tags.row_sums(flags)[rows] - flags for flags in kinds]
    return ListFeatures(own.sizes[rows].astype(np.float64), np.log(inputs.sample.copies(own))[rows], *others)


def _list_reason(values: ListFeatures, raises: bool) -> str | None:
    if raises:
        return "It is one of few tags." if values.size <= 8 else None
    if values.copies > 1:
        return "Nearly the same list of tags is on many other photos."
    return "It is one of many tags." if values.size > 8 else None


GROUPS = (
    FeatureGroup("habit", HabitFeatures, _habits, _habit_reason, lambda inputs: _other_photos(inputs)[0] > 0),
    FeatureGroup("list", ListFeatures, _lists, _list_reason),
)

"""Neighbour voting: how many of the nearest photos carry the tag's sense, set against chance."""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats
from tagrank_es.methods.learned.features.declaration import FeatureGroup, Free, Linear, Rising, View
from tagrank_es.methods.learned.features.inputs import Inputs, Votes
from tagrank_es.photo import Modality


class VisualVotes(NamedTuple):
    near: Rising  # The lift among k / 5 voters,
    middle: Rising  # k,
    far: Linear  # and 5 k.
    votes: Rising  # The logarithm of the votes among 5 k.


def _visual(inputs: Inputs) -> VisualVotes:
    votes = inputs.votes["visual"]
    return VisualVotes(votes.lift[0], votes.lift[1], votes.lift[2], np.log1p(votes.cast[2]))


def _has_visual_voters(inputs: Inputs) -> Flags:
    return inputs.has_voters("visual") & (inputs.views > View.TAGS.value)


class SettingVotes(NamedTuple):
    near: Rising  # The lift among k / 5 voters,
    middle: Rising  # and k.
    near_share: Rising
    share: Rising
    votes: Rising
    voters: Free


def _setting(modalities: tuple[Modality, ...], inputs: Inputs) -> SettingVotes:
    """The modalities largely share their voters, so the one that speaks most for a tag counts."""
    each = [_of_one(inputs.votes[modality]) for modality in modalities if modality in inputs.votes]
    most = reduce(np.fmax, each)
    return SettingVotes(*np.where(np.isnan(most), 0, most))


def _of_one(votes: Votes) -> Floats:
    """NaN where there are no voters."""
    cast, voters = votes.cast[:2], votes.voters[:2]
    values = np.concatenate([votes.lift[:2], cast / (voters + 1), np.log1p(cast[1:]), voters[1:]])
    return np.where(voters[1] > 0, values, np.nan)


def _reason(voters: str, values: VisualVotes | SettingVotes, raises: bool) -> str | None:
    if raises:
        is_true = max(values.near, values.middle) > 0
        return f"Other people's photos {voters} have it more often than chance." if is_true else None
    return f"{'Few' if values.votes else 'None'} of other people's photos {voters} have it."


def _setting_group(name: str, modalities: tuple[Modality, ...], voters: str) -> FeatureGroup[SettingVotes]:
    return FeatureGroup(
        name,
        SettingVotes,
        partial(_setting, modalities),
        partial(_reason, voters),
        lambda inputs: inputs.has_voters(*modalities),
        is_setting=True,
    )


GROUPS = (
    FeatureGroup(
        "visual_votes",
        VisualVotes,
        _visual,
        partial(_reason, "that look alike"),
        _has_visual_voters,
        View.CONCEPTS,
    ),
    _setting_group("place_votes", ("place", "event", "geo"), "taken nearby or in similar places"),
    _setting_group("caption_votes", ("caption",), "with a similar caption"),
)

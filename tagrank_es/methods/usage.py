"""Who uses each tag in the snapshot's sample. A user, such as an owner or a voice, counts once for a tag."""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled, places_in
from tagrank_es.columns.sparse import SparseRows


class Usage(NamedTuple):
    """For each entry of some tag lists, what the users other than its own do with its tag."""

    ids: Ints  # In the sample's vocabulary, or -1.
    own_uses: Ints  # The number of its own user's use of the tag, or -1.
    users: Ints
    weight: Floats  # Of those users.
    habit: Floats  # The share of a user's photos that carry it, summed over those users.
    chance: Floats  # That a photo of any other user carries it.


class TagUsage:
    """A *use* is one user with one tag. The first of its photos stands for it, and gives it its weight.

    Each array by use or by tag has one more place, so that the number -1 finds a use or tag of nobody's.

    Args:
        tags: The sample's tags, with none twice in a row.
        users: For each photo, a hash of its user.
        weights: For each photo, what its tags count for. By default, 1.
    """

    def __init__(self, tags: SparseRows, users: Ints, weights: Floats | None = None) -> None:
        self.tags, self.size = tags, len(tags.names) + 1
        self.users, self.user_of_photo, photos = np.unique(users, return_inverse=True, return_counts=True)
        self.user_photos = np.append(photos, 0)
        codes = self.user_of_photo[tags.rows] * self.size + tags.ids
        self._codes, firsts, self.use_of_entry, counts = np.unique(
            codes, return_index=True, return_inverse=True, return_counts=True
        )
        self.use_photos, self.use_rows = np.append(counts, 0), np.append(tags.rows[firsts], -1)
        self.use_tags = np.append(tags.ids[firsts], self.size - 1)
        rows = self.use_rows[:-1]
        self.use_weights = np.append(np.ones(len(rows)) if weights is None else weights[rows], 0)
        self.use_habits = np.append(counts / photos[self.user_of_photo[rows]], 0)
        self.tag_users = np.bincount(self.use_tags[:-1], minlength=self.size)
        self.tag_weights = np.bincount(self.use_tags, self.use_weights).astype(np.float64)
        self.tag_habits = np.bincount(self.use_tags, self.use_habits).astype(np.float64)

    def of(self, tags: SparseRows, users: Ints) -> Usage:
        """For photos with these tags and these users."""
        ids, own = tags.ids_in(self.tags.numbering), places_in(self.users, users)
        return Usage(
            ids,
            *_leave_own_out(
                (ids, own[tags.rows]),
                (self._codes, self.use_weights, self.use_habits),
                (self.tag_users, self.tag_weights, self.tag_habits),
                len(self.users),
            ),
        )


def distinct(tags: SparseRows) -> SparseRows:
    """Each row with each of its names once."""
    return tags.where(_is_first(tags.starts, tags.ids, len(tags.names)))


@compiled
def _is_first(starts: Ints, ids: Ints, names: int) -> Flags:
    flags, last_row = np.empty(len(ids), np.bool_), np.full(names, -1)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            flags[entry] = last_row[ids[entry]] != row
            last_row[ids[entry]] = row
    return flags


@compiled
def _leave_own_out(
    asked: tuple[Ints, Ints],
    uses: tuple[Ints, Floats, Floats],
    totals: tuple[Ints, Floats, Floats],
    everyone: int,
) -> tuple[Ints, Ints, Floats, Floats, Floats]:
    (ids, own_users), (codes, use_weights, use_habits), (tag_users, tag_weights, tag_habits) = (
        asked,
        uses,
        totals,
    )
    own_uses, users = np.full(len(ids), -1), np.zeros(len(ids), np.int64)
    weight, habit, chance = np.zeros(len(ids)), np.zeros(len(ids)), np.zeros(len(ids))
    for entry, tag in enumerate(ids):
        code = own_users[entry] * len(tag_users) + tag
        use = np.searchsorted(codes, code)
        if use < len(codes) and codes[use] == code:
            own_uses[entry] = use
        users[entry] = tag_users[tag] - (own_uses[entry] >= 0)
        if users[entry]:
            weight[entry] = tag_weights[tag] - use_weights[own_uses[entry]]
            habit[entry] = tag_habits[tag] - use_habits[own_uses[entry]]
            chance[entry] = habit[entry] / (everyone - (own_users[entry] >= 0))
    return own_uses, users, weight, habit, chance

"""How suspect each owner is: the sum of five signals, whose weights were set on planted rings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Floats, Ints, logistic
from tagrank_es.evaluation.audit.results import OwnerTag, SuspectOwner, SuspectRing
from tagrank_es.evaluation.audit.rings import find_rings
from tagrank_es.evaluation.audit.uses import Uses, count_distinct

LEAST_SCORE = 1  # Of an owner who is listed, and half of it of a signal that is given as a reason.
_SPAM_SHARES = (0.1, 0.5)  # Of an owner's tags, under the two hypotheses that are tested.
_MOST_PHOTOS = 60  # More photos by one owner add no certainty.
_USUAL_UNSUPPORTED = 8  # Tags a photo.
_RARE, _USUAL_BORROWED = 10, 0.3  # A rare tag has so many users at most; and their share of an owner's tags.
_PASTED_WEIGHT, _STUFFED_WEIGHT, _BORROWED_WEIGHT = 0.25, 0.2, 2
_TAGS_SHOWN, _PHOTOS_SHOWN = 10, 3


class _Signal(NamedTuple):
    scores: Floats  # For each owner,
    weights: Floats  # and for each of their tags, its part in that.


class Suspects:
    """The owners and the rings of a collection, worst first."""

    def __init__(self, uses: Uses) -> None:
        self._uses, self._habits = uses, uses.habits
        self._content, self._fit = uses.habits.mean(uses.is_content), uses.habits.mean(uses.fit)
        self._unexplained = logistic(0.6 - 2 * uses.habits.mean(uses.place_fit))  # By where the photos are.
        self._repeated = uses.habits.repeats * uses.habits.mean(uses.is_content & ~uses.is_attested)
        self._repeated *= uses.habits.is_known
        self._regions = count_distinct(uses.owners, uses.region, len(uses.photos))
        self._rings = find_rings(uses, self._repeated, self._unexplained)
        self._ring_of = {m: n for n, ring in enumerate(self._rings, 1) for m in ring.members.tolist()}
        self._signals = {
            "ring": self._ring(),
            "misplaced": self._misplaced(),
            "pasted": self._pasted(),
            "stuffed": self._stuffed(),
            "borrowed": self._borrowed(),
        }

    def owners(self, limit: int) -> Iterator[SuspectOwner]:
        scores = np.sum([signal.scores for signal in self._signals.values()], axis=0)
        listed = np.flatnonzero((scores >= LEAST_SCORE) & np.array(self._uses.owner_names, np.bool_))
        return map(self._describe, listed[np.argsort(-scores[listed], kind="stable")[:limit]].tolist())

    def rings(self) -> Iterator[SuspectRing]:
        for number, ring in enumerate(self._rings, 1):
            members = np.isin(self._uses.owners, ring.members)
            yield SuspectRing(
                number,
                round(ring.strength, 1),
                sorted(self._uses.owner_names[member] or "" for member in ring.members.tolist()),
                [self._uses.tags.names[tag] for tag in ring.tags.tolist()],
                int(members.sum()),
                len(set(self._uses.region[members].tolist()) - {-1}),
            )

    def _ring(self) -> _Signal:
        scores, weights = np.zeros(len(self._uses.photos)), np.zeros(len(self._fit))
        for ring in self._rings:
            scores[ring.members] = ring.strength
            shared = np.isin(self._habits.owners, ring.members) & np.isin(self._habits.tags, ring.tags)
            weights[shared] = self._habits.shares[shared]
        return _Signal(scores, weights)

    def _misplaced(self) -> _Signal:
        """The log-likelihood ratio that some of the owner's tags were drawn at random, against none.

        One owner's uses are far from independent, so repeats and large totals are damped.
        """
        habits = self._habits
        photos = np.minimum(habits.photos, habits.shares * _MOST_PHOTOS)
        counts = self._content * habits.is_known * np.sqrt(photos)
        ratios = [counts * np.log(1 - share + share * np.exp(-self._fit)) for share in _SPAM_SHARES]
        best = np.max(list(map(self._by_owner, ratios)), axis=0).clip(0)
        return _Signal(best / (self._by_owner(counts) + 5) ** 0.25, ratios[0])

    def _pasted(self) -> _Signal:
        """Tags that are repeated from region to region, and that neither the place nor other tags explain."""
        spread = np.log(self._habits.regions.clip(1))
        weights = _PASTED_WEIGHT * self._repeated * spread * self._unexplained * logistic(1 - 1.5 * self._fit)
        return _Signal(self._by_owner(weights), weights * (self._habits.shares >= 0.25))

    def _stuffed(self) -> _Signal:
        """Long lists of tags that nothing supports, however rare those are."""
        photos, unsupported = self._uses.photos, self._habits.shares * self._content * (self._fit < 0.5)
        excess = (self._by_owner(unsupported) - _USUAL_UNSUPPORTED).clip(0)
        return _Signal(_STUFFED_WEIGHT * excess * photos / (photos + 3), unsupported)

    def _borrowed(self) -> _Signal:
        """Rare tags that others use just on unrelated photos. One tells little, but a majority does."""
        habits = self._habits
        borrowed = self._content * (habits.users > 1) * (habits.users <= _RARE) * (self._fit < 0.1)
        tags = self._by_owner(np.ones(len(borrowed)))
        excess = (self._by_owner(borrowed) - _USUAL_BORROWED * tags).clip(0)
        return _Signal(_BORROWED_WEIGHT * excess / np.sqrt(tags + 10), borrowed)

    def _by_owner(self, weights: Floats) -> Floats:
        return np.bincount(self._habits.owners, weights, len(self._uses.photos)).astype(np.float64)

    def _describe(self, owner: int) -> SuspectOwner:
        uses, habits, own = self._uses, self._habits, self._habits.of(owner)
        scores = {name: float(signal.scores[owner]) for name, signal in self._signals.items()}
        telling = {
            name: _heaviest(own, self._signals[name].weights)
            for name in sorted(scores, key=lambda name: -scores[name])
            if scores[name] >= min(LEAST_SCORE / 2, max(scores.values()))
        }
        shown = list(dict.fromkeys(entry for some in telling.values() for entry in some.tolist()))
        return SuspectOwner(
            uses.owner_names[owner] or "",
            round(sum(scores.values()), 1),
            int(uses.photos[owner]),
            int(self._regions[owner]),
            round(float(habits.shares[own].sum()), 1),
            self._ring_of.get(owner),
            {name: round(score, 1) for name, score in scores.items()},
            [self._reason(name, owner, entries) for name, entries in telling.items()],
            [
                OwnerTag(uses.tags.names[habits.tags[e]], int(habits.photos[e]), int(habits.regions[e]))
                for e in shown
            ],
            self._examples(shown),
        )

    def _reason(self, signal: str, owner: int, entries: Ints) -> str:
        tags = ", ".join(self._uses.tags.names[tag] for tag in self._habits.tags[entries[:4]].tolist())
        example = f": {tags}" if tags else ""
        if signal == "ring":
            number = self._ring_of[owner]
            others = len(self._rings[number - 1].members) - 1
            return f"shares tags with the {others} others in ring {number}{example}"
        if signal == "misplaced":
            return f"uses tags where other owners do not{example}"
        if signal == "borrowed":
            return f"takes rare tags from other owners' unrelated photos{example}"
        if signal == "pasted":
            return f"repeats tags across {self._regions[owner]} regions{example}"
        unsupported = self._signals[signal].weights[self._habits.of(owner)].sum()
        return f"has {unsupported:.0f} unsupported tags a photo{example}"

    def _examples(self, entries: list[int]) -> list[str]:
        """The photos on which these tags of one owner fit worst."""
        found = np.flatnonzero(np.isin(self._habits.of_use, entries))
        rows, places = np.unique(self._uses.tags.rows[found], return_inverse=True)
        misfit = np.bincount(places, logistic(-self._uses.fit[found]))
        return [
            self._uses.ids[row] for row in rows[np.argsort(-misfit, kind="stable")[:_PHOTOS_SHOWN]].tolist()
        ]


def _heaviest(entries: Ints, weights: Floats) -> Ints:
    """Those that count for at least a fifth of the heaviest."""
    entries = entries[weights[entries] > weights[entries].max(initial=0) / 5]
    return entries[np.argsort(-weights[entries], kind="stable")[:_TAGS_SHOWN]]

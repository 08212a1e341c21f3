"""A collection's tags as arrays, with one entry for each use of a tag on a photo."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.batch import coordinates_of, owner_hashes, stable_hashes
from tagrank_es.columns.sparse import RowStack, SparseRows
from tagrank_es.concepts.cells import cell_concepts, in_space
from tagrank_es.corrections import Corrections
from tagrank_es.engines.store import Card
from tagrank_es.evaluation.audit.association import association
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.photo import KINDS, tag_key
from tagrank_es.runtime.parallel import chunks
from tagrank_es.search.relevance import relevances
from tagrank_es.settings import Settings

MOST_TAGS = 100  # Of one photo. The pairs of tags grow with the square of this.
_REGION_METRES = (100_000, 500_000)
# Tags of these kinds are rightly the same on unrelated photos, and nobody takes them for a photo's content.
_NOT_CONTENT = [KINDS.index(kind) for kind in ("gear", "admin", "time", "style")]
# Of the regions and of the other tags. They add up to more than 1, as each is a mean of smoothed evidence.
_FIT_WEIGHTS = (0.5, 1.5)
_FEWEST_USERS = 3  # Of a tag that can be judged. Rarer ones are mostly personal.
_NOT_LETTERS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Uses:
    """The photos are sorted by hash, so that neither the engine nor the input's order counts."""

    ids: list[str]
    owners: Ints  # Places in `owner_names`.
    owner_names: list[str | None]  # A photo with no owner is its own, with no name.
    regions: SparseRows  # For each photo with a location, a small map cell and then a large one.
    tags: SparseRows  # Keys, weighted by their relevance, which is NaN where there is none.
    is_content: Flags  # For each entry of `tags`.
    is_attested: Flags  # Whether the title has the tag, or a person has confirmed it.

    @classmethod
    def of(cls, cards: Iterable[Card], settings: Settings, corrections: Corrections) -> "Uses":
        """Muted owners and rejected tags have been dealt with, so they are left out."""
        ids, owners, places, attested, tags = [], [], [coordinates_of([])], [], RowStack()
        for some in chunks(cards, 10_000):
            ids += [card.id for card in some]
            owners += [card.owner for card in some]
            places.append(coordinates_of(card.location for card in some))
            rows = [_relevances(card, settings, corrections.labels.get(card.id, {})) for card in some]
            tags.add(SparseRows.weighted(rows))
            attested.append(_attested(some, rows, corrections))
        hashes, every = stable_hashes(ids), tags.finish()
        owned = owner_hashes(owners, hashes)
        order = np.argsort(hashes)
        order = order[~np.isin(owned[order], np.array(list(corrections.muted), np.int64))]
        _, firsts, numbers = np.unique(owned[order], return_index=True, return_inverse=True)
        flags = replace(every, weights=np.concatenate([np.zeros(0), *attested]))
        kept, points = _alphabetical(every.take(order)), in_space(*np.concatenate(places)[order].T)
        return cls(
            [ids[row] for row in order.tolist()],
            numbers,
            [owners[row] for row in order[firsts].tolist()],
            cell_concepts(points, [(metres,) * 3 for metres in _REGION_METRES]),
            kept,
            ~np.isin(Lexicon.load(settings.synonyms).kinds(kept), _NOT_CONTENT),
            flags.take(order).weights > 0,
        )

    @cached_property
    def photos(self) -> Ints:
        """How many each owner has."""
        return np.bincount(self.owners)

    @cached_property
    def region(self) -> Ints:
        """Each photo's small region, or -1."""
        numbers, located = np.full(len(self.ids), -1), self.regions.sizes > 0
        numbers[located] = self.regions.ids[self.regions.starts[:-1][located]]
        return numbers

    @cached_property
    def place_fit(self) -> Floats:
        """For each use, how well the tag goes with the photo's regions. See `association`."""
        return association(self.tags, self.regions, self.owners)

    @cached_property
    def tag_fit(self) -> Floats:
        """The same for the photo's other tags."""
        return association(self.tags, self.tags, self.owners)

    @cached_property
    def fit(self) -> Floats:
        """For each use, the log of how much likelier the tag is on this photo than on a random one."""
        fit = _FIT_WEIGHTS[0] * self.place_fit + _FIT_WEIGHTS[1] * self.tag_fit
        return np.where(self.is_attested, fit.clip(1), fit)

    @cached_property
    def habits(self) -> "Habits":
        width = np.int64(max(len(self.tags.names), 1))
        codes = self.owners[self.tags.rows] * width + self.tags.ids
        pairs, of_entry, photos = np.unique(codes, return_inverse=True, return_counts=True)
        owners, tags = np.divmod(pairs, width)
        regions = count_distinct(of_entry, self.region[self.tags.rows], len(pairs))
        users, shares = np.bincount(tags)[tags], photos / self.photos[owners]
        return Habits(owners, tags, photos, shares, regions, users, users >= _FEWEST_USERS, of_entry)


@dataclass(frozen=True)
class Habits:
    """One entry for each owner and each tag that they use, in the order of the owners."""

    owners: Ints
    tags: Ints
    photos: Ints  # Of that owner with that tag,
    shares: Floats  # their share of the owner's photos,
    regions: Ints  # and the small regions in which those were taken.
    users: Ints  # All the owners who use the tag.
    is_known: Flags  # Whether those are enough to judge by.
    of_use: Ints  # For each use, its entry here.

    @property
    def repeats(self) -> Floats:
        """As `shares`, but without the first photo, since one use is no habit."""
        return self.shares * (1 - 1 / self.photos)

    def of(self, owner: int) -> Ints:
        """One owner's entries."""
        return np.arange(*self.owners.searchsorted([owner, owner + 1]))

    def mean(self, of_uses: Floats | Flags) -> Floats:
        return np.bincount(self.of_use, of_uses, len(self.photos)) / self.photos


def count_distinct(groups: Ints, values: Ints, size: int) -> Ints:
    """For each of `size` groups, how many different values it has. A value of -1 is none."""
    width = np.int64(values.max(initial=0) + 1)
    return np.bincount(np.unique((groups * width + values)[values >= 0]) // width, minlength=size)


def _alphabetical(tags: SparseRows) -> SparseRows:
    return replace(tags, ids=tags.alphabetical_ranks()[tags.ids].astype(np.int32), names=sorted(tags.names))


def _relevances(card: Card, settings: Settings, labels: dict[str, int]) -> dict[str, float]:
    ranked = card.ranking.tags + card.ranking.removed if card.ranking else []
    known = relevances([tag for tag in ranked if tag.score is not None], settings)
    return {key: known.get(key, np.nan) for key in map(tag_key, card.tags[:MOST_TAGS]) if labels.get(key, 1)}


def _attested(cards: Sequence[Card], rows: Sequence[Iterable[str]], corrections: Corrections) -> Flags:
    flags = []
    for card, tags in zip(cards, rows, strict=True):
        title, confirmed = _NOT_LETTERS.sub("", tag_key(card.title)), corrections.labels.get(card.id, ())
        flags += [tag in confirmed or (len(tag) > 2 and tag.replace(" ", "") in title) for tag in tags]
    return np.array(flags, np.bool_)

"""Everything that the learned method knows of each tag on each photo, as named columns.

A column's name starts with its kind of evidence. Model files name the columns that they use, so a
column never changes its meaning without a new model format.
"""

from operator import lt
from typing import Any, NamedTuple

import numpy as np

from tagrank_es.arrays import Flags, Floats, Ints
from tagrank_es.bags import Bags
from tagrank_es.corpus.voters import Voters
from tagrank_es.photo import Modality
from tagrank_es.scoring.image_text import ImageText
from tagrank_es.scoring.learned.company import Company
from tagrank_es.scoring.learned.looks import Likeness, concept_looks, vector_looks
from tagrank_es.scoring.learned.match import MATCH, first_tags, main_concepts, match
from tagrank_es.scoring.learned.sight import see
from tagrank_es.scoring.learned.witnesses import Usage, Witnesses
from tagrank_es.scoring.learned.words import SPELLING, Words, describe
from tagrank_es.scoring.poll import Poll
from tagrank_es.settings import MAX_K
from tagrank_es.vision import DESCRIPTOR

# How much can be seen of a photo. Each view has its own trees.
VIEWS = ("tags", "concepts", "vectors", "vision")

# Common kinds of scene and place are all in a pool this size, and a larger one ranks no better.
POOLS: dict[Modality, int] = {"visual": 80_000, "geo": 80_000}

Columns = dict[str, Floats]


class Votes(NamedTuple):
    """One modality's, as [depth, entry]."""

    cast: Ints
    voters: Ints
    expected: Floats

    @property
    def lift(self) -> Floats:
        return np.log((self.cast + 0.5) / (self.expected + 0.5))


class Evidence(NamedTuple):
    tags: Bags
    words: Words
    views: Ints  # For each entry, a place in VIEWS.
    columns: Columns
    votes: dict[Modality, Votes]
    usage: Usage


def gather(poll: Poll, tags: Bags, modalities: tuple[Modality, ...], *, company: bool = False) -> Evidence:
    """The company of a tag is looked at where nothing can be seen of a photo, or if `company` is set."""
    batch, views = poll.batch, np.zeros(len(poll.batch), np.int64)
    if "visual" in modalities:
        views[batch.has_concepts("visual")] = VIEWS.index("concepts")
        # Colour and texture say too little of what a photo shows: ranking is better without them.
        views[batch.has_vector("visual") & (batch.vector_model != DESCRIPTOR)] = VIEWS.index("vectors")
    usage, words = poll.statistics.derive(Witnesses.of).usage(poll, tags), describe(tags.names)
    votes = _votes(poll, tags, modalities, usage)
    columns = {
        **_named("word", SPELLING, words.spelling.T.take(tags.ids, axis=1)),
        "use.owners": np.log1p(usage.owners),
        "use.share": usage.shares,
        "use.everyone": np.full(len(tags.ids), np.log1p(usage.everyone)),
        **_list_columns(batch.tags, tags),
    }
    if (wanted := (company | (views == 0))[tags.rows]).any():
        columns |= _spread(
            _company_columns(poll, tags.where(wanted), words.meaning, usage.where(wanted)), wanted
        )
    if views.any():
        columns |= _visual_columns(poll, tags, usage, votes.get("visual"))
        columns |= _named("shown", MATCH, match(tags, words.meaning, main_concepts(batch.autotags)))
        columns["shown.any"] = batch.has_concepts("visual")[tags.rows].astype(np.float64)
    return Evidence(tags, words, views[tags.rows], columns, votes, usage)


def with_sight(evidence: Evidence, poll: Poll, model: ImageText, wanted: Flags | None) -> Evidence:
    has_vector = poll.batch.has_vector("visual")[evidence.tags.rows]
    seen = (
        has_vector
        & ("visual" in (poll.settings.modalities or ["visual"]))
        & (True if wanted is None else wanted)
    )
    if not seen.any():
        return evidence
    sight = _spread(_fields("sight", see(model, poll, evidence.tags.where(seen))), seen)
    views = np.where(seen, VIEWS.index("vision"), evidence.views)
    return evidence._replace(views=views, columns=evidence.columns | sight)


def find_voters(poll: Poll, modalities: tuple[Modality, ...]) -> dict[Modality, Voters]:
    _, k, deepest = _depths(poll)
    wanted = {modality: deepest if modality == "visual" else k for modality in modalities}
    return poll.voters(wanted, pools=POOLS)


def _depths(poll: Poll) -> list[int]:
    return [-(-poll.settings.k // 5), poll.settings.k, min(5 * poll.settings.k, MAX_K)]


def _votes(poll: Poll, tags: Bags, modalities: tuple[Modality, ...], usage: Usage) -> dict[Modality, Votes]:
    ballots, depths = find_voters(poll, modalities), _depths(poll)
    counts = poll.corpus.count_votes(tags, list(ballots.values()), depths)
    votes = {}
    for (modality, ballot), cast in zip(ballots.items(), counts, strict=True):
        voters = np.minimum(ballot.found[tags.rows], np.array(depths)[:, None])
        votes[modality] = Votes(cast, voters, voters * usage.shares)
    return votes


def _list_columns(own: Bags, tags: Bags) -> Columns:
    """A tag's place on the owner's list, or -1 where it has none or the list comes sorted."""
    names, is_descent = own.entry_names(), own.positions > 0
    is_descent[1:] &= np.fromiter(map(lt, names[1:], names), np.bool_)
    sizes, positions = own.sizes[tags.rows], tags.positions
    telling = (positions < sizes) & ((own.row_sums(is_descent) > 0) | (own.sizes < 3))[tags.rows]
    return {
        "list.size": sizes.astype(np.float64),
        "list.place": np.where(telling, positions, -1.0),
        "list.share": np.where(telling, positions / np.maximum(sizes - 1, 1), -1.0),
    }


def _company_columns(poll: Poll, tags: Bags, meaning: Floats, usage: Usage) -> Columns:
    own = poll.batch.tags.where((tags.sizes > 0)[poll.batch.tags.rows]).compact()
    fit = poll.statistics.derive(Company).fit(poll, own, tags, usage)
    nearness = match(tags, meaning, first_tags(own), skip_own=True)
    return _fields("company", fit) | _named("company", MATCH[:2], nearness)


def _visual_columns(poll: Poll, tags: Bags, usage: Usage, votes: Votes | None) -> Columns:
    nothing = np.zeros((4, len(tags.ids)))
    columns = _named("votes", ("near", "middle", "far"), votes.lift if votes else nothing)
    columns["votes.count"] = np.log1p(votes.cast[-1]) if votes else nothing[0]
    for kind, present, derive in (
        ("looks", "visual" in poll.batch.concepts, concept_looks),
        ("vector", "visual" in poll.batch.vectors, vector_looks),
    ):
        looks = poll.statistics.derive(derive) if present else None
        columns |= _fields(kind, looks.likeness(poll.batch, tags, usage) if looks else Likeness(*nothing))
    return columns


def _spread(columns: Columns, entries: Flags) -> Columns:
    """From the flagged entries to all, with 0 for the others."""
    if entries.all():
        return columns
    table = np.zeros((len(columns), len(entries)))
    table[:, entries] = list(columns.values())
    return dict(zip(columns, table, strict=True))


def _named(kind: str, names: tuple[str, ...], rows: Any) -> Columns:
    return {f"{kind}.{name}": row for name, row in zip(names, rows, strict=False)}


def _fields(kind: str, record: Any) -> Columns:
    return _named(kind, record._fields, record)

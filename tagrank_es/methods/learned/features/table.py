"""Everything that the learned method knows of each tag on each photo, as named columns.

A column's name starts with its kind of evidence. Model files name the columns that they use, so a
column never changes its meaning without a new model format.
"""

from operator import lt
from typing import Any, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.counting import count_votes
from tagrank_es.engines.protocol import photos_as_owners, real_owners
from tagrank_es.engines.voters import Voters
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.image_text import ImageText
from tagrank_es.methods.learned.features.centroids import Likeness, concept_looks, vector_looks
from tagrank_es.methods.learned.features.cooccurrence import Cooccurrence
from tagrank_es.methods.learned.features.embedding_match import MATCH, first_tags, main_concepts, match
from tagrank_es.methods.learned.features.image_text import see
from tagrank_es.methods.learned.features.owner_tags import OwnerTagStatistics, Usage
from tagrank_es.methods.learned.features.words import SPELLING, Words, describe
from tagrank_es.photo import Modality
from tagrank_es.settings import MAX_K
from tagrank_es.vision import DESCRIPTOR

# How much can be seen of a photo. Each view has its own trees.
VIEWS = ("tags", "concepts", "vectors", "vision")

Columns = dict[str, Floats]


class Votes(NamedTuple):
    """One modality's, as [depth, entry]."""

    cast: Ints
    voters: Ints
    expected: Floats

    @property
    def lift(self) -> Floats:
        return np.log((self.cast + 0.5) / (self.expected + 0.5))


class Features(NamedTuple):
    tags: SparseRows
    words: Words
    views: Ints  # For each entry, a place in VIEWS.
    columns: Columns
    votes: dict[Modality, Votes]
    usage: Usage


def gather(
    context: QueryContext, tags: SparseRows, modalities: tuple[Modality, ...], *, company: bool = False
) -> Features:
    """The company of a tag is looked at where nothing can be seen of a photo, or if `company` is set."""
    batch, views = context.batch, np.zeros(len(context.batch), np.int64)
    if "visual" in modalities:
        views[batch.has_concepts("visual")] = VIEWS.index("concepts")
        # Colour and texture say too little of what a photo shows: ranking is better without them.
        views[batch.has_vector("visual") & (batch.vector_model != DESCRIPTOR)] = VIEWS.index("vectors")
    usage, words = context.statistics.derive(OwnerTagStatistics.of).usage(context, tags), describe(tags.names)
    votes = _votes(context, tags, modalities, usage)
    columns = {
        **_named("word", SPELLING, words.spelling.T.take(tags.ids, axis=1)),
        "use.owners": np.log1p(usage.owners),
        "use.share": usage.shares,
        "use.everyone": np.full(len(tags.ids), np.log1p(usage.everyone)),
        **_list_columns(batch.tags, tags),
    }
    if (wanted := (company | (views == 0))[tags.rows]).any():
        columns |= _spread(
            _company_columns(context, tags.where(wanted), words.meaning, usage.where(wanted)), wanted
        )
    if views.any():
        columns |= _visual_columns(context, tags, usage, votes.get("visual"))
        columns |= _named("shown", MATCH, match(tags, words.meaning, main_concepts(batch.autotags)))
        columns["shown.any"] = batch.has_concepts("visual")[tags.rows].astype(np.float64)
    return Features(tags, words, views[tags.rows], columns, votes, usage)


def with_sight(evidence: Features, context: QueryContext, model: ImageText, wanted: Flags | None) -> Features:
    has_vector = context.batch.has_vector("visual")[evidence.tags.rows]
    seen = (
        has_vector
        & ("visual" in (context.settings.modalities or ["visual"]))
        & (True if wanted is None else wanted)
    )
    if not seen.any():
        return evidence
    sight = _spread(_fields("sight", see(model, context, evidence.tags.where(seen))), seen)
    views = np.where(seen, VIEWS.index("vision"), evidence.views)
    return evidence._replace(views=views, columns=evidence.columns | sight)


def find_voters(context: QueryContext, modalities: tuple[Modality, ...]) -> dict[Modality, Voters]:
    _, k, deepest = _depths(context)
    wanted = {modality: deepest if modality == "visual" else k for modality in modalities}
    return context.voters(
        wanted, sample_owners=real_owners if context.statistics.by_owner else photos_as_owners
    )


def _depths(context: QueryContext) -> list[int]:
    return [-(-context.settings.k // 5), context.settings.k, min(5 * context.settings.k, MAX_K)]


def _votes(
    context: QueryContext, tags: SparseRows, modalities: tuple[Modality, ...], usage: Usage
) -> dict[Modality, Votes]:
    neighbours, depths = find_voters(context, modalities), _depths(context)
    counts = [count_votes(tags, voters, depths) for voters in neighbours.values()]
    votes = {}
    for (modality, voters), cast in zip(neighbours.items(), counts, strict=True):
        voters = np.minimum(voters.found[tags.rows], np.array(depths)[:, None])
        votes[modality] = Votes(cast, voters, voters * usage.shares)
    return votes


def _list_columns(own: SparseRows, tags: SparseRows) -> Columns:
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


def _company_columns(context: QueryContext, tags: SparseRows, meaning: Floats, usage: Usage) -> Columns:
    own = context.batch.tags.where((tags.sizes > 0)[context.batch.tags.rows]).compact()
    fit = context.statistics.derive(Cooccurrence).fit(context, own, tags, usage)
    nearness = match(tags, meaning, first_tags(own), skip_own=True)
    return _fields("company", fit) | _named("company", MATCH[:2], nearness)


def _visual_columns(context: QueryContext, tags: SparseRows, usage: Usage, votes: Votes | None) -> Columns:
    nothing = np.zeros((4, len(tags.ids)))
    columns = _named("votes", ("near", "middle", "far"), votes.lift if votes else nothing)
    columns["votes.count"] = np.log1p(votes.cast[-1]) if votes else nothing[0]
    for kind, present, derive in (
        ("looks", "visual" in context.batch.concepts, concept_looks),
        ("vector", "visual" in context.batch.vectors, vector_looks),
    ):
        looks = context.statistics.derive(derive) if present else None
        columns |= _fields(kind, looks.likeness(context.batch, tags, usage) if looks else Likeness(*nothing))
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

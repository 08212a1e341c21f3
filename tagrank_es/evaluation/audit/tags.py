"""The uses of tags that are most likely wrong, and the spellings that mean the same."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.evaluation.audit.results import Spelling, SuspectTag, Variants
from tagrank_es.evaluation.audit.uses import Uses, count_distinct
from tagrank_es.lexicon.lexicon import Lexicon

_FOR_ONE_OWNER = _FOR_ONE_TAG = 3  # At most, so that one mistake made many times does not fill the list.
_LEAST_SCORE = 1


def suspect_tags(uses: Uses, limit: int) -> Iterator[SuspectTag]:
    """Worst first. A tag is wrong, and not just vague, if it does far worse here than on other photos."""
    usual = _usual_relevance(uses)
    scores = np.nan_to_num(np.log(usual / uses.tags.weights)) - uses.fit
    judged = uses.is_content & ~uses.is_attested & uses.habits.is_known[uses.habits.of_use]
    entries = np.flatnonzero(judged & (scores >= _LEAST_SCORE))
    entries = entries[np.argsort(-scores[entries], kind="stable")]
    for entry in islice(_varied(uses, entries.tolist()), limit):
        row, relevance = uses.tags.rows[entry], float(uses.tags.weights[entry])
        yield SuspectTag(
            uses.tags.names[uses.tags.ids[entry]],
            uses.ids[row],
            uses.owner_names[uses.owners[row]],
            round(float(scores[entry]), 1),
            None if np.isnan(relevance) else round(relevance, 3),
            int(uses.habits.photos[uses.habits.of_use[entry]]),
            list(_reasons(uses, entry, usual[entry])),
        )


def _usual_relevance(uses: Uses) -> Floats:
    """For each use, the mean relevance of its tag, in which each owner counts once."""
    tags, habits = uses.tags, uses.habits
    weights = ~np.isnan(tags.weights) / habits.photos[habits.of_use]
    sums, totals = (
        np.bincount(tags.ids, weights * np.nan_to_num(tags.weights)),
        np.bincount(tags.ids, weights),
    )
    return np.divide(sums, totals, out=np.full(len(sums), np.nan), where=totals > 0)[tags.ids]


def _varied(uses: Uses, entries: list[int]) -> Iterator[int]:
    owners, tags, seen = Counter[int](), Counter[int](), set[tuple[int, int]]()
    for entry in entries:
        owner, tag = int(uses.owners[uses.tags.rows[entry]]), int(uses.tags.ids[entry])
        if owners[owner] < _FOR_ONE_OWNER and tags[tag] < _FOR_ONE_TAG and (owner, tag) not in seen:
            owners[owner] += 1
            tags[tag] += 1
            seen.add((owner, tag))
            yield entry


def _reasons(uses: Uses, entry: int, usual: float) -> Iterator[str]:
    tags, row, habit = uses.tags, uses.tags.rows[entry], uses.habits.of_use[entry]
    if tags.weights[entry] < usual / 1.5:
        yield f"its relevance is {tags.weights[entry]:.2f} here, and {usual:.2f} on average"
    if uses.place_fit[entry] < -0.3:
        nearby = (uses.region == uses.region[row]) & (uses.owners != uses.owners[row])
        carriers = tags.rows[tags.ids == tags.ids[entry]]
        users, owners = (len(np.unique(uses.owners[rows])) for rows in (carriers[nearby[carriers]], nearby))
        others = uses.habits.users[habit] - 1
        yield f"{others:,} other owners use it, but {users:,} of the {owners:,} in this region"
    if uses.tag_fit[entry] < -0.15:
        yield "other owners seldom put it beside this photo's other tags"
    if (photos := uses.habits.photos[habit]) > 1:
        yield f"the owner has it on {photos:,} of {uses.photos[uses.owners[row]]:,} photos"


def variants(uses: Uses, lexicon: Lexicon, limit: int) -> Iterator[Variants]:
    """Tags with one sense. First come those where most photos lack the commonest spelling."""
    tags, senses = uses.tags, lexicon.senses(uses.tags)
    width = np.int64(max(len(tags.names), 1))
    pairs, pair_of, photos = np.unique(senses.ids * width + tags.ids, return_inverse=True, return_counts=True)
    owners, (sense_of, tag_of) = (
        count_distinct(pair_of, uses.owners[tags.rows], len(pairs)),
        np.divmod(pairs, width),
    )
    commonest = np.zeros(len(senses.names), np.int64)
    np.maximum.at(commonest, sense_of, photos)
    having = count_distinct(senses.ids, tags.rows, len(senses.names))
    missed = having - commonest
    order = np.lexsort((senses.alphabetical_ranks(), -missed))
    for sense in order[np.bincount(sense_of, minlength=len(order))[order] > 1][:limit].tolist():
        spellings = [
            Spelling(tags.names[tag_of[pair]], int(photos[pair]), int(owners[pair]))
            for pair in range(*sense_of.searchsorted([sense, sense + 1]))
        ]
        spellings.sort(key=lambda spelling: (-spelling.photos, spelling.tag))
        yield Variants(senses.names[sense], int(having[sense]), int(missed[sense]), spellings)

"""Chooses among a tag's readings by the language and the topic of its photo's other tags."""

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.embedding import listed_vectors
from tagrank_es.lexicon.entries import Entry
from tagrank_es.lexicon.memo import Memo
from tagrank_es.lexicon.table import ENGLISH, LANGUAGES, NO_LANGUAGE, STEPS, spread, table

# What a language counts for when no other tag is a sign of it. Any photo may have an English tag.
_UNSEEN_ENGLISH, _UNSEEN_LANGUAGE = 0.1, 0.03
_MOST_SIGNS = 2  # More signs of a language than this add nothing, beyond their share.
# The logarithm of the odds that a cosine of 1 with the other tags is worth, and that the default starts with.
_TOPIC, _DEFAULT = 1.7, 0.3
_ROWS_AT_ONCE = 5_000
_FAR_LIGHTER, _FAR_HEAVIER, _COMMON = STEPS, STEPS // 2, 4.3 * STEPS
_MOST_LIKELY_SENSES = 4

ANY_LANGUAGE = -1  # In place of signs, for a word that stands alone.


def better_readings(tags: SparseRows, entries: list[Entry]) -> tuple[Ints, list[str]]:
    """The entries of `tags` that do not have their default sense, and the senses that they have instead.

    Only photos with a sign of a language other than English are looked at.
    """
    facts = np.array([entry[3:] for entry in entries], np.int64).reshape(-1, 4).T
    has_sign = tags.row_sums((facts[0] >> (ENGLISH + 1) > 0)[tags.ids]) > 0
    rows = np.flatnonzero(has_sign & (tags.row_sums(facts[1][tags.ids]) > 0) & (tags.sizes > 1))
    places: list[Ints] = [np.zeros(0, np.int64)]
    senses: list[str] = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        looked_at, photos = spread(tags.starts[some], tags.starts[some + 1])
        changed, chosen = _choose(tags.ids[looked_at], photos, entries, facts)
        places.append(looked_at[changed])
        senses += chosen
    return np.concatenate(places), senses


def likely_senses(entry: Entry, sense: str, signs: int) -> list[str]:
    """The senses that are nearly as likely as the chosen one, in its language or in one of the signs.

    A word that stands alone may be in any language, if it is common there and its sense is far more popular.
    """
    entries, readings = table(), np.arange(entry.first, entry.end)
    readings = readings[entries.weights[readings] > 0]
    readings = readings[(-entries.weights[readings].astype(np.int64)).argsort(kind="stable")]
    senses = [other.replace(" ", "") or entry.form for other in entries.senses(readings)]
    if sense not in senses:
        return [entry.sense]
    weights, languages = (
        column[readings].astype(np.int64) for column in (entries.weights, entries.languages)
    )
    margins, language = weights - weights[senses.index(sense)], languages[senses.index(sense)]
    is_near = (languages <= ENGLISH) | (languages == language)
    if signs == ANY_LANGUAGE:
        is_near |= (margins >= _FAR_HEAVIER) & (entries.frequencies[readings] >= _COMMON)
    else:
        is_near |= (signs >> languages & 1).astype(np.bool_)
    likely = (senses[place] for place in np.flatnonzero(is_near & (margins >= -_FAR_LIGHTER)))
    return list(dict.fromkeys(likely))[:_MOST_LIKELY_SENSES]


def _choose(ids: Ints, photos: Ints, entries: list[Entry], facts: Ints) -> tuple[Ints, list[str]]:
    """For these tags of consecutive photos."""
    signs, is_ambiguous, firsts, ends = facts[:, ids]
    ambiguous = np.flatnonzero(is_ambiguous)
    readings, owners = spread(firsts[ambiguous], ends[ambiguous])
    is_weighed = (table().weights[readings] > 0) | (readings == firsts[ambiguous][owners])
    readings, owners = readings[is_weighed], ambiguous[owners[is_weighed]]
    is_default = readings == firsts[owners]
    odds, is_possible = _language_odds(signs, photos, owners, table().languages[readings], is_default)
    readings, owners, is_default = readings[is_possible], owners[is_possible], is_default[is_possible]
    distinct, first_uses, places = np.unique(readings, return_index=True, return_inverse=True)
    forms = [entries[name].form for name in ids[owners[first_uses]].tolist()]
    senses = [
        sense.replace(" ", "") or form for sense, form in zip(table().senses(distinct), forms, strict=True)
    ]
    scores = odds[is_possible] + table().weights[readings] / STEPS + _DEFAULT * is_default
    scores += _TOPIC * (_vectors(senses)[places] * _topics(ids, photos, entries)[owners]).sum(axis=1)
    order = np.lexsort((-scores, owners))
    best = order[np.diff(owners[order], prepend=-1) > 0]
    best = best[~is_default[best]]
    return owners[best], [senses[place] for place in places[best].tolist()]


def _language_odds(
    signs: Ints, photos: Ints, owners: Ints, languages: Ints, is_default: Flags
) -> tuple[Floats, Flags]:
    """The log odds of each reading's language, given the other tags, and whether it may be chosen."""
    bits = (signs[:, None] >> np.arange(len(LANGUAGES))) & 1
    bits[:, NO_LANGUAGE] = signs > 0
    totals = np.add.reduceat(bits, np.flatnonzero(np.diff(photos, prepend=-1)))
    others = totals[photos[owners], languages] - bits[owners, languages]
    all_others = totals[photos[owners], NO_LANGUAGE] - bits[owners, NO_LANGUAGE]
    counted = others * np.minimum(1, _MOST_SIGNS / np.maximum(all_others, 1))
    # With no sign of any language, the tag's own language is as likely as any.
    is_own = (bits[owners, languages] > 0) & (all_others == 0)
    unseen = np.where(languages <= ENGLISH, _UNSEEN_ENGLISH, _UNSEEN_LANGUAGE)
    default_languages = languages[is_default][is_default.cumsum() - 1]
    is_possible = (languages <= ENGLISH) | (others > 0) | (languages == default_languages)
    return np.log10(counted + unseen + _UNSEEN_ENGLISH * (is_own & is_possible)), is_possible


def _topics(ids: Ints, photos: Ints, entries: list[Entry]) -> Floats:
    """For each tag, the direction of the sum of the other tags' vectors."""
    names, places = np.unique(ids, return_inverse=True)
    vectors = _vectors([entries[name].sense for name in names.tolist()])[places]
    others = np.add.reduceat(vectors, np.flatnonzero(np.diff(photos, prepend=-1)))[photos] - vectors
    return others / np.maximum(np.sqrt((others**2).sum(axis=1, keepdims=True)), 1)


def _vectors(senses: list[str]) -> Floats:
    return np.frombuffer(b"".join(_packed_vectors(senses)), np.int8).reshape(len(senses), -1) / np.float32(
        128
    )


# In steps of 1/128, vectors add up exactly, so the order of a photo's tags makes no difference.
_packed_vectors = Memo(lambda senses: list(map(bytes, np.rint(listed_vectors(senses) * 127).astype(np.int8))))

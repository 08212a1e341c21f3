"""Free-text search: the photos that most probably show everything that was typed."""

from collections import Counter
from dataclasses import replace

import numpy as np

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.store import Card, Clause, Hit, PhotoStore, Query
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.inference.deserved import implied_senses
from tagrank_es.methods.inference.vocabulary import FEWEST_VOICES, SUBJECT
from tagrank_es.photo import tag_key
from tagrank_es.search.image_text import seen_in
from tagrank_es.search.related_words import respellings
from tagrank_es.search.results import Found, Match, Reason
from tagrank_es.search.terms import MAX_TERMS, Term, terms_of
from tagrank_es.search.weights import probability_of
from tagrank_es.settings import Settings

Groups = list[tuple[Term, list[Clause]]]

_CAPTIONS = ("title", "description")


def search_text(store: PhotoStore, settings: Settings, text: str, window: range) -> Found:
    """One request, unless a word matches none of the photos on the page."""
    lexicon = Lexicon.load(settings.synonyms)
    groups = [(term, term.clauses()) for term in terms_of(text, lexicon)]
    found = _find(store, groups, window, lexicon)
    if found.missing:
        groups, found = _read_again(store, groups, found, window, lexicon)
    if isinstance(settings.vision, str) and (unknown := _without_tags(store, groups, found)):
        seen = seen_in(store, settings.vision, " ".join(term.text for term in unknown))
        groups = [(term, clauses + (seen if term in unknown else [])) for term, clauses in groups]
        found = _find(store, groups, window, lexicon)
    return found


def _read_again(
    store: PhotoStore, groups: Groups, found: Found, window: range, lexicon: Lexicon
) -> tuple[Groups, Found]:
    """With each term that finds nothing replaced by the first other reading that does."""
    changed: Groups = []
    for term, clauses in groups:
        others = _other_readings(term, lexicon) if term.text in found.missing else []
        finding = (terms for terms in others if all(_count(store, other.clauses()) for other in terms))
        changed += [(other, other.clauses()) for other in next(finding, [])] or [(term, clauses)]
    if changed == groups or len(changed) > MAX_TERMS:
        return groups, found
    return changed, _find(store, changed, window, lexicon)


def _find(store: PhotoStore, groups: Groups, window: range, lexicon: Lexicon) -> Found:
    required = [clauses for term, clauses in groups if term.is_required]
    found = store.find(Query([clauses for _, clauses in groups], required), window)
    matched = {clause for hit in found.hits for clause in hit.clauses}
    missing = [
        term.text
        for term, clauses in groups
        if matched.isdisjoint(clauses) and not ((found.total or required) and _count(store, clauses))
    ]
    typed = _typed_senses([hit.card for hit in found.hits], lexicon)
    matches = [_match(hit, groups, tags) for hit, tags in zip(found.hits, typed, strict=True)]
    return Found([term.text for term, _ in groups], found.total, matches, found.mixed, missing)


def _count(store: PhotoStore, clauses: list[Clause]) -> int:
    return store.find(Query([], [clauses]), range(0)).total


def _other_readings(term: Term, lexicon: Lexicon) -> list[list[Term]]:
    """A misspelt word set right; or the separate words of a name or of a run-together word."""
    if term.is_required:
        return []
    sense = next(iter(term.senses))
    words = term.text.split() if " " in term.text else lexicon.words(sense)
    is_split = 1 < len(words) < MAX_TERMS and "".join(words) in (term.text.replace(" ", ""), sense)
    texts = [*respellings(sense), *([", ".join(words)] if is_split else [])]
    return [terms_of(text, lexicon) for text in texts]


def _without_tags(store: PhotoStore, groups: Groups, found: Found) -> list[Term]:
    """The terms that too few photos have, typed or inferred, for the collection to have learned them."""
    shown = Counter(r.word for match in found.matches for r in match.reasons if r.source not in _CAPTIONS)
    return [
        term
        for term, clauses in groups
        if not term.is_required
        and shown[term.text] < FEWEST_VOICES  # Most often the page tells, which saves a request.
        and _count(store, [clause for clause in clauses if clause.field not in _CAPTIONS]) < FEWEST_VOICES
    ]


def _typed_senses(cards: list[Card], lexicon: Lexicon) -> list[dict[str, str]]:
    """For each photo, the tag as typed behind each key, sense, category and word that its tags give it."""
    tags = SparseRows.of([_standing_tags(card) for card in cards])
    keys = tags.renamed(tag_key)
    senses = replace(lexicon.senses(keys), starts=np.arange(len(keys.ids) + 1))  # A row for each tag.
    implied = implied_senses(senses, lexicon.kinds(keys) == SUBJECT, lexicon).lists()
    columns = (tags.entry_names(), keys.entry_names(), senses.entry_names(), implied)
    return [
        {name: tag for tag, _, _, names in reversed(row) for name in names}
        | {name: tag for tag, key, sense, _ in reversed(row) for name in (key, sense)}
        for row in tags.split(list(zip(*columns, strict=True)))
    ]


def _standing_tags(card: Card) -> list[str]:
    """The owner's and the confirmed ones, best first, without the rejected ones, which score 0."""
    if card.ranking is None:
        return card.tags
    tags = card.ranking.tags + [tag for tag in card.ranking.removed if tag.score != 0]
    return [tag.tag for tag in tags if tag.source in ("user", "confirmed")]


def _match(hit: Hit, groups: Groups, typed: dict[str, str]) -> Match:
    """The score is the geometric mean of the terms' probabilities."""
    reasons = []
    for term, clauses in groups:
        if matched := [clause for clause in clauses if clause in hit.clauses]:
            best = max(matched, key=hit.clauses.__getitem__)
            reasons.append(_reason(term, best, hit.clauses[best], typed))
    return Match(round(probability_of(hit.score / len(groups)), 6), hit.card, reasons)


def _reason(term: Term, clause: Clause, weight: float, typed: dict[str, str]) -> Reason:
    probability = round(probability_of(weight), 3)
    if clause.field == "title" or clause.field == "description":
        return Reason(term.text, clause.field, None, probability)
    if clause.field == "id":
        return Reason(term.text, "image", None, probability)
    tag = typed.get(clause.value)
    return Reason(term.text, "tag" if tag else "inferred", tag, probability)

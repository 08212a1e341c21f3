"""Free-text search: the photos that most probably show everything that was typed."""

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.store import Card, Clause, Hit, PhotoStore, Query
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.photo import tag_key
from tagrank_es.search.image_text import seen_in
from tagrank_es.search.results import Found, Match, Reason
from tagrank_es.search.terms import MAX_TERMS, Term, terms_of
from tagrank_es.search.weights import probability_of
from tagrank_es.settings import Settings

Groups = list[tuple[Term, list[Clause]]]


def search_text(store: PhotoStore, settings: Settings, text: str, window: range) -> Found:
    """One request, unless a word matches none of the photos on the page."""
    lexicon = Lexicon.load(settings.synonyms)
    groups = [(term, term.clauses()) for term in terms_of(text, lexicon)]
    found = _find(store, groups, window, lexicon)
    if found.missing and (split := _split(groups, found.missing, lexicon)) != groups:
        again = _find(store, split, window, lexicon)
        if again.total > found.total or len(again.missing) < len(found.missing):
            groups, found = split, again
    if isinstance(settings.vision, str) and (unknown := _without_tags(store, groups)):
        seen = seen_in(store, settings.vision, " ".join(term.text for term in unknown))
        groups = [(term, clauses + (seen if term in unknown else [])) for term, clauses in groups]
        found = _find(store, groups, window, lexicon)
    return found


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


def _split(groups: Groups, missing: list[str], lexicon: Lexicon) -> Groups:
    """A name or a run-together word that finds nothing is tried as separate words."""
    split: Groups = []
    for term, clauses in groups:
        words = term.text.split() if " " in term.text else lexicon.words(term.text)
        is_split = len(words) > 1 and "".join(words) == term.text.replace(" ", "") and len(words) < MAX_TERMS
        if is_split and term.text in missing and not term.is_required:
            split += [(part, part.clauses()) for part in terms_of(", ".join(words), lexicon)]
        else:
            split.append((term, clauses))
    return split if len(split) <= MAX_TERMS else groups


def _without_tags(store: PhotoStore, groups: Groups) -> list[Term]:
    """The terms that too few photos have, typed or inferred, for the collection to have learned them."""
    return [
        term
        for term, clauses in groups
        if not term.is_required
        and _count(store, [clause for clause in clauses if clause.field not in ("title", "description")]) < 3
    ]


def _typed_senses(cards: list[Card], lexicon: Lexicon) -> list[dict[str, str]]:
    """For each photo, its own and its confirmed tags as typed, by their keys and by their senses."""
    lists = [
        card.tags
        + [tag.tag for tag in (card.ranking.tags if card.ranking else []) if tag.source == "confirmed"]
        for card in cards
    ]
    keys = SparseRows.of(lists).renamed(tag_key)
    return [
        dict(zip(reversed(senses + names), reversed(tags + tags), strict=True))
        for tags, names, senses in zip(lists, keys.lists(), lexicon.senses(keys).lists(), strict=True)
    ]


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

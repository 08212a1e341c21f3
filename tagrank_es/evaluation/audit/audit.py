"""A whole audit: from photos to the lists of what needs a person's attention."""

from typing import Any

from tagrank_es.engines.statistics import FEW_OWNERS
from tagrank_es.evaluation.audit.owners import Suspects
from tagrank_es.evaluation.audit.results import Audit
from tagrank_es.evaluation.audit.tags import suspect_tags, variants
from tagrank_es.evaluation.audit.uses import Uses
from tagrank_es.evaluation.pages import PhotoSummary
from tagrank_es.evaluation.source import Source, ranked_cards, ranker_for
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.settings import Settings, whole_number

MAX_SIZE = 1_000


def audit(photos: Source, settings: Settings | None = None, *, size: int = 20, **options: Any) -> Audit:
    """Find spam, wrong tags and variant spellings among the public photos, as `tagrank audit` does.

    Args:
        photos: An `Index` or a `Ranker`; or records, `Photo` objects, a DataFrame or a path.
        settings: The ranking options, for photos that are not ranked yet.
        size: How many owners, tags and spellings to list at most, up to 1,000.
        options: `recipe`, `threads`, `corrections` and `feedback`, as for `Ranker`.

    >>> found = audit([{"id": "1", "tags": ["new york"]}, {"id": "2", "tags": ["NewYork"]}])
    >>> [spelling.tag for spelling in found.spellings[0].spellings]
    ['new york', 'newyork']
    """
    whole_number("size", size, 1, MAX_SIZE)
    ranker, warnings = ranker_for(photos, settings, **options), list[str]()
    uses = Uses.of(ranked_cards(ranker, warnings), ranker.settings, ranker.corrections())
    found = Audit(len(uses.ids), [], [], [], [], {}, warnings)
    if not len(uses.tags.ids):
        return found
    if sum(map(bool, uses.owner_names)) >= FEW_OWNERS:
        suspects = Suspects(uses)
        found.owners, found.rings = list(suspects.owners(size)), list(suspects.rings())
    else:
        warnings.append(f"owners are judged against each other, so that needs at least {FEW_OWNERS} of them")
    found.tags = list(suspect_tags(uses, size))
    found.spellings = list(variants(uses, Lexicon.load(ranker.settings.synonyms), size))
    named = [*(photo for owner in found.owners for photo in owner.examples), *(tag.id for tag in found.tags)]
    found.examples = {
        card.id: PhotoSummary.of(card) for card in ranker.store.cards(named) if card and not card.private
    }
    return found

"""Why one photo's tags got their scores."""

from tagrank_es.corpus.voters import Voters
from tagrank_es.listing import Listing
from tagrank_es.results import Electorate, ExplainedTag, Explanation, Voter
from tagrank_es.scoring.method import Method
from tagrank_es.scoring.poll import Poll


def explain_photo(poll: Poll, method: Method) -> Explanation:
    """For a poll of one photo."""
    listing = Listing.of(poll, method)
    scores = method.score(poll, listing.keys)
    accounts = method.explain(poll, listing.keys)
    tags = [
        ExplainedTag(tag.tag, tag.score, tag.source, *accounts[entry])
        for tag, entry in zip(listing.ranked_tags(scores)[0], listing.order(scores), strict=True)
    ]
    spelling_of = dict(zip(listing.keys.entry_names(), listing.spellings.entry_names(), strict=True))
    weights = {modality: float(weight[0]) for modality, weight in method.weights(poll).items()}
    modalities = [
        Electorate(modality, weights.get(modality), _voters(poll, ballot, spelling_of))
        for modality, ballot in poll.ballots.items()
    ]
    return Explanation(poll.batch.ids[0], poll.settings.method, tags, modalities)


def _voters(poll: Poll, ballot: Voters, spelling_of: dict[str, str]) -> list[Voter]:
    shown = min(ballot.found[0], poll.settings.k)
    cards = poll.corpus.describe(ballot.handles[0, :shown].tolist())
    return [
        Voter(
            card.id, round(similarity, 4), [typed for key, typed in spelling_of.items() if key in card.tags]
        )
        for card, similarity in zip(cards, ballot.similarities[0, :shown].tolist(), strict=True)
    ]

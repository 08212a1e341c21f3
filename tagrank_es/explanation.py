"""Why one photo's tags got their scores."""

from itertools import starmap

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
    shown = {modality: _shown(ballot, poll.settings.k) for modality, ballot in poll.ballots.items()}
    handles = list({handle for voters in shown.values() for handle in voters})
    cards = dict(zip(handles, poll.corpus.describe(handles), strict=True))

    def voter(handle: int, similarity: float) -> Voter:
        card = cards[handle]
        voted_for = [typed for key, typed in spelling_of.items() if key in card.tags]
        return Voter(card.id, round(similarity, 4), voted_for)

    modalities = [
        Electorate(modality, weights.get(modality), list(starmap(voter, voters.items())))
        for modality, voters in shown.items()
    ]
    return Explanation(poll.batch.ids[0], poll.settings.method, tags, modalities)


def _shown(ballot: Voters, k: int) -> dict[int, float]:
    """The similarity of each of the first k voters, by handle."""
    first = 0, slice(min(ballot.found[0], k))
    return dict(zip(ballot.handles[first].tolist(), ballot.similarities[first].tolist(), strict=True))

"""Why one photo's tags got their scores."""

from itertools import starmap

from tagrank_es.engines.voters import Voters
from tagrank_es.methods.candidates import Candidates
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method
from tagrank_es.results import ExplainedTag, Explanation, Neighbours, Voter


def explain_photo(context: QueryContext, method: Method) -> Explanation:
    """For a context of one photo."""
    candidates = Candidates.of(context, method)
    scores = method.score(context, candidates.keys)
    accounts = method.explain(context, candidates.keys)
    tags = [
        ExplainedTag(tag.tag, tag.score, tag.source, *accounts[entry])
        for tag, entry in zip(candidates.ranked_tags(scores)[0], candidates.order(scores), strict=True)
    ]
    spelling_of = dict(zip(candidates.keys.entry_names(), candidates.spellings.entry_names(), strict=True))
    weights = {modality: float(weight[0]) for modality, weight in method.weights(context).items()}
    shown = {modality: _shown(voters, context.settings.k) for modality, voters in context.neighbours.items()}
    handles = list({handle for voters in shown.values() for handle in voters})
    cards = dict(zip(handles, context.corpus.describe(handles), strict=True))

    def voter(handle: int, similarity: float) -> Voter:
        card = cards[handle]
        voted_for = [typed for key, typed in spelling_of.items() if key in card.tags]
        return Voter(card.id, round(similarity, 4), voted_for)

    modalities = [
        Neighbours(modality, weights.get(modality), list(starmap(voter, voters.items())))
        for modality, voters in shown.items()
    ]
    return Explanation(context.batch.ids[0], context.settings.method, tags, modalities)


def _shown(voters: Voters, k: int) -> dict[int, float]:
    """The similarity of each of the first k voters, by handle."""
    first = 0, slice(min(voters.found[0], k))
    return dict(zip(voters.handles[first].tolist(), voters.similarities[first].tolist(), strict=True))

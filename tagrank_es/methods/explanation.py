"""Why one photo's tags got their scores."""

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.voters import Voters
from tagrank_es.methods.candidates import Candidates
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.method import Method
from tagrank_es.photo import tag_key
from tagrank_es.results import ExplainedTag, Explanation, Neighbours, Voter


def explain_photo(context: QueryContext, method: Method) -> Explanation:
    """For a context of one photo."""
    candidates = Candidates(context, method)
    accounts, order, tags = method.explain(context, candidates.keys), candidates.order(), []
    for tag, entry in zip(candidates.tags(order), order, strict=True):
        votes, reasons = accounts[entry]
        if candidates.confirmed[entry]:
            reasons = ["A person has confirmed it."]
        elif candidates.rejected[entry]:
            reasons = ["Its owner is muted." if context.muted[0] else "A person has rejected it."]
        elif tag.source == "suggested" and method.gives_probabilities:
            reasons = ["It is suggested, since other photos like this one often have it."]
        removed = bool(candidates.removed[entry])
        tags.append(ExplainedTag(tag.tag, tag.score, tag.source, votes, reasons, tag.kind, removed))
    return Explanation(
        context.batch.ids[0], context.settings.method, tags, _neighbours(context, method, tags)
    )


def _neighbours(context: QueryContext, method: Method, tags: list[ExplainedTag]) -> list[Neighbours]:
    weights = {modality: float(weight[0]) for modality, weight in method.weights(context).items()}
    nearest = {modality: _nearest(context, method, voters) for modality, voters in context.neighbours.items()}
    ids = context.corpus.public_ids({voter for some in nearest.values() for voter, _, _ in some})
    keys = SparseRows.of([[tag_key(tag.tag) for tag in tags]])
    meanings = dict(zip((tag.tag for tag in tags), method.voted_as(context, keys).entry_names(), strict=True))
    return [
        Neighbours(
            modality,
            weights.get(modality),
            [
                Voter(
                    ids[voter], round(similarity, 4), [tag for tag, key in meanings.items() if key in carried]
                )
                for voter, similarity, carried in voters
                if voter in ids  # One that has just been deleted or hidden is not named.
            ],
        )
        for modality, voters in nearest.items()
    ]


def _nearest(context: QueryContext, method: Method, voters: Voters) -> list[tuple[int, float, list[str]]]:
    """The hash, the similarity and the tags of each of the first k voters."""
    first = 0, slice(min(voters.found[0], context.settings.k))
    handles, table = voters.handles[first], voters.table
    carried = method.voted_as(context, table.tags.take(handles)).lists()
    return list(
        zip(table.hashes[handles].tolist(), voters.similarities[first].tolist(), carried, strict=True)
    )

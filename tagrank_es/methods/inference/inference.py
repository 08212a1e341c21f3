"""The probability that a photo deserves each tag, from its look, place, caption and other tags.

Each kind of evidence first gives the probability that an owner would type the tag, which the collection
itself can teach. Owners type only some of the tags that apply, so that is then scaled up by the typing rate,
as in learning from positive and unlabelled examples (Elkan and Noto, 2008). The work is done in hazards,
-log(1 - p), which add up where independent probabilities would combine as "any of these".
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.engines.statistics import Statistics
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.inference.appearance import Appearance
from tagrank_es.methods.inference.associations import POWER, Associations
from tagrank_es.methods.inference.calibration import Calibration, shipped_calibration
from tagrank_es.methods.inference.locations import Extents, cells_of
from tagrank_es.methods.inference.vocabulary import FEWEST_VOICES, Vocabulary
from tagrank_es.photo import KINDS, Kind, Modality

NEEDED: tuple[Modality, ...] = ("visual", "caption")

# Unknown words are mostly awards and groups, which go with each other whatever the photo shows. And a
# festival's place says nothing of another day.
_SPEAKS_FOR: dict[str, tuple[Kind, ...]] = {
    "tags": ("subject", "place", "event", "style"),
    "place": ("subject", "place", "other"),
    "caption": ("subject", "place", "event", "style", "other"),
}
CONCEPT_TRUST = 0.4  # The probability that a tagger's concept applies, where nothing else can tell.
_VISUAL = 1.0  # The separation under which a tag is mostly not one that a look shows.
_LEAST_SCORE = 0.3  # However common a tag is, a photo must look more like it than the average one does.
_PHOTOS_AT_ONCE = 512  # Their scores stay in the processor's cache.


class Least(NamedTuple):
    """The probability that a sense needs: a thing that the look can plainly tell, and any other."""

    seen: float
    unseen: float

    def at(self, visibility: Floats) -> Floats:
        """Between the two."""
        return self.unseen * (self.seen / self.unseen) ** visibility**4


class Inference:
    """What a snapshot's sample teaches. Get it from `inference_for`."""

    def __init__(self, statistics: Statistics, lexicon: Lexicon) -> None:
        self.statistics, sample = statistics, statistics.sample
        self.vocabulary = vocabulary = statistics.derive(Vocabulary, lexicon)
        self._extents = Extents(vocabulary, sample.coordinates)
        self._associations = {
            source: Associations(
                vocabulary, cues, vocabulary.of_kinds(*_SPEAKS_FOR[source]), source == "tags"
            )
            for source, cues in _cues(sample, vocabulary.among(vocabulary.senses)).items()
        }
        self._teachers = {True: sample.has_vector("visual").sum(), False: sample.has_concepts("visual").sum()}

    def infer(
        self,
        context: QueryContext,
        own: SparseRows,
        least: Least,
        asked: SparseRows | None = None,
        calibration: Calibration | None = None,
    ) -> SparseRows:
        """Each photo's likely senses, in the vocabulary's order, weighted by their probabilities.

        Args:
            context: The photos.
            own: The senses of their own tags. None of them is evidence for itself.
            least: The probability that a sense needs.
            asked: Senses to judge however unlikely they are, and whether or not they may spread.
            calibration: In place of the shipped one.
        """
        calibration, batch, vocabulary = calibration or shipped_calibration(), context.batch, self.vocabulary
        typed, wanted = vocabulary.matrix(own), vocabulary.matrix(asked or SparseRows.empty(len(batch)))
        rates = self.typing_rates(calibration)
        hazards = associated = self._by_association(context, own, calibration)
        hazards.data /= rates[hazards.indices]
        for model, rows in self.appearances(context):
            needed = least.at(model.visibility * vocabulary.is_thing[: model.size])
            look = _Look(model, calibration, rates, hazard_of(needed))
            hazards = hazards + look.hazards(model.features(batch), rows, typed, wanted)
        hazards.sort_indices()
        found = SparseRows.from_matrix(hazards, vocabulary.names)
        found = replace(found, weights=probability_from(found.weights))
        visibility = self.visibility(context, found.rows, found.ids) * vocabulary.is_thing[found.ids]
        kept = (found.weights >= least.at(visibility)) & vocabulary.may_spread(found.ids, found.rows, batch)
        kept &= self._extents.allow(found.ids, found.rows, batch.coordinates)
        kept &= ~self._is_elsewhere(context, found, associated)
        kept |= values_at(wanted, found.rows, found.ids) > 0
        return found.where(kept)

    def typing_rates(self, calibration: Calibration) -> Floats:
        """For each sense, the share of the photos that deserve it whose owners type it."""
        rates = calibration.typing_rates
        return np.where(self.vocabulary.is_thing, rates["subject"], rates["place"])

    def visibility(self, context: QueryContext, rows: Ints, ids: Ints) -> Floats:
        """For pairs of a photo and a sense's number (or -1), how far the look can tell, from 0 to 1."""
        return self._of_appearances(context, lambda model: model.visibility, rows, ids)

    def separation(self, context: QueryContext, rows: Ints, ids: Ints) -> Floats:
        """For such pairs, how far the photos with the sense stand out by their look. It is 0 if unknown."""
        return self._of_appearances(context, lambda model: model.separation, rows, ids)

    def appearances(self, context: QueryContext) -> Iterator[tuple[Appearance, Ints]]:
        """Each way of comparing looks that the sample can teach, with the photos to compare in that way."""
        dense = context.by_vector("visual")
        for is_dense, asking in ((True, dense), (False, context.batch.has_concepts("visual") & ~dense)):
            if asking.any() and self._teachers[is_dense] > FEWEST_VOICES and len(self.vocabulary):
                model = self.statistics.derive(Appearance, self.vocabulary, is_dense)
                yield model, np.flatnonzero(asking)

    def associated(self, context: QueryContext, own: SparseRows) -> dict[str, Any]:
        """For each source but the look, a sparse matrix of the hazards that an owner types each sense."""
        cues = _cues(context.corpus.recipe.complete(context.batch, NEEDED), own)
        return {source: -(-self._associations[source].shares(cues[source])).log1p() for source in cues}

    def _of_appearances(
        self, context: QueryContext, values: Callable[[Appearance], Floats], rows: Ints, ids: Ints
    ) -> Floats:
        views, table = np.zeros(len(context.batch), np.int64), np.zeros((3, len(self.vocabulary) + 1))
        for view, (model, photos) in enumerate(self.appearances(context), 1):
            views[photos], table[view, : model.size] = view, values(model)
        return table[views[rows], ids]

    def _is_elsewhere(self, context: QueryContext, found: SparseRows, associated: Any) -> Flags:
        """Whether just the look speaks for a place, on a photo whose tags name another."""
        tags = context.batch.tags
        is_placed = tags.row_sums(context.kinds(tags) == KINDS.index("place")) > 0
        doubtful = self.vocabulary.of_kinds("place")[found.ids] & is_placed[found.rows]
        doubtful[doubtful] = values_at(associated, found.rows[doubtful], found.ids[doubtful]) == 0
        return doubtful

    def _by_association(self, context: QueryContext, own: SparseRows, calibration: Calibration) -> Any:
        """What goes with a tag on other photos counts only as far as this photo's look cannot tell."""
        found = self.associated(context, own)
        first, *others = ((calibration.associations[source] * found[source]).power(POWER) for source in found)
        hazards = sum(others, first).power(1 / POWER).tocoo()
        hazards.data = hazards.data * (1 - self.visibility(context, hazards.row, hazards.col)).clip(1e-6)
        return hazards.tocsr()


def inference_for(context: QueryContext) -> Inference:
    """The inference of the context's corpus, learned once for each snapshot."""
    corpus = context.corpus.including(NEEDED)
    statistics = context.statistics if corpus is context.corpus else corpus.statistics()
    return statistics.derive(Inference, context.lexicon)


def probability_from(hazards: Floats) -> Floats:
    """Near 1 - exp(-hazard), but slower to reach 1, since a tag's own typing rate is not known.

    It is the mean of that over a gamma distribution of shape 2.
    """
    return 1 - (1 + hazards / 2) ** -2


def hazard_of(probabilities: Floats) -> Floats:
    """The inverse of `probability_from`."""
    return 2 * ((1 - probabilities.clip(max=0.999)) ** -0.5 - 1)


def log_odds(probabilities: Floats) -> Floats:
    """The inverse of `logistic`, kept finite."""
    clipped = probabilities.clip(1e-3, 1 - 1e-3)
    return np.log(clipped / (1 - clipped))


def values_at(matrix: Any, rows: Ints, columns: Ints) -> Floats:
    """The entries of a SciPy sparse matrix at these places. Column -1 holds zeros."""
    values, known = np.zeros(len(rows)), columns >= 0
    if known.any():
        values[known] = matrix[rows[known], columns[known]]
    return values


def _cues(batch: Batch, senses: SparseRows) -> dict[str, SparseRows]:
    caption = batch.concepts.get("caption", SparseRows.empty(len(batch)))
    return {"tags": senses, "place": cells_of(batch.coordinates), "caption": caption}


class _Look:
    """Turns an appearance's scores into hazards of deserving each sense."""

    def __init__(self, model: Appearance, calibration: Calibration, rates: Floats, needed: Floats) -> None:
        self._model, (self._slopes, self._intercepts) = model, model.curve(calibration)
        # Owners seldom type what goes without saying, such as "indoor". A tagger shows how common that is.
        seen = CONCEPT_TRUST * model.concept_shares
        self._rates = np.minimum(rates[: model.size], (model.shares + 1e-6) / (seen + 1e-9))
        # However common a tag such as "holiday" is, the look must not hand it out.
        self._rates /= (model.separation / _VISUAL).clip(0.01, 1)
        log_odds = np.log(np.expm1((needed * self._rates).clip(max=20)))
        least = model.score_at((log_odds - self._intercepts) / self._slopes)
        self._least = least.clip(_LEAST_SCORE).astype(np.float32)

    def hazards(self, features: Any, rows: Ints, typed: Any, asked: Any) -> Any:
        """A sparse matrix of those that reach what is needed, and of those that are asked for."""
        model, found = self._model, []
        for start in range(0, len(rows), _PHOTOS_AT_ONCE):
            some = rows[start : start + _PHOTOS_AT_ONCE]
            scores = model.scores(features[some], typed[some])
            wanted = scores >= self._least
            wanted[asked[some][:, : model.size].nonzero()] = True
            places, ids = np.divmod(np.flatnonzero(wanted), model.size)
            damped = model.damped(scores[places, ids].astype(np.float64))
            typing = np.logaddexp(0, self._slopes[ids] * damped + self._intercepts[ids])
            found.append((typing / self._rates[ids], some[places], ids))
        hazards, rows, ids = map(np.concatenate, zip(*found, strict=True))
        return type(typed)((hazards, (rows, ids)), shape=typed.shape)

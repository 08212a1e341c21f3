"""Fits the learned method to a team's own labels or corrections, and says what that gains."""

import re
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from msgspec import Struct
from scipy.stats import rankdata

from tagrank_es.columns.arrays import Floats, logistic
from tagrank_es.columns.batch import Batch
from tagrank_es.corrections import Corrections
from tagrank_es.engines.protocol import Corpus
from tagrank_es.errors import InputError, SettingsError, UnknownPhotoError
from tagrank_es.evaluation.measures import ndcg
from tagrank_es.methods.learned.method import Learned
from tagrank_es.methods.learned.model import Model
from tagrank_es.methods.learned.model_file import save_model
from tagrank_es.photo import tag_key
from tagrank_es.ranker import Ranker
from tagrank_es.readers import PhotoSource
from tagrank_es.readers.labels import Labels, read_labels
from tagrank_es.training.adapt import adapt
from tagrank_es.training.examples import Examples

FEWEST_PHOTOS, FEWEST_TAGS = 10, 50
_FOLDS = 5

LabelSource = Corrections | Labels | str | PathLike[str] | None


class Figure(Struct):
    """One measure, by its `name`, of the scores `before` and `after` training.

    >>> Figure("AUC", before=0.8, after=0.9, higher_is_better=True).after
    0.9
    """

    name: str
    before: float
    after: float
    higher_is_better: bool


class Gain(Struct):
    """What training gains, cross-validated by photo: no tag is scored by a model that saw its photo.

    Args:
        photos: How many photos have a labelled tag.
        tags: How many labelled tags they have.
        figures: The Brier score, and AUC and NDCG where the labels allow them.
        unmatched: How many labels are for no tag of any photo.

    >>> Gain(photos=10, tags=50, figures=[Figure("Brier score", 0.2, 0.1, False)]).summary
    'Training on 50 labelled tags of 10 photos takes the Brier score from 0.200 to 0.100, which is better.'
    """

    photos: int
    tags: int
    figures: list[Figure]
    unmatched: int = 0

    @property
    def summary(self) -> str:
        """The first figure in one sentence."""
        first = self.figures[0]
        change = round(first.after, 3) - round(first.before, 3)
        verdict = "better" if change and (change > 0) == first.higher_is_better else "no better"
        return (
            f"Training on {self.tags:,} labelled tags of {self.photos:,} photos takes the {first.name} "
            f"from {first.before:.3f} to {first.after:.3f}, which is {verdict}."
        )


@dataclass(frozen=True)
class Training:
    """What `train` returns: the fitted `model`, and its `gain`.

    >>> photos = [{"id": str(n), "tags": ["nikon", "dog"]} for n in range(25)]
    >>> train(Ranker(photos), {photo["id"]: {"nikon": 1, "dog": 0} for photo in photos}).gain.tags
    50
    """

    model: Model
    gain: Gain

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `Settings(model=path)` reads."""
        save_model(self.model, Path(path))


def train(ranker: Ranker, labels: LabelSource = None, photos: PhotoSource | Batch | None = None) -> Training:
    """Correct the ranker's model toward your labels. It needs 50 labelled tags on 10 photos.

    Args:
        ranker: Has the voters and the settings that you will rank with.
        labels: `Corrections`, a label file, or `{id: {tag: grade}}` with grades of 1 to 5 or of 0 and 1.
            By default, the corrections that the ranker applies.
        photos: The labelled photos, if they are not among the ranker's own.

    >>> from tagrank_es import Settings
    >>> photos = [{"id": str(n), "tags": ["nikon", "dog"]} for n in range(60)]
    >>> train(Ranker(photos), {photo["id"]: {"nikon": 5, "dog": 1} for photo in photos}).save("model.json")
    >>> Ranker(photos, Settings(model="model.json")).rank("0").tags[0].tag
    'nikon'
    """
    model, examples, given = _prepared(ranker, labels, photos)
    return Training(adapt(model, examples), _gain(model, examples, given))


def training_gain(
    ranker: Ranker, labels: LabelSource = None, photos: PhotoSource | Batch | None = None
) -> Gain:
    """What `train` would gain, given the same `ranker`, `labels` and `photos`.

    >>> photos = [{"id": str(n), "tags": ["nikon", "dog"]} for n in range(60)]
    >>> labels = {photo["id"]: {"nikon": 1, "dog": 0} for photo in photos}
    >>> [(figure.before, figure.after) for figure in training_gain(Ranker(photos), labels).figures][1]
    (0.0, 1.0)
    """
    return _gain(*_prepared(ranker, labels, photos))


def _prepared(
    ranker: Ranker, source: LabelSource, photos: PhotoSource | Batch | None
) -> tuple[Model, Examples, int]:
    if not isinstance(ranker.method, Learned):
        raise SettingsError(f"only the learned method can be trained, not {ranker.settings.method}")
    labels = _labels(ranker.corrections() if source is None else source)
    given = sum(map(len, labels.values()))
    _require_enough(given, len(labels))
    if photos is None:
        photos = Batch.stack(_stored(ranker.corpus, list(labels)))
    batch = photos if isinstance(photos, Batch) else ranker.encode(photos)
    examples = Examples.of(ranker, batch, labels, unlabelled=True)
    labelled = examples.photos[~np.isnan(examples.labels)]
    _require_enough(len(labelled), len(np.unique(labelled)))
    return ranker.method.model, examples, given


def read_any_labels(path: Path) -> Labels:
    """From a label file, or from a file of corrections, which may also mute owners."""
    with path.open("rb") as file:
        if re.findall(b"[a-z]+", file.readline().lower()) == [b"id", b"tag", b"grade", b"owner"]:
            with suppress(InputError):  # Grades, beside a column of owners.
                return Corrections.load(path).labels
    return read_labels(path)


def _stored(corpus: Corpus, ids: list[str]) -> list[Batch]:
    """Those of these photos that are still there."""
    try:
        return [corpus.photos(ids)]
    except UnknownPhotoError:
        half = len(ids) // 2
        return _stored(corpus, ids[:half]) + _stored(corpus, ids[half:]) if half else []


def _labels(source: LabelSource) -> Labels:
    if isinstance(source, Corrections):
        return source.labels
    if isinstance(source, str | PathLike):
        return read_any_labels(Path(source))
    labels = {
        str(key): {tag_key(tag): grade for tag, grade in own.items()} for key, own in (source or {}).items()
    }
    grades = {grade for own in labels.values() for grade in own.values()}
    if not (grades <= {0, 1} or grades <= {1, 2, 3, 4, 5}):
        raise SettingsError("labels must be grades from 1 to 5, or else judgements of 0 and 1")
    return labels


def _require_enough(tags: int, photos: int) -> None:
    if tags < FEWEST_TAGS or photos < FEWEST_PHOTOS:
        raise SettingsError(
            f"training needs {FEWEST_TAGS} labelled tags on {FEWEST_PHOTOS} photos; "
            f"there are {tags} on {photos}"
        )


def _gain(model: Model, examples: Examples, given: int) -> Gain:
    folds, after = np.unique(examples.photos, return_inverse=True)[1] % _FOLDS, np.zeros(len(examples.photos))
    for fold in range(_FOLDS):
        adapted = adapt(model, examples.where(folds != fold))
        after[folds == fold] = adapted.log_odds(examples.features.where(folds == fold))
    is_labelled = ~np.isnan(examples.labels)
    labelled = examples.where(is_labelled)
    old, new = _measures(labelled, model.log_odds(labelled.features)), _measures(labelled, after[is_labelled])
    figures = [Figure(name, old[name], new[name], name != "Brier score") for name in old]
    return Gain(len(np.unique(labelled.photos)), len(labelled.photos), figures, given - len(labelled.photos))


def _measures(examples: Examples, log_odds: Floats) -> dict[str, float]:
    relevant, ranking = examples.relevant, examples.ranked(log_odds)
    measures = {"Brier score": float(np.mean((logistic(log_odds) - relevant) ** 2))}
    if relevant.any() and not relevant.all():
        measures["AUC"] = auc(log_odds[relevant], log_odds[~relevant])
    if (orderable := (ranking.tags.sizes > 1) & (ranking.tags.row_sums(ranking.tags.weights) > 0)).any():
        measures["NDCG"] = float(ndcg(ranking)[orderable].mean())
    return measures


def auc(higher: Floats, lower: Floats) -> float:
    """The chance that one of the first scores is above one of the second. A tie counts half."""
    ranks = rankdata(np.concatenate([higher, lower]))[: len(higher)]
    return float((ranks.mean() - (len(higher) + 1) / 2) / len(lower))

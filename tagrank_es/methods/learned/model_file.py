"""The model's file: plain JSON, checked against the declared features as it is read."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tagrank_es.errors import InputError
from tagrank_es.methods.learned.features.declaration import View
from tagrank_es.methods.learned.features.table import ROWS
from tagrank_es.methods.learned.forest import Forest
from tagrank_es.methods.learned.migration import trained_stages
from tagrank_es.methods.learned.model import Ensemble, Model, Stage
from tagrank_es.methods.learned.word_prior import GRAM_BUCKETS, WordPrior
from tagrank_es.methods.learned.words import describe
from tagrank_es.runtime.files import replacing

FORMAT, FORMAT_VERSION = "tagrank-model", 2


@cache
def shipped_model() -> Model:
    return _parse((files("tagrank_es.data") / "learned.json").read_bytes())


def load_model(path: Path) -> Model:
    try:
        return _parse(path.read_bytes())
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: this is not a model that this tagrank reads ({error})") from None


def save_model(model: Model, path: Path) -> None:
    stages = [
        {
            **stage.prior._asdict(),
            "as_typed": stage.as_typed,
            "ensembles": list(map(_stored, stage.ensembles)),
        }
        for stage in model.stages
    ]
    stored = {"format": FORMAT, "version": FORMAT_VERSION, "stages": stages}
    with replacing(path) as stream:
        stream.write(msgspec.json.encode(stored, enc_hook=lambda array: _short(array).tolist()))


def _stored(ensemble: Ensemble) -> dict[str, Any]:
    fields = {name: getattr(ensemble, name) for name in ensemble.__dataclass_fields__}
    return fields | {"views": [view.name.lower() for view in ensemble.views]}


def _parse(text: bytes) -> Model:
    stored = msgspec.json.decode(text)
    if stored["format"] != FORMAT or stored["version"] not in (1, FORMAT_VERSION):
        found = f"{stored['format']} {stored['version']}"
        raise ValueError(f"its format is {found}, not {FORMAT} {FORMAT_VERSION}")
    if stored["version"] == 1:
        return Model([*shipped_model().stages, *map(_stage, trained_stages(stored))])
    return Model(list(map(_stage, stored["stages"])))


def _stage(stored: dict[str, Any]) -> Stage:
    prior = WordPrior(
        np.array(stored["letters"], np.float64).reshape(GRAM_BUCKETS),
        np.array(stored["embedding"], np.float64).reshape(describe([]).embeddings.shape[1]),
    )
    return Stage(prior, list(map(_ensemble, stored["ensembles"])), bool(stored["as_typed"]))


def _ensemble(stored: dict[str, Any]) -> Ensemble:
    features, forest = stored["features"], Forest.of(*stored["forest"])
    if unknown := [name for name in features if name not in ROWS]:
        raise ValueError(f"it needs the feature {unknown[0]!r}, which this version lacks")
    # The compiled code does not check its indexes.
    if len(set(map(len, forest))) > 1 or forest.features.max(initial=0) >= len(features):
        raise ValueError("its trees are damaged")
    weights = np.array(stored["weights"], np.float64).reshape(len(features))
    views = tuple(View[name.upper()] for name in stored["views"])
    curve = float(stored["slope"]), float(stored["intercept"])
    return Ensemble(views, bool(stored["needs_setting"]), features, weights, forest, *curve)


def _short(array: Any) -> Any:
    """With the fewest digits that give a float32 back."""
    return array.astype(np.float32).astype(str).astype(np.float64) if array.dtype.kind == "f" else array

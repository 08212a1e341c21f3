"""All the data sets, built or read from a cache."""

import pickle
from pathlib import Path

from scripts.fit_learned import geotagged, mirflickr
from scripts.fit_learned.datasets import Dataset

COLLECTIONS = {"mirflickr": mirflickr.datasets, "landmarks": geotagged.landmarks, "parks": geotagged.parks}


def load_datasets(data: Path, cache: Path | None = None) -> list[Dataset]:
    return [dataset for name in COLLECTIONS for dataset in _load(name, data / name, cache)]


def _load(name: str, folder: Path, cache: Path | None) -> list[Dataset]:
    if cache and (cache / name).exists():
        return pickle.loads((cache / name).read_bytes())
    datasets = list(COLLECTIONS[name](folder))
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
        (cache / name).write_bytes(pickle.dumps(datasets))
    return datasets

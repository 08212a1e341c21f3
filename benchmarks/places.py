"""Time and memory for geo concepts at scale.

    python -m benchmarks.places [--places N] [--photos N] [--format parquet|csv]

Places and photos are made up. Both crowd around 5,000 towns, whose sizes follow a power law.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.concepts.geo import Places

TOWNS = 5_000
CATEGORIES = 1_200


def skewed(random: np.random.Generator, choices: int, size: int) -> Ints:
    shares = 1 / np.arange(1, choices + 1)
    return random.choice(choices, size, p=shares / shares.sum())


def locations(size: int, seed: int) -> Floats:
    towns = np.random.default_rng(0).uniform([-55, -175], [70, 175], (TOWNS, 2))
    random = np.random.default_rng(seed)
    return (towns[skewed(random, TOWNS, size)] + random.normal(0, 0.03, (size, 2))).round(6).T


def write_places(path: Path, size: int) -> None:
    """In Foursquare's schema, or as a plain table."""
    lat, lon = locations(size, seed=1)
    names = pa.array([f"Group {number % 10} > Kind {number}" for number in range(CATEGORIES)])
    labels = names.take(skewed(np.random.default_rng(2), CATEGORIES, size))
    where = {"latitude": lat, "longitude": lon}
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(pa.table(where | {"category": labels}), path)
    else:
        lists = pa.ListArray.from_arrays(np.arange(size + 1, dtype=np.int32), labels)
        pyarrow.parquet.write_table(pa.table(where | {"fsq_category_labels": lists}), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--places", type=int, default=10_000_000)
    parser.add_argument("--photos", type=int, default=200_000)
    parser.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / f"places.{options.format}"
        with multiprocessing.get_context("spawn").Pool(1) as apart:  # So that its memory does not count.
            apart.apply(write_places, (path, options.places))
        photos = locations(options.photos, seed=3)
        start, processor = time.perf_counter(), time.process_time()
        places = Places.load(path)
        loaded = time.perf_counter()
        concepts = places.concepts(*photos)
        done, processor = time.perf_counter(), time.process_time() - processor
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{len(places):,} places loaded in {loaded - start:.1f} s")
    print(
        f"{len(concepts):,} photos given {concepts.sizes.mean():.1f} concepts each in {done - loaded:.1f} s"
    )
    print(f"{processor:.1f} processor seconds in all; peak memory {peak:.2f} GB")


if __name__ == "__main__":
    main()

"""Ten times the paper's size, in memory: time, memory, and how far pooled rankings are from exact ones.

    python -m benchmarks.scale [--steps rank agreement faiss] [--shape NAME] [--photos SMALL LARGE]

`faiss` searches vectors of 128 numbers beside faiss, for a sample of the photos.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import kendalltau

from benchmarks.collection import DENSE_DIMENSIONS, PAPER_PHOTOS, SHAPES, collection
from benchmarks.timing import run
from tagrank_es import Ranker, Recipe, Settings, read_photos
from tagrank_es.columns.batch import Batch, stable_hashes
from tagrank_es.concepts.precision import unit_rows
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.methods.context import QueryContext
from tagrank_es.methods.learned.features.inputs import find_voters
from tagrank_es.runtime.parallel import map_ahead, usable_cores

SIZES = (PAPER_PHOTOS, 10 * PAPER_PHOTOS)
SAMPLE = 2_048
STEPS = ("rank", "agreement", "faiss")


def rank(shape: str, sizes: Sequence[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run("rank", collection(100, shape))  # Compiles.
        output = ("-o", Path(folder, "ranked.jsonl"))
        small, large = (run("rank", collection(size, shape), *output) for size in sizes)
    print(f"{sizes[0]:>9,} photos {small}")
    print(f"{sizes[1]:>9,} photos {large}: {large.seconds / small.seconds:.1f} times")


def agreement(shape: str, size: int) -> None:
    corpus = MemoryCorpus(Recipe().collect(read_photos(collection(size, shape)))[0])
    photos = corpus.batch.take(np.flatnonzero(corpus.batch.tags.sizes > 2)[:SAMPLE])
    for method in ("learned", "vote"):
        exact, pooled = (
            [[tag.tag for tag in photo.tags if tag.source == "user"] for photo in ranker.rank_many(photos)]
            for ranker in (Ranker(corpus, Settings(method=method, exact=exact)) for exact in (True, False))
        )
        pairs = list(zip(exact, pooled, strict=True))
        tau = fmean(
            kendalltau(range(len(one)), list(map(other.index, one))).statistic for one, other in pairs
        )
        same_first = fmean(one[0] == other[0] for one, other in pairs)
        print(f"{method}: the same first tag {same_first:.1%}, Kendall's tau {tau:.3f}")


def beside_faiss(sizes: Sequence[int]) -> None:
    import faiss

    for size in sizes:
        batch = _clustered_vectors(size)
        corpus, queries, vectors = MemoryCorpus(batch), batch.take(np.arange(SAMPLE)), batch.vectors["visual"]
        for exact in (False, True):

            def search(piece: Batch, exact: bool = exact, corpus: MemoryCorpus = corpus) -> None:
                find_voters(QueryContext(corpus, piece, Settings(exact=exact)), ("visual",))

            search(queries.take(np.arange(1)))  # Builds the index.
            _timed(
                f"{size:>9,} tagrank, {'exact' if exact else 'pooled'}",
                list,
                map_ahead(search, queries.pieces(512), usable_cores()),
            )
        flat = faiss.IndexFlatIP(DENSE_DIMENSIONS)
        flat.add(vectors)
        truth = _timed(f"{size:>9,} faiss, exact", flat.search, vectors[:SAMPLE], 251)[1]
        lists = faiss.index_factory(DENSE_DIMENSIONS, "IVF1024,Flat", faiss.METRIC_INNER_PRODUCT)
        lists.train(vectors[:50_000])
        lists.add(vectors)
        lists.nprobe = 8
        found = _timed(f"{size:>9,} faiss, 8 of 1,024 lists", lists.search, vectors[:SAMPLE], 251)[1]
        print(f"  its recall: {fmean(np.isin(*pair).mean() for pair in zip(truth, found, strict=True)):.3f}")


def _timed(what, work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    print(f"{what}: {(time.perf_counter() - start) / SAMPLE * 1e6:,.0f} us a photo", flush=True)
    return result


def _clustered_vectors(size: int) -> Batch:
    random, ids = np.random.default_rng(0), [f"p{number}" for number in range(size)]
    centres = random.standard_normal((500, DENSE_DIMENSIONS), np.float32)
    vectors = centres[random.integers(500, size=size)] + random.standard_normal(
        (size, DENSE_DIMENSIONS), np.float32
    )
    hashes, units = stable_hashes(ids), np.vstack([unit_rows(part) for part in np.array_split(vectors, 20)])
    return replace(Batch.bare(hashes, hashes), vectors={"visual": units})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--shape", choices=SHAPES, default="paper")
    parser.add_argument("--photos", type=int, nargs=2, default=SIZES, metavar=("SMALL", "LARGE"))
    options = parser.parse_args()
    if "rank" in options.steps:
        rank(options.shape, options.photos)
    if "agreement" in options.steps:
        agreement(options.shape, options.photos[1])
    if "faiss" in options.steps:
        beside_faiss(options.photos)

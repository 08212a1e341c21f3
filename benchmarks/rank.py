"""The whole `tagrank rank` command, file to file, beside the neighbour search alone of sparse_dot_topn.

    python -m benchmarks.rank [--photos N] [--peer-share 0.1]

The peer's time is proportional to its queries, so it may search for a share of the photos to save time.
"""

import argparse
import tempfile
import time
from pathlib import Path

from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from benchmarks.collection import PAPER_PHOTOS, collection
from benchmarks.timing import run
from tagrank_es import Recipe, read_photos
from tagrank_es.runtime.parallel import usable_cores

K = 50


def peer_seconds(path: Path, share: float) -> float:
    batch, _ = Recipe().collect(read_photos(path), ("geo", "visual", "text"))
    seconds = 0.0
    for modality, bags in batch.concepts.items():
        print(f"{modality}: {len(bags.names):,} concepts, {bags.sizes.mean():.1f} a photo")
        photos = csr_matrix(bags.matrix())
        photos.indices, photos.indptr = (array.astype("int32") for array in (photos.indices, photos.indptr))
        queries, transposed = photos[: round(share * len(batch))], photos.T.tocsr()
        start = time.perf_counter()
        sp_matmul_topn(queries, transposed, top_n=K + 1, n_threads=usable_cores())
        seconds += time.perf_counter() - start
    return seconds / share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=PAPER_PHOTOS)
    parser.add_argument("--peer-share", type=float, default=1.0)
    options = parser.parse_args()
    path, costs = collection(options.photos), {}
    with tempfile.TemporaryDirectory() as folder:
        for method in ("vote", "learned"):
            arguments = ("--method", method, "-k", K, "-o", Path(folder, "ranked.jsonl"))
            run("rank", collection(100), *arguments)  # Compiles.
            print(f"{method:8} {100:>9,} photos {run('rank', collection(100), *arguments)}")
            costs[method] = run("rank", path, *arguments)
            print(f"{method:8} {options.photos:>9,} photos {costs[method]}", flush=True)
    peer = peer_seconds(path, options.peer_share)
    print(f"sparse_dot_topn {peer:.1f} s: {peer / costs['vote'].seconds:.1f} times vote")
    print(f"learned takes {costs['learned'].seconds / costs['vote'].seconds:.2f} times as long as vote")


if __name__ == "__main__":
    main()

"""The processor time that the lexicon takes to give a collection's tags their senses and kinds.

python -m benchmarks.lexicon COLLECTION
"""

import argparse
import gc
import time

import numpy as np

from tagrank_es import read_photos
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.lexicon.table import table
from tagrank_es.photo import tag_key


def seconds(tags: SparseRows) -> float:
    start = time.process_time()
    Lexicon.load().kinds(tags)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection")
    gc.set_threshold(500_000)  # As the command line does.
    tags = SparseRows.of([list(map(tag_key, p.tags)) for p in read_photos(parser.parse_args().collection)])
    start = time.process_time()
    table()
    print(f"{time.process_time() - start:6.3f} s  to open the tables")
    print(f"{seconds(SparseRows.of([['warmup']])):6.3f} s  to load Numba and the classifier")
    print(f"{seconds(tags.take(np.arange(min(100, len(tags))))):6.3f} s  for the first 100 photos")
    print(f"{seconds(tags):6.3f} s  for {len(tags):,} photos with {len(tags.names):,} distinct tags")
    print(f"{seconds(tags.compact()):6.3f} s  for the same photos again")


if __name__ == "__main__":
    main()

"""Recall, latency and NDCG of each retriever, on MIRFLICKR's visual concepts and image vectors.

    python -m benchmarks.elastic_retrievers --es URL

Recall is the share of the exact 50 voters that are found. NDCG is that of `vote` on the visual modality.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.elastic import drop, timed
from tagrank_es import Ranker, Recipe, Settings, read_photos
from tagrank_es.columns.batch import Batch
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.engines.protocol import Corpus
from tagrank_es.evaluation.measures import LabelledRanking, ndcg
from tagrank_es.index.index import Index
from tagrank_es.index.options import IngestOptions
from tagrank_es.methods.context import QueryContext
from tagrank_es.readers.labels import read_labels

DATA = Path(__file__).parents[2] / "shared/data/mirflickr"
ROWS = [("concepts", "sparse"), ("concepts", "knn"), ("concepts", "mlt"), ("vectors", "knn")]


def voters(corpus: Corpus, batch: Batch, settings: Settings) -> np.ndarray:
    """Each photo's voters, by their owners' hashes."""
    return QueryContext(corpus, batch, settings).voters({"visual": settings.k})["visual"].owners


def main(es: str, index: str, data: Path) -> None:
    photos, labels = list(read_photos(data / "photos.parquet")), read_labels(data / "grades.tsv")
    served, exact = Index(es, index), MemoryCorpus(Recipe().collect(photos, ["visual"])[0])
    drop(served.cluster, index)
    served.ingest(photos, IngestOptions(dense=True))
    graded = exact.photos(list(labels))
    print(
        "| Compared | Retriever | Recall | Median ms | NDCG | NDCG, exact search |\n|---|---|---|---|---|---|"
    )
    for compared, retriever in ROWS:
        batch = graded if compared == "vectors" else replace(graded, vectors={})
        settings = Settings(method="vote", modalities=("visual",), retriever=retriever)
        truth = Ranker(exact, replace(settings, retriever=None))
        ranker = Ranker(served.corpus(), settings)
        pairs = zip(voters(exact, batch, truth.settings), voters(ranker.corpus, batch, settings), strict=True)
        recall = np.concatenate([np.isin(wanted[wanted >= 0], found) for wanted, found in pairs]).mean()
        ours, theirs = (
            ndcg(LabelledRanking.of(some.rank_many(batch), labels)).mean() for some in (ranker, truth)
        )
        latency = np.median([timed(ranker.rank_batch, photo) for photo in batch.pieces(1)])
        print(
            f"| {compared} | `{retriever}` | {recall:.3f} | {latency * 1e3:.1f} | {ours:.3f} | {theirs:.3f} |"
        )
    drop(served.cluster, index)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--es", required=True)
    parser.add_argument("--index", default="tagrank-retrievers")
    parser.add_argument("--data", type=Path, default=DATA)
    main(**vars(parser.parse_args()))

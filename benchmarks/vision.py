"""Embedding tags and images, against a plain transformers loop.

    python -m benchmarks.vision tags|images [--sample N]

Speed leaves out loading the model. Quality is the cosine to the plain loop's vectors, and the NDCG of
ordering each graded MIRFLICKR photo's tags by their cosine with the photo.
"""

import argparse
import os
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

from tagrank_es.evaluation.measures import Marked, ndcg
from tagrank_es.readers import read_photos
from tagrank_es.readers.labels import read_labels
from tagrank_es.results import RankedPhoto, RankedTag
from tagrank_es.runtime.parallel import chunks
from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.extract import Visuals
from tagrank_es.vision.tags import PROMPT, TagEmbedder

MIRFLICKR = Path(__file__).parents[2] / "shared" / "data" / "mirflickr"
ROUNDS = 8  # The two take turns, so that other load on the machine slows both alike.


class Plain:
    """As the model's card shows it, in batches."""

    def __init__(self):
        self.model = AutoModel.from_pretrained(DEFAULT_MODEL).requires_grad_(False)
        self.processor = AutoProcessor.from_pretrained(DEFAULT_MODEL)

    def tags(self, tags):
        batches = ([PROMPT.format(tag) for tag in some] for some in chunks(tags, 32))
        inputs = (self.processor(text=texts, padding="max_length", truncation=True) for texts in batches)
        return self._unit(self.model.get_text_features(torch.as_tensor(batch.input_ids)) for batch in inputs)

    def images(self, photos):
        batches = ([Image.open(photo.file).convert("RGB") for photo in some] for some in chunks(photos, 8))
        inputs = (self.processor(images=images, return_tensors="pt") for images in batches)
        return self._unit(self.model.get_image_features(**batch) for batch in inputs)

    def _unit(self, outputs):
        return torch.nn.functional.normalize(torch.cat([output.pooler_output for output in outputs])).numpy()


def race(items, plain, ours, plain_share=1.0):
    """Prints speed and agreement. Two items warm both up. The plain loop may do just a share."""
    plain(items[:2]), ours(items[:2])
    seconds, exact, found, compared = np.zeros(2), [], [], []
    for some in chunks(items[2:], -(-len(items[2:]) // ROUNDS)):
        start = time.perf_counter()
        exact.extend(plain(some[: max(1, round(len(some) * plain_share))]))
        middle = time.perf_counter()
        vectors = list(ours(some))
        seconds += middle - start, time.perf_counter() - middle
        compared.extend(vectors[: len(exact) - len(compared)])
        found.extend(vectors)
    slow, fast = [len(exact), len(found)] / seconds
    cosines = np.sum(np.multiply(exact, compared), axis=1)
    print(f"plain {slow:.1f} a second, tagrank {fast:.1f}: {fast / slow:.2f}x")
    print(f"cosine of {len(cosines)} pairs: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    return exact, found


def zero_shot_ndcg(photos, vectors, labels, embedder):
    def ranked(photo, vector):
        scored = zip(
            labels[photo.id], (embedder.embed(list(labels[photo.id])) @ vector).tolist(), strict=True
        )
        return RankedPhoto(
            photo.id, [RankedTag(*pair, "user") for pair in sorted(scored, key=lambda p: -p[1])]
        )

    embedder.embed([tag for photo in photos for tag in labels[photo.id]])
    return ndcg(
        Marked.of(map(ranked, photos, vectors), {photo.id: labels[photo.id] for photo in photos})
    ).mean()


def measure_tags(labels, sample, embedder):
    tags = sorted({tag for grades in labels.values() for tag in grades})
    some = random.sample(tags, min(len(tags), 10 * sample))
    race(some, Plain().tags, TagEmbedder().embed, sample / len(some))
    photos = [photo for photo in read_photos(MIRFLICKR / "photos.parquet") if photo.id in labels]
    print(
        f"NDCG {zero_shot_ndcg(photos, [photo.vectors['visual'] for photo in photos], labels, embedder):.4f}"
    )


def measure_images(labels, sample, embedder):
    photos = list(
        read_photos(*(MIRFLICKR / "folder" / f"{id}.jpg" for id in random.sample(list(labels), sample)))
    )
    for photo in photos:
        photo.id = Path(photo.file).stem
    visuals = Visuals(
        DEFAULT_MODEL, ["something"]
    )  # A vocabulary is embedded once, and `tags` measures that.
    both = race(
        photos, Plain().images, lambda some: [p.vectors["visual"] for p in visuals.add_to_files(some)]
    )
    plain, ours = (zero_shot_ndcg(photos[2:], vectors, labels, embedder) for vectors in both)
    print(f"NDCG: plain {plain:.4f}, tagrank {ours:.4f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["tags", "images"])
    parser.add_argument("--sample", type=int, default=256, help="tags or images for the plain loop")
    arguments = parser.parse_args()
    if not MIRFLICKR.is_dir():
        raise SystemExit(f"skipped: the photos are not in {MIRFLICKR}")
    random.seed(0)
    labels, with_usual_cache = read_labels(MIRFLICKR / "grades.tsv"), TagEmbedder()
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["TAGRANK_CACHE"] = empty_cache
        measure = measure_tags if arguments.what == "tags" else measure_images
        measure(labels, arguments.sample, with_usual_cache)


if __name__ == "__main__":
    main()

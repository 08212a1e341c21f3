"""The default image-text model, on MIRFLICKR's photos.

    python -m benchmarks.vision speed|agreement|quality [--sample N]

speed      Images from file to vector, and tags, with an empty cache and the model already loaded. It calls
           only documented names, so `python benchmarks/vision.py speed` also times an older tagrank.
agreement  Cosines to the vectors of plain transformers. It needs the `models` extra.
quality    The methods that use pixels, and the regions. It always takes the whole folder.
"""

import argparse
import os
import random
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from tagrank_es import Settings, rank, read_photos
from tagrank_es.readers.labels import read_labels
from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.extract import Visuals
from tagrank_es.vision.tags import PROMPT, TagEmbedder

MIRFLICKR = Path(__file__).resolve().parents[2] / "shared" / "data" / "mirflickr"
TAGS_PER_IMAGE = 10  # In a sample.
SUBJECTS = "bird dog cat car flower girl boy woman man bike boat insect butterfly bee child duck horse train"
BACKGROUNDS = "sky clouds grass water sea ocean beach snow forest trees wall street park garden lake field"


def sample_of(labels, size):
    """Graded photos, and tags of graded photos."""
    files = [MIRFLICKR / "folder" / f"{id}.jpg" for id in random.sample(sorted(labels), size)]
    tags = sorted({tag for grades in labels.values() for tag in grades})
    return list(read_photos(*files)), random.sample(tags, min(len(tags), TAGS_PER_IMAGE * size))


def image_vectors(photos):
    visuals = Visuals(DEFAULT_MODEL, ["something"])  # A vocabulary is embedded once, at the speed of tags.
    return np.array([photo.vectors["visual"] for photo in visuals.add_to_files(photos)])


def speed(labels, size):
    photos, tags = sample_of(labels, size)
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["TAGRANK_CACHE"] = empty_cache
        for name, embed, items in (("images", image_vectors, photos), ("tags", TagEmbedder().embed, tags)):
            embed(items[:2])
            start = np.array([time.perf_counter(), time.process_time()])
            embed(items[2:])
            wall, cpu = ([time.perf_counter(), time.process_time()] - start) / len(items[2:])
            print(f"{name}: {1 / wall:.1f} a second, {1000 * cpu:.2f} ms of processor time each")


def agreement(labels, size):
    from PIL import Image
    from transformers import AutoModel, AutoProcessor

    model = AutoModel.from_pretrained(DEFAULT_MODEL).requires_grad_(False)
    processor = AutoProcessor.from_pretrained(DEFAULT_MODEL)
    photos, tags = sample_of(labels, size)
    tags = tags[:size]
    pixels = processor(
        images=[Image.open(photo.file).convert("RGB") for photo in photos], return_tensors="pt"
    )
    texts = processor(text=list(map(PROMPT.format, tags)), padding="max_length", return_tensors="pt")
    for name, plain, ours in (
        ("images", model.get_image_features(**pixels), image_vectors(photos)),
        ("tags", model.get_text_features(texts.input_ids), TagEmbedder().embed(tags)),
    ):
        exact = plain.pooler_output.numpy()
        cosines = np.sum(exact * ours, axis=1) / np.linalg.norm(exact, axis=1)
        print(f"{name}: mean cosine {cosines.mean():.4f}, least {cosines.min():.4f}")


def quality(labels, size):
    from tagrank_es.evaluation.measures import LabelledRanking, ndcg

    seen = Visuals(DEFAULT_MODEL).add_to_files(read_photos(MIRFLICKR / "folder"))
    photos = [replace(photo, id=Path(photo.file).stem) for photo in seen]
    for method in ("zero-shot", "salient", "learned"):
        ranked = list(rank(photos, Settings(method=method, vision=DEFAULT_MODEL)))
        ahead = subject_first(ranked)
        print(
            f"{method}: NDCG {ndcg(LabelledRanking.of(ranked, labels)).mean():.4f}, "
            f"the subject before the background in {np.mean(ahead):.0%} of {len(ahead)} pairs"
        )
    regions(labels, random.sample([photo for photo in photos if photo.id in labels], size))


def subject_first(ranked):
    """For each subject and background that a photo's owner tagged together, whether the subject leads."""
    orders = [[tag.tag for tag in photo.tags] for photo in ranked]
    pairs = list(product(SUBJECTS.split(), BACKGROUNDS.split()))
    return [
        order.index(a) < order.index(b) for order in orders for a, b in pairs if a in order and b in order
    ]


def regions(labels, photos):
    from tagrank_es.vision.regions import tag_region

    best = [[tag for tag, grade in labels[photo.id].items() if grade == 5] for photo in photos]
    having = [(photo, random.choice(tags)) for photo, tags in zip(photos, best, strict=True) if tags]
    for name, shift in (("a tag of grade 5", 0), ("such a tag of another photo", 1)):
        found = [tag_region(photo.file, having[row - shift][1]) for row, (photo, _) in enumerate(having)]
        print(f"{name} has a region in {np.mean(list(map(bool, found))):.0%} of {len(found)} photos")


def main():
    measures = {"speed": speed, "agreement": agreement, "quality": quality}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=measures)
    parser.add_argument("--sample", type=int, default=128, help="graded photos, from 3 to 504")
    arguments = parser.parse_args()
    if not MIRFLICKR.is_dir():
        raise SystemExit(f"skipped: the photos are not in {MIRFLICKR}")
    random.seed(0)
    measures[arguments.what](read_labels(MIRFLICKR / "grades.tsv"), arguments.sample)


if __name__ == "__main__":
    main()

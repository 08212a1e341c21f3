"""Generated collections in the shape of the paper's, and in shapes that strain an engine.

    python -m benchmarks.collection [--photos N] [--shape NAME]     prints the file's path

Concept frequencies follow the paper's Table 1 and fall off as a power law. Photos belong to topics,
which tie concepts and tags together so that votes mean something.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tagrank_es.lexicon.wordnet import _tables
from tagrank_es.runtime.files import cache_folder, replacing

PAPER_PHOTOS = 203_840
SHAPES = ("paper", "one-owner", "one-spot", "many-tags", "no-visual", "dense", "dense-768")
DENSE_DIMENSIONS = 128
_TOPICS = 500
_CHUNK = 20_000

# Vocabulary size, names a photo, and the shares of photos that have the five commonest.
_FIELDS = {
    "geo": (1_194, 8, (0.24, 0.204, 0.169, 0.145, 0.143)),
    "visual": (1_732, 8, (0.63, 0.32, 0.232, 0.228, 0.215)),
    "text": (13_727, 11, (0.06, 0.052, 0.051, 0.05, 0.048)),
    "tags": (96_297, 10, (0.05, 0.04, 0.035, 0.03, 0.028)),
}


def collection(photos: int = PAPER_PHOTOS, shape: str = "paper") -> Path:
    """The JSON Lines file, made on first use and kept in tagrank's cache."""
    path = cache_folder() / "benchmarks" / f"{shape}-{photos}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.writelines(msgspec.json.encode(record) + b"\n" for record in records(photos, shape))
    return path


def records(photos: int, shape: str = "paper", seed: int = 0) -> Iterator[dict[str, Any]]:
    random = np.random.default_rng(seed)
    words = [word for word in _tables()[0] if word.isalpha() and len(word) > 3]
    random.shuffle(words)
    # Dictionary words and others, as in real tag lists.
    names = [
        f"{words[n % len(words)]}{n}" if n % 3 == 2 or n >= len(words) else words[n] for n in range(96_297)
    ]
    spots = random.uniform((-50, -170), (65, 170), (_TOPICS, 2))
    looks = random.normal(size=(_TOPICS, 768 if shape == "dense-768" else DENSE_DIMENSIONS))
    fields = _FIELDS | ({"tags": (96_297, 100, (0.3,) * 5)} if shape == "many-tags" else {})
    for first in range(0, photos, _CHUNK):
        topics = random.integers(_TOPICS, size=min(_CHUNK, photos - first))
        drawn = {field: _draw(random, topics, *fields[field]) for field in fields}
        for row, topic in enumerate(topics):
            number = first + row
            bags = {field: [names[n] for n in rows[row]] for field, rows in drawn.items()}
            record: dict[str, Any] = {"id": f"p{number}", "owner": f"u{number}", "tags": bags["tags"]}
            record["concepts"] = {
                "geo": _weighted(random, bags["geo"], 0.1),
                "visual": _weighted(random, bags["visual"], 0.5),
                "text": dict.fromkeys(bags["text"], 1),
            }
            if shape == "one-owner" and number % 2:
                record["owner"] = "everywhere"
            if shape in ("one-spot", "no-visual"):
                lat, lon = (
                    (48.8584, 2.2945) if shape == "one-spot" else spots[topic] + random.normal(0, 0.05, 2)
                )
                record |= {
                    "location": {"lat": float(lat), "lon": float(lon)},
                    "title": " ".join(bags["text"][:4]),
                }
                record["taken"] = f"2013-{random.integers(1, 13):02}-{random.integers(1, 29):02}T12:00:00"
                record["concepts"] = {"visual": record["concepts"]["visual"]} if shape == "one-spot" else {}
            if shape.startswith("dense"):
                vector = looks[topic] + random.normal(size=looks.shape[1])
                record["vectors"] = {"visual": np.rint(vector * 20).astype(int).tolist()}
            yield record


def _shares(size: int, each: int, commonest: tuple[float, ...]) -> np.ndarray:
    """The share of photos that have each name: a power law, as steep as gives `each` names a photo."""
    gentle, steep = 0.0, 3.0
    for _ in range(40):
        slope = (gentle + steep) / 2
        shares = np.concatenate([commonest, commonest[-1] * (np.arange(6, size + 1) / 5) ** -slope])
        gentle, steep = (slope, steep) if shares.sum() > each else (gentle, slope)
    return shares


def _draw(
    random: np.random.Generator, topics: np.ndarray, size: int, each: int, commonest: tuple[float, ...]
) -> list[list[int]]:
    """Each photo's names. Half of the uses of an uncommon name fall within its own topics."""
    photos, shares = len(topics), _shares(size, each, commonest)
    common = np.flatnonzero(shares > 0.02)
    rows, names = np.nonzero(random.random((photos, len(common))) < shares[common])
    rare = np.arange(len(common), size).repeat(random.binomial(photos, shares[len(common) :]))
    by_topic = np.argsort(topics)
    own_topic = (rare + random.integers(1 + (shares[rare] * 8 * _TOPICS).astype(int))) % _TOPICS
    place = np.searchsorted(topics[by_topic], own_topic) + random.integers(
        photos // _TOPICS + 1, size=len(rare)
    )
    anywhere = random.integers(photos, size=len(rare))
    rare_rows = np.where(random.random(len(rare)) < 0.5, by_topic[place % photos], anywhere)
    pairs = random.permutation(np.unique(np.concatenate([rows * size + names, rare_rows * size + rare])))
    bags: list[list[int]] = [[] for _ in range(photos)]
    for row, name in zip(*(column.tolist() for column in np.divmod(pairs, size)), strict=True):
        bags[row].append(name)
    return bags


def _weighted(random: np.random.Generator, names: list[str], lowest: float) -> dict[str, float]:
    return dict(zip(names, random.uniform(lowest, 1, len(names)).round(3).tolist(), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=PAPER_PHOTOS)
    parser.add_argument("--shape", choices=SHAPES, default="paper")
    print(collection(**vars(parser.parse_args())))

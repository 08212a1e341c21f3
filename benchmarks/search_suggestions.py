"""Suggestions on MIRFLICKR: how many there are, how often people's labels agree, and what they cost.

    python -m benchmarks.search_suggestions DATA [--views concepts vectors pixels untagged | --cost]

All photos teach, and the odd-numbered ones are asked. `untagged` is `concepts` with their tags taken off.
`pixels` needs the vision extra.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.search import in_view, is_judged, labelled_queries
from benchmarks.timing import run
from tagrank_es import RankedPhoto, Ranker, Settings, read_photos
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.inference.words import senses_alone
from tagrank_es.photo import tag_key

VIEWS = {"concepts": "concepts", "vectors": "vectors", "pixels": "vectors", "untagged": "concepts"}
ASKED = 5_000


def report(ranked: list[RankedPhoto], labels: dict[str, set[str]]) -> None:
    offered = [(photo.id, tag) for photo in ranked for tag in photo.tags if tag.source == "suggested"]
    with_any, kinds = len({name for name, _ in offered}), Counter(tag.kind for _, tag in offered)
    print(f"  {len(offered) / len(ranked):.1f} a photo; {with_any / len(ranked):.0%} get one; {dict(kinds)}")
    senses = senses_alone([tag_key(tag.tag) for _, tag in offered], Lexicon.load()).entry_names()
    judged = [
        (tag.score, name in labels[s]) for (name, tag), s in zip(offered, senses, strict=True) if s in labels
    ]
    scores, right = np.array(judged).T
    print(f"  {right.mean():.0%} of the {len(right):,} with a label are right")
    for tenth in range(4, 11):
        if (near := np.rint(10 * scores) == tenth).any():
            print(f"  near {tenth / 10}: {right[near].mean():.0%} of {near.sum():,}")


def main(data: Path, views: list[str]) -> None:
    everything = list(read_photos(data / "mirflickr" / "photos.parquet"))
    labels = {Lexicon.load().phrases(text)[0].sense: ids for text, ids in labelled_queries(data).items()}
    for view in views:
        photos = in_view(everything, VIEWS[view])
        asked = [photo for photo in photos if is_judged(photo.id)][:ASKED]
        asked = [replace(photo, tags=[]) for photo in asked] if view == "untagged" else asked
        ranked = list(Ranker(photos, Settings(suggest=10, vision=view == "pixels")).rank_many(asked))
        print(view)
        report(ranked, labels)


def cost(data: Path) -> None:
    """Through the command line, so that every start-up cost counts."""
    for file in ("mirflickr/photos.jsonl.gz", "landmarks/photos.parquet"):
        plain, more = (run("rank", data / file, *options) for options in ([], ["--suggest", 10]))
        ratio = more.processor_seconds / plain.processor_seconds
        print(f"{file}: --suggest takes {ratio:.2f} times the processor time ({plain}; {more})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--views", nargs="*", choices=VIEWS, default=VIEWS)
    parser.add_argument("--cost", action="store_true")
    options = parser.parse_args()
    if options.cost:
        cost(options.data)
    else:
        main(options.data, options.views)

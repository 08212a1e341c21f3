"""Build tagrank_es/data/word-vectors.npz, which tells the learned method what words look like.

    python scripts/build_word_vectors.py [COLLECTION...]        needs the vision extra

The table has the image-text model's vectors, cut down to 64 bytes, for the whole words of BERT's
vocabulary, for tagrank's visual concepts, and for the tags and concepts that are common in the
collections. It is keyed by hash, so it holds no text from them.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from transformers import AutoTokenizer

from tagrank_es import read_photos
from tagrank_es.columns.batch import stable_hashes
from tagrank_es.lexicon.wordnet import lemma
from tagrank_es.photo import tag_key
from tagrank_es.runtime.files import read_lines
from tagrank_es.vision.tags import TagEmbedder

DATA = Path(__file__).parents[1] / "tagrank_es" / "data"
WORD_LIST = "sentence-transformers/all-MiniLM-L6-v2"  # It has BERT's vocabulary, commonest words first.
DIMENSIONS = 64
FEWEST_OWNERS = 6


def common_names(collections: list[str]) -> list[str]:
    owners = defaultdict(set)
    for photo in read_photos(*collections):
        for name in (*photo.tags, *photo.concepts.get("visual", ())):
            owners[tag_key(name)].add(photo.owner or photo.id)
    return sorted(name for name, users in owners.items() if len(users) >= FEWEST_OWNERS)


def main() -> None:
    numbered = AutoTokenizer.from_pretrained(WORD_LIST).get_vocab()
    words = [
        word for word in sorted(numbered, key=numbered.get) if word.isascii() and word.isalpha() and word[1:]
    ]
    concepts = read_lines(DATA / "visual-concepts.txt")
    names = [*(word for word in words if lemma(word) in (None, word)), *concepts, *common_names(sys.argv[1:])]
    # Spaces are left out of keys, so that a tag finds the phrase that it runs together.
    by_key = {name.replace(" ", ""): name for name in sorted(names, key=lambda name: name.count(" "))}
    vectors = TagEmbedder().embed(list(by_key.values())).astype(np.float64)
    vectors -= vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    small = vectors @ axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25  # Half way to whitening.
    keys = stable_hashes(by_key)
    order = np.argsort(keys)
    np.savez_compressed(
        DATA / "word-vectors.npz",
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        keys=keys[order],
        vectors=np.rint(small / np.abs(small).max(axis=1, keepdims=True) * 31).astype(np.int8)[order],
    )


if __name__ == "__main__":
    main()

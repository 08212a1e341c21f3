"""Tags as vectors in the space of an image-text model."""

import threading
from collections.abc import Sequence

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.cache import VectorCache, as_stored
from tagrank_es.vision.progress import Progress
from tagrank_es.vision.source import ModelSource

PROMPT = "a photo of {}"
_TAGS_PER_SAVE = 512


class TagEmbedder:
    """Embeds each tag once and keeps it on disk. Threads and processes may share the work.

    `model` is a name on the Hugging Face Hub, or a folder. A tag is embedded as "a photo of TAG".

    >>> dog, puppy, bridge = TagEmbedder().embed(["dog", "puppy", "bridge"])
    >>> bool(dog @ puppy > dog @ bridge)
    True
    """

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self._source = ModelSource(model)
        self._cache = VectorCache("tags", self._source.version)
        self._computing = threading.Lock()
        self.name = self._source.name

    @property
    def dimensions(self) -> int:
        """How many numbers a vector has."""
        return self._cache.dimensions() or self.embed(["something"]).shape[1]

    def embed(self, tags: Sequence[str]) -> Floats:
        """A unit row for each tag. The model is loaded only if a tag is new."""
        if len(tags) == 0:
            return np.empty((0, self.dimensions), np.float32)
        vectors = self._cache.get(set(tags))
        new = sorted({tag for tag in tags if tag not in vectors}, key=lambda tag: (len(tag), tag))
        if new:
            vectors |= self._embed_new(new)
        return np.stack([vectors[tag] for tag in tags])

    def embed_query(self, text: str) -> Floats:
        """The unit vector that `embed` would give `text`, but nothing is written to the cache."""
        if known := self._cache.get([text]):
            return known[text]
        return as_stored(self._source.load().embed_texts([PROMPT.format(text)])[0])

    def _embed_new(self, tags: list[str]) -> dict[str, Floats]:
        model = self._source.load()
        vectors: dict[str, Floats] = {}
        with Progress(desc="embedding", total=len(tags), unit=" tags") as progress:
            for start in range(0, len(tags), _TAGS_PER_SAVE):
                chunk = tags[start : start + _TAGS_PER_SAVE]
                with self._computing:
                    vectors |= self._cache.get(chunk)  # Another thread or process may have got there first.
                    if missing := [tag for tag in chunk if tag not in vectors]:
                        rows = model.embed_texts([PROMPT.format(tag) for tag in missing])
                        vectors |= self._cache.add(dict(zip(missing, rows, strict=True)))
                progress.update(len(chunk))
        return vectors

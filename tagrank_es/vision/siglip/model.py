"""SigLIP's files, its tokenizer and its two towers."""

import logging
import string
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from tagrank_es.columns.arrays import Floats
from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.siglip.graph import Weights
from tagrank_es.vision.siglip.image import SIDE, ImageTower, cut_into_patches
from tagrank_es.vision.siglip.sessions import best_provider, on_all_cores
from tagrank_es.vision.siglip.text import TextTower

if TYPE_CHECKING:
    from PIL.Image import Image

REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"  # Pinned, so that stored vectors stay comparable.
_WEIGHTS, _VOCABULARY = "model.safetensors", "spiece.model"
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)

log = logging.getLogger(__name__)


class Siglip:
    """Gives unit vectors. Each tower is built when it is first needed. Threads may share it."""

    side = SIDE

    def __init__(self) -> None:
        self._weights, vocabulary = (
            Path(hf_hub_download(DEFAULT_MODEL, name, revision=REVISION)) for name in (_WEIGHTS, _VOCABULARY)
        )
        self._tokenizer = SentencePieceProcessor(model_proto=vocabulary.read_bytes())
        self._building = threading.Lock()
        self._text: TextTower | None = None
        self._image: ImageTower | None = None

    def tokens(self, text: str) -> list[int]:
        """As in training: lower case, with no ASCII punctuation."""
        words = text.lower().translate(_NO_PUNCTUATION).split()
        return self._tokenizer.encode(" ".join(words).encode(errors="replace"))

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        with self._building:
            self._text = self._text or TextTower(self._tower("text"), best_provider())
        return _unit(self._text.embed([self.tokens(text) for text in texts]))

    def prepare(self, image: "Image") -> Floats:
        return cut_into_patches(image)

    def embed_images(self, images: Sequence[Floats]) -> Floats:
        with self._building:
            self._image = self._image or ImageTower(self._tower("vision"), best_provider())
        return _unit(np.stack(on_all_cores(self._image.embed, images)))

    def _tower(self, tower: str) -> Weights:
        file = safe_open(self._weights, "numpy")
        return lambda name: file.get_tensor(f"{tower}_model.{name}")


def _unit(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)

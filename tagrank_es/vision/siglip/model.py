"""SigLIP as a whole: its tokenizer and its two towers."""

import string
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from sentencepiece import SentencePieceProcessor

from tagrank_es.columns.arrays import Floats
from tagrank_es.vision.siglip.files import ModelFiles
from tagrank_es.vision.siglip.image import SIDE, ImageTower, cut_into_patches
from tagrank_es.vision.siglip.sessions import best_provider, on_all_cores
from tagrank_es.vision.siglip.text import TextTower

if TYPE_CHECKING:
    from PIL.Image import Image

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Siglip:
    """An `ImageTextModel`. Each tower is built when it is first needed, which takes about a second."""

    side = SIDE

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        files.tower("text")  # A damaged file fails here, and not in the middle of a run.
        self._tokenizer = SentencePieceProcessor(model_proto=files.vocabulary.read_bytes())
        self._building = threading.Lock()
        self._text: TextTower | None = None
        self._image: ImageTower | None = None

    def tokens(self, text: str) -> list[int]:
        """As in training: lower case, with no ASCII punctuation. Other scripts are spelled in bytes."""
        words = text.lower().translate(_NO_PUNCTUATION).split()
        return self._tokenizer.encode(" ".join(words).encode(errors="replace"))

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        with self._building:
            self._text = self._text or TextTower(self._files.tower("text"), best_provider())
        return self._text.embed([self.tokens(text) for text in texts])

    def prepare(self, image: "Image") -> Floats:
        return cut_into_patches(image)

    def embed_images(self, images: Sequence[Floats]) -> Floats:
        return np.stack(on_all_cores(self.image_tower().embed, images))

    def image_tower(self) -> ImageTower:
        with self._building:
            self._image = self._image or ImageTower(self._files.tower("vision"), best_provider())
        return self._image

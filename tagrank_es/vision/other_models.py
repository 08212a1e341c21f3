"""Any image-text model but the default, through transformers. Importing torch takes seconds."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoProcessor
from transformers.utils import logging

from tagrank_es.columns.arrays import Floats
from tagrank_es.runtime.parallel import chunks

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = Mapping[str, Tensor]  # One image, as the model's processor gives it.

_MOST_ELONGATED = 50


class TransformersModel:
    """An `ImageTextModel` in plain floats, with no salient regions. It uses a CUDA GPU if there is one."""

    def __init__(self, name: str) -> None:
        self._network, self._processor = _load(name)
        self._lock = threading.Lock()  # One job at a time, as each uses every core.
        on_gpu = torch.cuda.is_available()
        self._device = "cuda" if on_gpu else "cpu"
        self._network.requires_grad_(False).to(self._device)
        # A processor is fastest with batches that stay in its cache.
        self._texts_per_batch, self._images_per_batch = (256, 32) if on_gpu else (16, 4)
        self.side: int = getattr(self._network.config.vision_config, "image_size", 512)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        with self._lock, torch.inference_mode():
            return _unit_rows([self._text_features(some) for some in chunks(texts, self._texts_per_batch)])

    def prepare(self, image: "Image") -> Pixels:
        if max(image.size) > _MOST_ELONGATED * min(image.size):  # CLIP would blow its short side up.
            image = image.resize((self.side, self.side))
        return self._processor.image_processor(image, return_tensors="pt")

    def embed_images(self, images: Sequence[Pixels]) -> Floats:
        with self._lock, torch.inference_mode():
            parts = [self._image_features(some) for some in chunks(images, self._images_per_batch)]
            return _unit_rows(parts)[:, None]

    def _text_features(self, texts: list[str]) -> Tensor:
        config = self._network.config
        inputs = self._processor.tokenizer(
            texts,
            # SigLIP was trained on full padding.
            padding="max_length" if config.model_type.startswith("siglip") else "longest",
            max_length=config.text_config.max_position_embeddings,
            truncation=True,
            return_tensors="pt",
        )
        return self._network.get_text_features(**inputs.to(self._device)).pooler_output

    def _image_features(self, images: list[Pixels]) -> Tensor:
        inputs = {key: torch.cat([image[key] for image in images]).to(self._device) for key in images[0]}
        return self._network.get_image_features(**inputs).pooler_output


def _unit_rows(parts: list[Tensor]) -> Floats:
    return normalize(torch.cat(parts)).cpu().numpy()


def _load(name: str) -> tuple[Any, Any]:
    with suppress(OSError):  # A model that is already here needs no network.
        return _from_pretrained(name, local_files_only=True)
    return _from_pretrained(name, local_files_only=False)


def _from_pretrained(name: str, local_files_only: bool) -> tuple[Any, Any]:
    options = {"local_files_only": local_files_only, "trust_remote_code": False}
    with _quiet(hide_progress=local_files_only):
        network, report = AutoModel.from_pretrained(
            name, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **options
        )
        if not all(hasattr(network, tower) for tower in ("text_model", "vision_model", "get_text_features")):
            raise ValueError("it is not an image-text model, as SigLIP and CLIP are")
        if report["missing_keys"]:  # transformers would fill them with random numbers.
            raise ValueError(f"its files lack {len(report['missing_keys'])} of its weights")
        return network, AutoProcessor.from_pretrained(name, **options)


@contextmanager
def _quiet(hide_progress: bool) -> Iterator[None]:
    """transformers warns of settings in published models that a user cannot change."""
    verbosity, showed_progress = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if hide_progress:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if showed_progress:
            logging.enable_progress_bar()

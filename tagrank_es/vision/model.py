"""An image-text model from transformers. Importing this module imports torch, which takes seconds."""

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
from tagrank_es.errors import SettingsError
from tagrank_es.vision import int8
from tagrank_es.vision.shortcut import Shortcut

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = Mapping[str, Tensor]  # One image, as the model's processor gives it.

_MOST_ELONGATED = 50


class ImageTextModel:
    """Gives unit vectors. On a processor, the default model's weights take faster paths measured on them."""

    def __init__(self, name: str) -> None:
        self._network, self._processor = _load(name)
        self._lock = threading.Lock()
        on_gpu = torch.cuda.is_available()
        self._device = "cuda" if on_gpu else "cpu"
        self._network.requires_grad_(False).to(self._device)
        # A processor is fastest with batches that stay in its cache.
        self._texts_per_batch, self._images_per_batch = (256, 32) if on_gpu else (48, 4)
        self._is_siglip = self._network.config.model_type.startswith("siglip")
        self._shortcut = (
            Shortcut.shipped_for(self._network.text_model) if self._is_siglip and not on_gpu else None
        )
        self._wants_int8 = self._shortcut is not None and int8.is_supported()
        self.side: int = getattr(self._network.config.vision_config, "image_size", 512)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        with self._running(self._network.text_model):
            inputs = self._processor.tokenizer(
                list(texts),
                padding="max_length" if self._is_siglip else "longest",  # SigLIP was trained on full padding.
                max_length=self._network.config.text_config.max_position_embeddings,
                truncation=True,
                return_tensors="pt",
            )
            lengths = self._shortcut_lengths(inputs["input_ids"])
            groups = [(lengths == length).nonzero()[:, 0] for length in lengths.unique()]
            batches = [rows for group in groups for rows in group.split(self._texts_per_batch)]
            parts = [
                self._text_features(
                    {key: value[rows] for key, value in inputs.items()}, int(lengths[rows[0]])
                )
                for rows in batches
            ]
            return _unit_rows(parts)[torch.cat(batches).argsort().numpy()]

    def prepare(self, image: "Image") -> Pixels:
        if max(image.size) > _MOST_ELONGATED * min(image.size):  # CLIP would blow its short side up.
            image = image.resize((self.side, self.side))
        return self._processor.image_processor(image, return_tensors="pt")

    def embed_images(self, images: Sequence[Pixels]) -> Floats:
        parts = []
        with self._running(self._network.vision_model):
            for start in range(0, len(images), self._images_per_batch):
                batch = images[start : start + self._images_per_batch]
                inputs = {
                    key: torch.cat([image[key] for image in batch]).to(self._device) for key in batch[0]
                }
                parts.append(self._network.get_image_features(**inputs).pooler_output)
            return _unit_rows(parts)

    def _shortcut_lengths(self, tokens: Tensor) -> Tensor:
        """Each text's length, or 0 where it has to go through the whole tower."""
        if self._shortcut is None:
            return torch.zeros(len(tokens), dtype=torch.int64)
        return self._shortcut.lengths(tokens, self._processor.tokenizer.pad_token_id)

    def _text_features(self, inputs: Mapping[str, Tensor], length: int) -> Tensor:
        if self._shortcut and length:
            return self._shortcut.encode(self._network.text_model, inputs["input_ids"], length)
        moved = {key: value.to(self._device) for key, value in inputs.items()}
        return self._network.get_text_features(**moved).pooler_output

    @contextmanager
    def _running(self, tower: Any) -> Iterator[None]:
        """One job at a time, as each uses every core. A tower's weights are first read here."""
        with self._lock, torch.inference_mode():
            if self._wants_int8:
                int8.quantise(tower.encoder)
            yield


def _unit_rows(parts: list[Tensor]) -> Floats:
    return normalize(torch.cat(parts)).cpu().numpy()


def _load(name: str) -> tuple[Any, Any]:
    try:
        with suppress(OSError):  # A model that is already here needs no network.
            return _from_pretrained(name, local_files_only=True)
        return _from_pretrained(name, local_files_only=False)
    except Exception as error:  # Those of transformers, the hub and safetensors share no base.
        cause = str(error).strip().partition("\n")[0]
        raise SettingsError(f"the model {name!r} cannot be loaded: {cause}") from error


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

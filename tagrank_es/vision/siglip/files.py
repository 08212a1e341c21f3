"""The default model's files: from its own page on the Hugging Face Hub, or a copy in a folder."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_download
from safetensors import SafetensorError, safe_open

from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.progress import Progress
from tagrank_es.vision.siglip.graph import Weights
from tagrank_es.vision.siglip.padding_cache import is_made_for

REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"  # Pinned, so that stored vectors stay comparable.
_NAMES = ("model.safetensors", "spiece.model")

_LOG = logging.getLogger(__name__)


class ModelFiles(NamedTuple):
    weights: Path
    vocabulary: Path

    @classmethod
    def from_hub(cls) -> "ModelFiles":
        """Files that are already here need no network."""
        with suppress(FileNotFoundError):
            return cls(*(_download(name, local_files_only=True) for name in _NAMES))
        _LOG.info("downloading the image model %s (813 MB), which is needed only once", DEFAULT_MODEL)
        return cls(*(_download(name, local_files_only=False) for name in _NAMES))

    @classmethod
    def in_folder(cls, folder: Path) -> "ModelFiles | None":
        """None unless the folder holds the default model."""
        files = cls(*(folder / name for name in _NAMES))
        with suppress(SafetensorError, TypeError):  # NumPy lacks some types of number.
            if all(file.is_file() for file in files) and is_made_for(files.tower("text")):
                return files
        return None

    def tower(self, tower: str) -> Weights:
        """The weights of the "text" or the "vision" tower. Each is read when it is asked for."""
        file = safe_open(self.weights, "numpy")
        return lambda name: file.get_tensor(f"{tower}_model.{name}")  # type: ignore[no-untyped-call]


def _download(name: str, local_files_only: bool) -> Path:
    options = {"revision": REVISION, "local_files_only": local_files_only, "tqdm_class": Progress}
    return Path(hf_hub_download(DEFAULT_MODEL, name, **options))  # type: ignore[call-overload]

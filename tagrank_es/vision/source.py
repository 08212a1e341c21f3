"""Which model is meant. Nothing is loaded until a vector has to be computed."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from tagrank_es.columns.arrays import Floats
from tagrank_es.errors import SettingsError, TagrankError, needs_extra
from tagrank_es.vision import DEFAULT_MODEL, installed

if TYPE_CHECKING:
    from PIL.Image import Image

_LOG = logging.getLogger(__name__)


class ImageTextModel(Protocol):
    """Puts texts and images in one space, as unit vectors. Threads may share it."""

    side: int  # Of the square that it looks at, in pixels.

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """[text, channel]"""

    def prepare(self, image: "Image") -> Any:
        """One image as the model takes it."""

    def embed_images(self, images: Sequence[Any]) -> Floats:
        """[image, vector, channel]. The whole image's vector comes first, then any of its salient region."""


class ModelSource:
    """A model's name on the Hugging Face Hub, or its folder."""

    _loaded: ClassVar[dict[str, ImageTextModel]] = {}
    _loading = threading.Lock()

    def __init__(self, model: str) -> None:
        folder = Path(model).resolve()
        self._is_local = bool(model) and folder.is_dir()
        if not self._is_local and (model.startswith(".") or Path(model).is_absolute()):
            raise SettingsError(f"{model}: no such folder to load a model from")
        self.name = str(folder) if self._is_local else model
        files = sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")]) if self._is_local else []
        # Caches go by this, so that new weights in an old folder start afresh.
        self.version = "\n".join([self.name, *map(file_version, files)])

    def load(self) -> ImageTextModel:
        """One copy serves the whole process."""
        with self._loading:
            if self.version not in self._loaded:
                _LOG.info("loading the image model %s", self.name)
                try:
                    self._loaded[self.version] = self._on_onnx_runtime() or self._on_transformers()
                except TagrankError:
                    raise
                except Exception as error:  # Those of the hub, safetensors and transformers share no base.
                    cause = str(error).strip().partition("\n")[0]
                    raise SettingsError(
                        f"the model {self.name!r} cannot be loaded (--no-vision does without it): {cause}"
                    ) from error
            return self._loaded[self.version]

    def _on_onnx_runtime(self) -> ImageTextModel | None:
        """The default model, also where a folder holds it."""
        if self.name != DEFAULT_MODEL and not (self._is_local and installed()):
            return None
        with needs_extra("vision"):
            from tagrank_es.vision.siglip.files import ModelFiles
            from tagrank_es.vision.siglip.model import Siglip
        files = ModelFiles.in_folder(Path(self.name)) if self._is_local else ModelFiles.from_hub()
        return Siglip(files) if files else None

    def _on_transformers(self) -> ImageTextModel:
        with needs_extra("models"):
            from tagrank_es.vision.other_models import TransformersModel
        return TransformersModel(self.name)


def file_version(path: Path) -> str:
    """Changes when the file does, also under an editor that puts the modification time back."""
    status = path.stat()
    return f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

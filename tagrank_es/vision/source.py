"""Which model is meant. Nothing is loaded until a vector has to be computed."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from tagrank_es.columns.arrays import Floats
from tagrank_es.errors import SettingsError, needs_extra
from tagrank_es.vision import DEFAULT_MODEL

if TYPE_CHECKING:
    from PIL.Image import Image


class ImageTextModel(Protocol):
    """Gives a unit row for each text or image. Threads may share it."""

    side: int  # Of the square that it looks at, in pixels.

    def embed_texts(self, texts: Sequence[str]) -> Floats: ...

    def prepare(self, image: "Image") -> Any: ...

    def embed_images(self, images: Sequence[Any]) -> Floats: ...


class ModelSource:
    """A model's name on the Hugging Face Hub, or its folder."""

    _loaded: ClassVar[dict[str, ImageTextModel]] = {}
    _loading = threading.Lock()

    def __init__(self, model: str) -> None:
        folder = Path(model).resolve()
        is_local = bool(model) and folder.is_dir()
        if not is_local and (model.startswith(".") or Path(model).is_absolute()):
            raise SettingsError(f"{model}: no such folder to load a model from")
        self.name = str(folder) if is_local else model
        files = sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")]) if is_local else []
        # Caches go by this, so that new weights in an old folder start afresh.
        self.version = "\n".join([self.name, *map(file_version, files)])

    def load(self) -> ImageTextModel:
        """One copy serves the whole process."""
        with self._loading:
            if self.version not in self._loaded:
                self._loaded[self.version] = _load(self.name)
            return self._loaded[self.version]


def _load(name: str) -> ImageTextModel:
    if name == DEFAULT_MODEL:
        with needs_extra("vision"):
            from tagrank_es.vision.siglip.model import Siglip
        return Siglip()
    with needs_extra("models"):
        from tagrank_es.vision.other_models import TransformersModel
    return TransformersModel(name)


def file_version(path: Path) -> str:
    """Changes when the file does, also under an editor that puts the modification time back."""
    status = path.stat()
    return f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

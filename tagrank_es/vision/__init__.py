"""What photos show, from their pixels. Importing this package loads no model and no heavy library."""

from importlib.util import find_spec

from tagrank_es.settings import DEFAULT_VISION_MODEL

DEFAULT_MODEL = DEFAULT_VISION_MODEL
# The `vector_model` of the colour and texture descriptor. Change it with the descriptor's arithmetic.
DESCRIPTOR = "tagrank-colour-texture-1"

_EXTRA = ("onnxruntime", "onnx", "huggingface_hub", "safetensors", "sentencepiece", "PIL", "pi_heif")


def installed() -> bool:
    """Whether the `vision` extra is there, so that the default model can run. It imports none of it.

    >>> model = DEFAULT_MODEL if installed() else None
    """
    return all(find_spec(module) for module in _EXTRA)

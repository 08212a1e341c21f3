"""Where a graph runs: on a GPU if ONNX Runtime has one that works, and otherwise on the processor."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from typing import TypeVar

import numpy as np
import onnxruntime
from onnxruntime import InferenceSession

from tagrank_es.runtime.parallel import map_ahead, usable_cores
from tagrank_es.vision.siglip.graph import Graph

Item = TypeVar("Item")
Result = TypeVar("Result")

PROCESSOR = "CPUExecutionProvider"
_GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider")
_FATAL_ONLY = 4  # Every other failure also arrives as an exception.

_LOG = logging.getLogger(__name__)


@cache
def best_provider() -> str:
    """A build of the runtime lists its GPU provider even where the driver or the card is missing."""
    for provider in _GPUS:
        if provider in onnxruntime.get_available_providers():
            if _works(provider):
                return provider
            _LOG.warning("ONNX Runtime's %s does not work here, so the model runs on the processor", provider)
    return PROCESSOR


def open_session(model: bytes, provider: str) -> InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads = 1  # Whole calls side by side use the cores better: see `on_all_cores`.
    return InferenceSession(model, options, providers=[provider])


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in order. The caller's thread only waits, so it answers signals at once."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return list(map_ahead(work, items, (int(limit) if limit.isdecimal() else 0) or usable_cores()))


def _works(provider: str) -> bool:
    square = np.eye(2, dtype=np.float32)
    graph = Graph(lambda _: square, int8=False)
    model = graph.serialise({"square": np.float32}, [graph.op("MatMul", "square", square)])
    try:
        with redirect_stdout(StringIO()):  # The runtime prints its fallback where the results go.
            session = open_session(model, provider)
            session.run(None, {"square": square})
    except Exception:  # The runtime's errors share no base.
        return False
    return provider in session.get_providers()

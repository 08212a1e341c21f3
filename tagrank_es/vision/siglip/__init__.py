"""The default model, SigLIP, on ONNX Runtime. Its graphs are built here from the published weights."""

import os

# Unless told so before it is imported, the runtime stores a device id and reports its use to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

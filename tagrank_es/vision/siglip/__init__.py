"""The default model, SigLIP, on ONNX Runtime. Its graphs are built here from the published weights."""

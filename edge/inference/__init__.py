"""Runs a model on windows of a picture, on TensorRT or on ONNX Runtime."""

"""Counts postures in a classroom. Start reading at pipeline.py, then daemon.py."""

import os

__version__ = "0.3.0"

# Recent ONNX Runtimes report to their maker unless told not to before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

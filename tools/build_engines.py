"""Builds TensorRT engines from ONNX and Darknet models. The same as `classroom-edge build-engines`."""

import sys

from edge.commands.main import main

if __name__ == "__main__":
    sys.exit(main(["build-engines", *sys.argv[1:]]))

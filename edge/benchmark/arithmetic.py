"""Counts a model's arithmetic."""

import numpy as np
import onnx

from edge.models.graph import read_fp32_graph
from edge.models.manifest import OnnxModel


def gflop_for_one_input(model: OnnxModel) -> float:
    """Two operations for each multiply-add of its convolutions. Beside those, the rest is nothing."""
    proto = onnx.load_model_from_string(read_fp32_graph(model))
    graph = onnx.shape_inference.infer_shapes(proto).graph
    kernels = {tensor.name: tensor.dims for tensor in graph.initializer}
    shapes = {value.name: value.type.tensor_type.shape.dim for value in [*graph.value_info, *graph.output]}
    multiply_adds = sum(
        np.prod(
            [*kernels[node.input[1]], *(side.dim_value for side in shapes[node.output[0]][2:])], dtype=float
        )
        for node in graph.node
        if node.op_type == "Conv"
    )
    return 2 * float(multiply_adds) / 1e9

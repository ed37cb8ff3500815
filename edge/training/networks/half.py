"""Stores an ONNX graph's body as FP16, which halves the file. The input and the decoding stay FP32."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edge.errors import UserError


def narrow_body(graph: onnx.GraphProto) -> None:
    """The body is the convolutions and all that leads to them."""
    body, source = _body_tensors(graph), graph.input[0].name
    for tensor in graph.initializer:
        if tensor.name in body:
            values = numpy_helper.to_array(tensor)
            if not np.abs(values).max() < np.finfo(np.float16).max:
                raise UserError(f"the weights {tensor.name} do not fit FP16; the training has diverged")
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), tensor.name))

    nodes, casts = [], set()
    for node in graph.node:
        is_in_body = node.output[0] in body
        for place, name in enumerate(node.input):
            if name == source or (name in body and not is_in_body):
                kind = TensorProto.FLOAT16 if is_in_body else TensorProto.FLOAT
                node.input[place] = f"{name}_cast"
                if name not in casts:
                    casts.add(name)
                    nodes.append(helper.make_node("Cast", [name], [node.input[place]], to=kind))
        nodes.append(onnx.NodeProto.FromString(node.SerializeToString()))  # a copy outlives the clearing
    del graph.node[:], graph.value_info[:]
    graph.node.extend(nodes)


def _body_tensors(graph: onnx.GraphProto) -> set[str]:
    made_by = {output: node for node in graph.node for output in node.output}
    body, waiting = set(), [node.output[0] for node in graph.node if node.op_type == "Conv"]
    while waiting:
        if (name := waiting.pop()) not in body:
            body.add(name)
            if node := made_by.get(name):
                # Their other inputs are scales and indices, whose types are fixed.
                waiting += node.input[:1] if node.op_type in ("Resize", "Slice") else node.input
    return body

"""Turns a Darknet YOLOv4 into ONNX. It uses only operators that TensorRT 8.2 has, so no plugin is needed."""

from pathlib import Path
from typing import Any, List, NamedTuple, Optional, Tuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edge.errors import UserError
from edge.files import sha256_of, write_atomically
from edge.models.darknet_cfg import Section, Weights, read_cfg
from edge.models.manifest import BoxFormat, DetectorModel, DetectorOutputs, Input

BATCH_NORM_EPSILON = 1e-5
LARGEST_BOX_PX = 60000  # keeps exp() inside FP16's range
THRESHOLD = 0.1  # COCO's detectors are unsure of people behind desks
# These change what a layer computes. Ignoring one would give wrong boxes without a word.
UNSUPPORTED_OPTIONS = (
    *("antialiasing", "binary", "dilation", "maxpool_depth", "new_coords", "scale"),
    *("share_index", "stride_x", "stride_y", "weights_type", "xnor"),
)


def convert(
    cfg: Path,
    weights: Weights,
    onnx_file: Path,
    size_wh: Optional[Tuple[int, int]] = None,
    person_class: int = 0,
) -> DetectorModel:
    """Writes a detector for the one class, and returns its entry for a manifest."""
    net, *layers = read_cfg(cfg)
    width, height = size_wh or (net.integer("width"), net.integer("height"))
    if width % 32 or height % 32 or not 32 <= min(width, height) <= max(width, height) <= 4096:
        raise UserError(f"YOLOv4's width and height are multiples of 32 up to 4096, not {width}x{height}")
    takes = Input("pixels", mean=[0.0] * 3, std=[255.0] * 3, width=width, height=height, padding=127)

    translator = _Translator(takes, weights, person_class)
    for layer in layers:
        translator.add(layer)
    if not translator.boxes:
        raise UserError(f"{cfg}: has no [yolo] layer, so it is not a detector")
    write_atomically(onnx_file, translator.finish().SerializeToString())
    outputs = DetectorOutputs("boxes", "scores")
    return DetectorModel(
        onnx_file, takes, outputs, sha256_of(onnx_file), BoxFormat.CENTRE, threshold=THRESHOLD
    )


class _Map(NamedTuple):
    """A layer's output."""

    name: str
    channels: int
    height: int
    width: int


class _Translator:
    def __init__(self, takes: Input, weights: Weights, person_class: int) -> None:
        self._takes, self._weights, self._person_class = takes, weights, person_class
        self._graph = onnx.GraphProto(name="darknet")
        self._maps: List[_Map] = []
        self.boxes: List[str] = []
        self._scores: List[str] = []

    def add(self, layer: Section) -> None:
        translate = {
            "convolutional": self._convolutional,
            "maxpool": self._maxpool,
            "route": self._route,
            "shortcut": self._shortcut,
            "upsample": self._upsample,
            "yolo": self._yolo,
        }.get(layer.kind)
        if translate is None:
            raise layer.fault("is not a layer of YOLOv4 or YOLOv4-tiny")
        for option in UNSUPPORTED_OPTIONS:
            if layer.options.get(option, "0") != "0":
                raise layer.fault(f"{option} is not an option of YOLOv4 or YOLOv4-tiny")
        pixels = _Map(self._takes.name, 3, self._takes.height, self._takes.width)
        self._maps.append(translate(layer, self._maps[-1] if self._maps else pixels))

    def finish(self) -> onnx.ModelProto:
        self._weights.check_all_taken()
        shape = 1, 3, self._takes.height, self._takes.width
        self._graph.input.append(helper.make_tensor_value_info(self._takes.name, TensorProto.FLOAT, shape))
        for name, parts, columns in (("boxes", self.boxes, 4), ("scores", self._scores, 1)):
            self._graph.node.append(helper.make_node("Concat", parts, [name], axis=1))
            self._graph.output.append(
                helper.make_tensor_value_info(name, TensorProto.FLOAT, (1, None, columns))
            )
        return helper.make_model(self._graph, ir_version=7, opset_imports=[helper.make_opsetid("", 11)])

    def _convolutional(self, layer: Section, x: _Map) -> _Map:
        filters, size = layer.integer("filters"), layer.integer("size", 1)
        stride, groups = layer.integer("stride", 1), layer.integer("groups", 1)
        pad = size // 2 if layer.integer("pad", 0, least=0) else layer.integer("padding", 0, least=0)

        bias, gain = self._weights.take(filters), np.ones(filters, np.float32)
        if layer.integer("batch_normalize", 0, least=0):
            scale, mean, variance = self._weights.take(3, filters)
            gain = scale / np.sqrt(np.maximum(variance, 0) + BATCH_NORM_EPSILON)
            bias = bias - mean * gain
        kernel = self._weights.take(filters, x.channels // groups, size, size) * gain.reshape(-1, 1, 1, 1)

        shape = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [pad] * 4}
        name = self._activate(
            layer, self._node("Conv", x.name, kernel, bias, group=groups, **shape), "logistic"
        )
        return _Map(name, filters, *((side + 2 * pad - size) // stride + 1 for side in (x.height, x.width)))

    def _maxpool(self, layer: Section, x: _Map) -> _Map:
        stride = layer.integer("stride", 1)
        size = layer.integer("size", stride)
        height, width = ((side - 1) // stride + 1 for side in (x.height, x.width))
        before = (size - 1) // 2
        # Only as much padding after as the last window reaches, since even padding is the faster kind.
        after = [
            max((n - 1) * stride + size - before - side, 0)
            for n, side in ((height, x.height), (width, x.width))
        ]
        shape = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [before, before, *after]}
        return _Map(self._node("MaxPool", x.name, **shape), x.channels, height, width)

    def _route(self, layer: Section, _: _Map) -> _Map:
        sources = self._earlier(layer, "layers")
        if len({(source.height, source.width) for source in sources}) > 1:
            raise layer.fault("joins layers of different sizes")
        groups, group = layer.integer("groups", 1), layer.integer("group_id", 0, least=0)
        names = [
            self._slice(name, 1, channels // groups * group, channels // groups) if groups > 1 else name
            for name, channels, _, _ in sources
        ]
        name = self._node("Concat", *names, axis=1) if len(names) > 1 else names[0]
        return sources[0]._replace(name=name, channels=sum(source.channels // groups for source in sources))

    def _shortcut(self, layer: Section, x: _Map) -> _Map:
        name = x.name
        for other in self._earlier(layer, "from"):
            if other[1:] != x[1:]:
                raise layer.fault("adds layers of different shapes")
            name = self._node("Add", name, other.name)
        return x._replace(name=self._activate(layer, name, "linear"))

    def _upsample(self, layer: Section, x: _Map) -> _Map:
        times = layer.integer("stride", 2)
        nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        no_region, scales = np.zeros(0), np.array([1.0, 1.0, times, times])
        name = self._node("Resize", x.name, no_region, scales, **nearest)
        return _Map(name, x.channels, x.height * times, x.width * times)

    def _yolo(self, layer: Section, x: _Map) -> _Map:
        """Decodes each anchor of each cell into a box (centre and size, in input pixels) and a score."""
        try:
            anchors = np.reshape(layer.numbers("anchors"), (-1, 2))[layer.integers("mask")].reshape(
                1, -1, 2, 1
            )
        except (ValueError, IndexError) as error:
            raise layer.fault("mask must pick from anchors, which are pairs of width and height") from error
        count, classes = anchors.shape[1], layer.integer("classes")
        if x.channels != count * (5 + classes):
            raise layer.fault(f"needs filters={count * (5 + classes)} in the layer before it")
        if not 0 <= self._person_class < classes:
            raise layer.fault(f"has the classes 0 to {classes - 1}, and no class {self._person_class}")
        raw = self._node("Reshape", x.name, np.array([1, count, 5 + classes, x.height * x.width]))

        stretch, stride = layer.numbers("scale_x_y", 1)[0], self._takes.width / x.width
        cells = np.mgrid[: x.height, : x.width][::-1].reshape(1, 1, 2, -1)
        offsets = self._node("Sigmoid", self._slice(raw, 2, 0, 2))
        offsets = self._node("Mul", offsets, np.full((1, 1, 1, 1), stretch * stride))
        centres = self._node("Add", offsets, (cells - (stretch - 1) / 2) * stride)
        growth = self._node("Min", self._slice(raw, 2, 2, 2), np.log(LARGEST_BOX_PX / anchors))
        sizes = self._node("Mul", self._node("Exp", growth), anchors)
        boxes = self._node("Transpose", self._node("Concat", centres, sizes, axis=2), perm=[0, 1, 3, 2])
        self.boxes.append(self._node("Reshape", boxes, np.array([1, -1, 4])))

        odds = [self._node("Sigmoid", self._slice(raw, 2, row, 1)) for row in (4, 5 + self._person_class)]
        self._scores.append(self._node("Reshape", self._node("Mul", *odds), np.array([1, -1, 1])))
        return x

    def _activate(self, layer: Section, name: str, default: str) -> str:
        activation = layer.options.get("activation", default).lower()
        if activation == "linear":
            return name
        if activation == "leaky":
            return self._node("LeakyRelu", name, alpha=0.1)
        if activation == "logistic":
            return self._node("Sigmoid", name)
        if activation == "mish":
            return self._node("Mul", name, self._node("Tanh", self._node("Softplus", name)))
        raise layer.fault(f"activation {activation!r} is none of linear, leaky, logistic and mish")

    def _earlier(self, layer: Section, key: str) -> List[_Map]:
        try:
            return [self._maps[index] for index in layer.integers(key)]  # negative ones count back
        except IndexError as error:
            raise layer.fault(f"{key} names a layer that does not come before it") from error

    def _slice(self, name: str, axis: int, start: int, length: int) -> str:
        return self._node("Slice", name, np.array([start]), np.array([start + length]), np.array([axis]))

    def _node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node, whose inputs are names or constant arrays, and returns its output's name."""
        name = f"{operator}_{len(self._graph.node)}"
        names = [x if isinstance(x, str) else self._constant(x, f"{name}_{i}") for i, x in enumerate(inputs)]
        self._graph.node.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def _constant(self, array: np.ndarray, name: str) -> str:
        dtype = np.float32 if array.dtype.kind == "f" else np.int64
        self._graph.initializer.append(numpy_helper.from_array(array.astype(dtype), name))
        return name

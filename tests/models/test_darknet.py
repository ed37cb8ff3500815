"""The converter, against OpenCV 4's Darknet reader."""

import cv2
import numpy as np
import onnx
import pytest

from edge.benchmark.peer import RandomWeights
from edge.errors import UserError
from edge.inference.onnx_runtime import OnnxRuntimeBackend
from edge.inference.windows import cut, whole_picture
from edge.models.darknet import convert
from edge.models.darknet_cfg import Weights
from tests.models.builders import OPERATORS_OF_TENSORRT_8_2, stock_tiny
from tests.support import shared

SMALL = """[net]
width=64
height=32
channels=3

[convolutional]
batch_normalize=1
filters=8
size=3
stride=2
pad=1
activation=mish

[maxpool]
size=2
stride=1

[convolutional]
filters=14
size=1
stride=1
activation=linear

[yolo]
mask=0,1
anchors=10,14, 23,27
classes=2
num=2
"""


def random_weights(cfg, folder):
    weights, path = RandomWeights(seed=1), folder / "random.weights"
    convert(cfg, weights, folder / "unused.onnx")
    path.write_bytes(b"".join(array.tobytes() for array in [np.int32([0, 2, 5, 0, 0]), *weights.drawn]))
    return path


def assert_agrees_with_opencv(cfg, weights, size_wh, person_class, scene, folder):
    model = convert(cfg, Weights(weights), folder / "model.onnx", size_wh, person_class)
    backend, window = OnnxRuntimeBackend(), whole_picture((1280, 720), model.input)
    ours = backend.load(model).run(backend.upload(scene), window)
    ours = np.hstack([ours["boxes"][0], ours["scores"][0]])

    # OpenCV zeroes the scores under `thresh`, and takes its NMS from the file too.
    (folder / "opencv.cfg").write_text(cfg.read_text().replace("[yolo]", "[yolo]\nthresh=0\nnms_threshold=0"))
    net = cv2.dnn.readNetFromDarknet(str(folder / "opencv.cfg"), str(weights))
    net.setInput(cut(scene, window, model.input))
    anchors = 2 if cfg.read_text() == SMALL else 3
    heads = net.forward(net.getUnconnectedOutLayersNames())
    theirs = np.vstack(
        [head.reshape(-1, anchors, head.shape[1])[:, anchor] for head in heads for anchor in range(anchors)]
    )

    assert theirs[:, 5 + person_class].std() > 0.002, "the picture must reach the outputs"
    np.testing.assert_allclose(ours[:, :4], theirs[:, :4] * np.tile(size_wh, 2), rtol=0.01, atol=0.1)
    np.testing.assert_allclose(ours[:, 4], theirs[:, 5 + person_class], atol=0.003)
    assert {node.op_type for node in onnx.load(str(model.file)).graph.node} <= OPERATORS_OF_TENSORRT_8_2


@pytest.fixture
def small(tmp_path):
    cfg = tmp_path / "small.cfg"
    cfg.write_text(SMALL)
    return cfg, random_weights(cfg, tmp_path)


def test_the_makers_yolov4_tiny(scene, tmp_path):
    assert_agrees_with_opencv(*stock_tiny(), (640, 352), 0, scene, tmp_path)


def test_the_full_yolov4_with_mish(scene, tmp_path):
    cfg = shared("data/darknet/yolov4.cfg")
    assert_agrees_with_opencv(cfg, random_weights(cfg, tmp_path), (320, 192), 17, scene, tmp_path)


def test_uneven_pooling_and_another_class(small, scene, tmp_path):
    assert_agrees_with_opencv(*small, (64, 32), 1, scene, tmp_path)


def test_a_cfg_as_notepad_saves_it(small, tmp_path):
    cfg, weights = small
    clean = convert(cfg, Weights(weights), tmp_path / "a.onnx").sha256
    cfg.write_bytes(SMALL.replace("=", " = ").replace("\n", "  # why\r\n").encode("utf-8-sig"))
    assert convert(cfg, Weights(weights), tmp_path / "b.onnx").sha256 == clean


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("[maxpool]", "[sam]", r"line 14: \[sam\] is not a layer"),
        ("mish", "swish", "activation 'swish'"),
        ("num=2", "new_coords=1", "new_coords is not an option"),
        ("filters=8", "filters=eight", "filters must hold numbers"),
        ("filters=8", "filters=9", "is cut off, or belongs to a smaller"),
        ("filters=8", "filters=7", "belongs to a larger"),
        ("classes=2", "classes=3", "needs filters=16"),
        ("mask=0,1", "mask=0,2", "mask must pick"),
        ("[maxpool]", "[route]\nlayers=-9", "does not come before it"),
        ("width=64", "width=60", "multiples of 32"),
        ("[net]", "hello", "line 1: is neither"),
    ],
)
def test_a_wrong_cfg_names_its_cause(small, tmp_path, right, wrong, cause):
    cfg, weights = small
    cfg.write_text(SMALL.replace(right, wrong))
    with pytest.raises(UserError, match=cause):
        convert(cfg, Weights(weights), tmp_path / "model.onnx")
    assert not (tmp_path / "model.onnx").exists()


@pytest.mark.parametrize("content", [b"", b"<!DOCTYPE html><title>Not found</title>"])
def test_a_file_that_holds_no_weights(tmp_path, content):
    (tmp_path / "x.weights").write_bytes(content)
    with pytest.raises(UserError, match=r"not a Darknet \.weights"):
        Weights(tmp_path / "x.weights")

import shutil
from dataclasses import replace

import onnx
import pytest

from edge.config import Classifier
from edge.errors import UserError
from edge.inference.known_answer import answer_name
from edge.inference.onnx_runtime import OnnxRuntimeBackend
from edge.models.manifest import MANIFEST, SHIPPED, Manifest, PoseOutputs, load_models, write_manifest
from edge.pipeline import Networks
from tests.models.builders import OPERATORS_OF_TENSORRT_8_2

# Model folders are users' data: this one must keep opening in every release.
FORMAT_1 = """format = 1
[detector]
file = "mine.onnx"
box_format = "centre"
person_class = 0
threshold = 0.25
nms_iou = 0.5
outputs = { boxes = "boxes", scores = "scores" }
[detector.input]
name = "pixels"
width = 1024
height = 576
mean = [0, 0, 0]
std = [255, 255, 255]
channels = "bgr"
padding = 0
"""


@pytest.fixture
def own(tmp_path, models):
    shutil.copy(str(models.detector.file), str(tmp_path / "mine.onnx"))
    (tmp_path / MANIFEST).write_text(FORMAT_1)
    return tmp_path


def load(folder):
    return Networks(OnnxRuntimeBackend(), load_models(folder), Classifier.IMAGE)


def test_the_shipped_models_suit_tensorrt_8_2_and_bring_their_answers(models):
    for model in (models.detector, models.pose):
        proto = onnx.load(str(model.file))
        assert model.sha256 and proto.ir_version <= 7 and proto.opset_import[0].version <= 13
        assert {node.op_type for node in proto.graph.node} <= OPERATORS_OF_TENSORRT_8_2
        assert all(
            t.data_type == onnx.TensorProto.FLOAT16
            for t in proto.graph.initializer
            if len(t.raw_data) > 10**5
        )
    assert {path.name for path in SHIPPED.glob("*.answer.npz")} == {
        answer_name(models.detector),
        answer_name(models.pose),
    }


def test_a_folder_is_completed_by_the_shipped_models_and_survives_rewriting(own, models):
    mine = load_models(own)
    assert (mine.detector.file, mine.detector.threshold, mine.pose) == (own / "mine.onnx", 0.25, models.pose)
    write_manifest(own, Manifest(detector=mine.detector))
    assert load_models(own) == mine


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("format = 1", "format = 2", "has format 2"),
        ("mine.onnx", "gone.onnx", "no such file"),
        ("mine.onnx", MANIFEST, "is not an ONNX model"),
        ("nms_iou = 0.5", 'sha256 = "00"', "SHA-256"),
        ("threshold", "treshold", "did you mean 'threshold'"),
        ('"pixels"', '"images"', "takes pixels, but the manifest says 'images'"),
        ("1024", "640", "but the manifest calls for 1 x 3 x 576 x 640"),
        ('"scores"', '"confs"', "has no output 'confs'"),
        ("[255, 255, 255]", "[255]", "three numbers"),
    ],
)
def test_a_wrong_model_names_its_cause(own, right, wrong, cause):
    (own / MANIFEST).write_text(FORMAT_1.replace(right, wrong))
    with pytest.raises(UserError, match=cause):
        load(own)


@pytest.mark.parametrize("length", [0, 100000])
def test_a_model_that_is_cut_off(own, length):
    (own / "mine.onnx").write_bytes((own / "mine.onnx").read_bytes()[:length])
    with pytest.raises(UserError, match="is not an ONNX model"):
        load(own)


def test_a_pose_model_with_no_image_head_needs_the_skeleton_classifier(models, tmp_path):
    joints_only = replace(models.pose, outputs=PoseOutputs("joints"), behaviours=None)
    write_manifest(tmp_path, Manifest(pose=joints_only))
    with pytest.raises(UserError, match="choose the classifier skeleton"):
        load(tmp_path)

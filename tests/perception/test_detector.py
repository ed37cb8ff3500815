import numpy as np
import pytest

from edge.errors import BadPicture, UserError
from edge.inference.backend import Picture
from edge.models.manifest import DetectorModel, DetectorOutputs, Input
from edge.perception.detector import Detector

PICTURE = Picture(None, (400, 100))  # shown to the network at half size, over padding


class Replay:
    """A back end, and its network, that gives these candidates."""

    def __init__(self, boxes, scores):
        self._outputs = {"b": np.float32([boxes]), "s": np.float32([scores])[..., None]}

    def load(self, model):
        return self

    def run(self, picture, windows):
        return self._outputs


def detector(boxes, scores, **settings):
    model = DetectorModel(
        "x.onnx", Input("in", [0] * 3, [1] * 3, 200, 200), DetectorOutputs("b", "s"), **settings
    )
    return Detector(Replay(boxes, scores), model)


def test_one_box_a_person_in_source_pixels_the_surest_first():
    boxes = [(10, 10, 30, 40), (11, 10, 31, 40), (190, 20, 220, 60), (50, 100, 80, 150), (100, 0, 120, 30)]
    found = detector(boxes, [0.6, 0.5, 0.9, 0.9, 0.2]).find(PICTURE)
    assert found.boxes.tolist() == [[380, 40, 400, 100], [20, 20, 60, 80]]


def test_a_box_round_part_of_a_person_goes_but_a_small_person_behind_them_stays():
    candidates = [(0, 0, 40, 50), (0, 0, 30, 22), (30, 30, 40, 42)], [0.9, 0.8, 0.7]
    assert len(detector(*candidates).find(PICTURE)) == 3
    found = detector(*candidates, drop_parts=True).find(PICTURE)
    assert found.boxes.tolist() == [[0, 0, 80, 100], [60, 60, 80, 84]]


def test_a_faint_box_counts_only_where_somebody_is_expected():
    faint = detector([(10, 10, 30, 40), (100, 0, 120, 30)], [0.2, 0.2])
    assert len(faint.find(PICTURE)) == 0
    assert faint.find(PICTURE, expected=np.array([[22, 20, 62, 80]])).boxes.tolist() == [[20, 20, 60, 80]]


def test_500_people_are_the_limit():
    boxes = [(x, y, x + 2, y + 2) for y in range(0, 48, 4) for x in range(0, 200, 4)]
    assert len(detector(boxes[:500], [0.9] * 500).find(PICTURE)) == 500
    with pytest.raises(BadPicture, match="shows 501 people"):
        detector(boxes[:501], [0.9] * 501).find(PICTURE)


def test_outputs_of_another_shape_are_named():
    with pytest.raises(UserError, match=r"x\.onnx: gives boxes \(1, 1, 6\)"):
        detector([(0,) * 6], [0.9]).find(PICTURE)

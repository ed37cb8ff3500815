import cv2
import numpy as np
import pytest

from edge.benchmark.crowd import crowd
from edge.capture.frame import Frame
from edge.demo.scene import SEATS
from edge.geometry import iou
from edge.pipeline import Pipeline
from edge.skeleton.joints import LEFT_SHOULDER, NOSE, RIGHT_SHOULDER


@pytest.mark.parametrize(
    ("scale", "height"), [(1, 720), (3, 2160), (0.5, 360), (1, 1700)], ids=["720p", "4K", "360p", "portrait"]
)
def test_everyone_is_found_where_they_sit_at_any_size(networks, scene, scale, height):
    pixels = cv2.resize(scene, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    pixels = cv2.copyMakeBorder(pixels, 0, height - len(pixels), 0, 0, cv2.BORDER_REPLICATE)

    people, behaviours = Pipeline(networks).analyse(Frame(pixels, 0))

    assert len(people) == len(SEATS) and iou(np.array(SEATS) * scale, people.boxes).max(axis=1).min() > 0.6
    assert behaviours.count("looking") >= 7
    nose, right, left = (people.joints[:, joint] for joint in (NOSE, RIGHT_SHOULDER, LEFT_SHOULDER))
    facing_us = (right[:, 0] < nose[:, 0]) & (nose[:, 0] < left[:, 0]) & (nose[:, 1] < left[:, 1])
    assert facing_us.sum() >= 7


@pytest.mark.parametrize("shape", [(720, 1280, 3), (1, 2, 3), (2, 1, 3), (2, 5000, 3), (5000, 2, 3)])
def test_a_blank_picture_of_any_shape_holds_nobody(networks, shape):
    pipeline = Pipeline(networks)
    assert [
        pipeline.analyse(Frame(np.full(shape, 200, np.uint8), time_s)).behaviours for time_s in (0, 0.5)
    ] == [[], []]


def test_150_people(networks):
    assert len(Pipeline(networks).analyse(Frame(crowd(150), 0)).people) == pytest.approx(150, abs=3)

from random import Random

import numpy as np
import pytest
import torch

from edge.behaviour.names import POSTURES
from edge.inference import windows
from edge.training.labels.records import SHOULDERS
from edge.training.networks.pose import CONTEXT
from edge.training.samples.arms import Arms, place_arm
from edge.training.samples.canvas import colour_at, warp
from edge.training.samples.clothes import redress
from edge.training.samples.crops import PRESENT, SIZE, Crops, crop_matrix
from edge.training.samples.crowds import PERSON, seat_crowd
from edge.training.samples.desks import with_head_moved, with_legs_hidden
from edge.training.samples.light import as_input
from edge.training.samples.pool import Pool
from edge.training.samples.props import Props
from edge.training.samples.rules import implied_behaviours
from edge.training.samples.scenes import Scenes
from tests.training.builders import SHIRT, SKIN, WALL, figure, joints, picture_of


def test_training_crops_are_the_crops_that_the_box_makes(models, scene):
    box = np.array([110.0, 390, 270, 560])
    ours = as_input(torch.from_numpy(warp(scene, crop_matrix(box), SIZE)[None]))
    theirs = windows.cut(scene, windows.around(box[None], models.pose.input, CONTEXT), models.pose.input)
    assert np.abs(ours.numpy() - theirs).mean() < 0.005


def test_joints_follow_the_pixels_and_swap_sides_in_a_mirror():
    crops, random, badged = Crops([figure(("looking",))], pasting=False), Random(0), set()
    for _ in range(30):
        pixels, found, allowed, _ = crops(random)
        left, right = found[list(SHOULDERS)]
        assert left[2] == right[2] == PRESENT
        assert left[0] > right[0]  # they face the camera, mirrored or not
        greens = [colour_at(pixels, shoulder[:2], 0)[1] for shoulder in (left, right)]
        assert max(greens) > 110
        badged.add(int(np.argmax(greens)))
        assert allowed.tolist() == [name == "looking" for name in POSTURES]
    assert badged == {0, 1}


def test_pasting_makes_the_postures_that_a_set_lacks():
    crops, random = Crops([figure(("looking",)), picture_of([], "empty")]), Random(0)
    made = {POSTURES[crops(random)[2].argmax()] for _ in range(60)}
    assert made == {"asking", "looking", "boring", "standing"}


def test_a_staged_sleepers_head_lies_lower_than_any_that_is_only_tilted():
    picture, random = figure(), Random(0)
    props, arms, tops = Props([]), Arms([picture]), {("boring",): [], ("looking", "bowing"): []}
    for _ in range(30):
        _, person = with_head_moved(picture, picture.people[0], props, arms, random)
        tops[person.behaviours].append(person.box[1])
    assert max(tops["looking", "bowing"]) < min(tops["boring",])


def test_a_staged_desk_hides_the_hips_only_of_somebody_seated():
    picture, random, heights = figure(), Random(0), {("standing",): [], ("looking", "bowing"): []}
    for _ in range(30):
        staged, person = with_legs_hidden(picture, picture.people[0], Props([]), random)
        heights[person.behaviours].append((staged.pixels[:, 80] == SHIRT).all(axis=1).sum())
    assert 0 < max(heights["looking", "bowing"]) < min(heights["standing",])


@pytest.mark.parametrize("raised", [True, False])
def test_only_a_raised_arm_reaches_the_face(raised):
    picture, random = figure(), Random(0)
    (person,), arms = picture.people, Arms([picture])
    for _ in range(20):
        arm, pixels = place_arm(person, raised, random), picture.pixels.copy()
        arms.paint(pixels, arm, np.array(SKIN), np.eye(3), random)
        assert (arm.fingertips[1] < 60) == raised
        if arm.wrist[1] > 20:
            assert colour_at(pixels, (2 * arm.wrist + arm.fingertips) / 3, 0) == pytest.approx(SKIN, abs=60)


def test_new_clothes_leave_the_face_the_hands_and_the_room_alone():
    picture, random, shirts = figure(), Random(0), set()
    mask = np.zeros(picture.pixels.shape[:2], np.uint8)
    mask[25:285, 55:145] = 255
    for _ in range(20):
        dressed = redress(picture.pixels, mask, joints(), random)
        assert [tuple(dressed[y, x]) for x, y in ((100, 48), (65, 170), (10, 10))] == [SKIN, SKIN, WALL]
        shirts.add(tuple(dressed[120, 100]))
    assert len(shirts - {SHIRT}) > 10


def test_every_box_of_a_pasted_crowd_holds_a_person():
    props, random, total = Props([figure(), picture_of([], "empty")]), Random(1), 0
    for _ in range(5):
        canvas = np.full((200, 200, 3), WALL, np.uint8)
        targets = seat_crowd(canvas, np.zeros((0, 5)), props, random).astype(int)
        for left, top, right, bottom, _ in targets[targets[:, 4] == PERSON]:
            inside = canvas[top:bottom, left:right].astype(int)
            assert (inside[..., 2] - inside[..., 0]).max() > 25  # their face
            total += 1
    assert total > 30


def test_boxes_follow_the_pixels_into_a_mosaic():
    picture = figure(("looking",))
    picture.people[0].outline = []
    picture.pixels[25:285, 55:145] = 255
    scenes, random, total = Scenes([picture], 256), Random(0), 0
    for _ in range(10):
        pixels, targets = scenes(random)
        for left, top, right, bottom, _ in targets[targets[:, 4] == PERSON].round().astype(int):
            assert pixels[top:bottom, left:right].mean() > 220
            total += 1
    assert total > 10


@pytest.mark.parametrize(
    ("moved", "box_bottom", "implied"),
    [
        ({}, 285, ("standing",)),
        ({}, 130, ("looking", "bowing", "standing")),  # a desk hides whether they stand
        ({13: (150, 165), 14: (120, 165)}, 285, ("looking", "bowing")),
        ({8: (65, 70), 10: (65, 30)}, 130, ("asking",)),
        ({8: (65, 70), 10: (65, 30)}, 285, ("asking", "standing")),
        ({8: (45, 75), 10: (5, 70)}, 130, POSTURES),  # an arm held out sideways
    ],
)
def test_joints_imply_behaviours(moved, box_bottom, implied):
    assert implied_behaviours(joints(moved), np.array([55, 25, 145, box_bottom])) == implied


def test_a_room_a_hundred_times_the_size_is_drawn_ten_times_as_often():
    pool, random = Pool([("small", 1), *[("large", 0)] * 100]), Random(0)
    assert np.mean([pool.draw(random) for _ in range(5000)]) == pytest.approx(1 / 11, abs=0.015)

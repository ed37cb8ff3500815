from random import Random

import numpy as np
import pytest

from edge.demo.scene import SEATS
from edge.training.labelling.joints import guess_joints
from edge.training.labelling.labeller import worth_outlining
from edge.training.labelling.outlines import is_whole, polygons_of
from edge.training.labelling.people import add_missing_people
from edge.training.labels.records import NOSE
from edge.training.networks.pose import Pose
from edge.training.networks.weights import load_start
from tests.training.builders import person, picture_of


@pytest.mark.parametrize(
    ("found", "score", "added"),
    [
        ([0, 0, 50, 110], 0.99, []),  # the labelled student again, with their legs
        ([100, 0, 150, 150], 0.99, [(("standing",), False)]),
        ([100, 0, 150, 150], 0.7, [(("standing",), True)]),
        ([100, 0, 150, 60], 0.99, [((), True)]),  # an unlabelled student
    ],
)
def test_missing_people_are_added_or_ignored(found, score, added):
    picture = picture_of([person([0, 0, 50, 60], "looking")])
    add_missing_people(picture, np.array([found], float), np.array([score]))
    assert [(each.behaviours, each.ignored) for each in picture.people[1:]] == added


def test_a_clip_takes_the_box_of_its_largest_person():
    picture = picture_of([person([0, 0, 200, 300], "boring")])
    picture.single_person = True
    add_missing_people(picture, np.array([[0.0, 0, 20, 20], [30, 40, 190, 290]]), np.ones(2))
    assert [(each.box.tolist(), each.behaviours) for each in picture.counted] == [
        ([30, 40, 190, 290], ("boring",))
    ]


def test_guessed_joints_lie_on_the_person_and_are_not_taught(scene):
    student = person(SEATS[-1], "looking")
    guess_joints(load_start(Pose(), None), picture_of([student], pixels=scene))
    x, y = (student.joints[NOSE, :2] - student.box[:2]) / student.size
    assert 0.3 < x < 0.7
    assert 0.15 < y < 0.55
    assert not student.has_true_joints


def test_an_outline_drops_specks_and_must_span_its_box():
    mask = np.zeros((100, 100), np.uint8)
    mask[10:50, 20:60] = mask[90:92, 90:92] = 1
    outline = polygons_of(mask)
    assert len(outline) == 1
    assert is_whole(outline, np.array([20, 10, 60, 55]))
    assert not is_whole(outline, np.array([20, 10, 60, 100]))


def test_a_common_behaviour_is_outlined_only_in_part():
    crowd = [person([0, 0, 50, 60], "looking") for _ in range(600)]
    rare, tiny = person([0, 0, 50, 60], "asking"), person([0, 0, 9, 9], "asking")
    chosen = [each for _, each in worth_outlining([picture_of([*crowd, rare, tiny])], Random(0))]
    assert (len(chosen), rare in chosen, tiny in chosen) == (501, True, False)

import numpy as np
import pytest

from edge.behaviour.names import POSTURES
from edge.behaviour.presence import believed
from edge.behaviour.probabilities import posture_probabilities
from edge.people import People
from tests.support import people_at


def room(*presences):
    people = people_at(*((100 * seat, 0, 100 * seat + 80, 90) for seat in range(len(presences))))
    people.postures[:] *= np.reshape(presences, (-1, 1))
    people.scores[:] = 0.5
    return people


@pytest.mark.parametrize(
    ("presences", "seats"),
    [((0.99, 0.05, 0.6), [0, 2]), ((0.99,), [0]), ((0.85, 0.6), []), ((), [])],
    ids=["a bag in a class", "one student", "furniture alone", "nothing found"],
)
def test_doubtful_boxes_count_only_beside_somebody_certain(presences, seats):
    people = believed(room(*presences))
    assert (people.boxes[:, 0] // 100).tolist() == seats
    assert people.postures.sum(axis=1) == pytest.approx(1)


def test_a_doubtful_heap_on_a_desk_is_no_sleeper():
    found = room(1, 1, 1)
    found.postures[:] = [np.array(POSTURES) == name for name in ("boring", "boring", "bowing")]
    found.postures[1:] *= 0.7
    assert (believed(found).boxes[:, 0] // 100).tolist() == [0, 2]


def test_a_sure_detector_vouches_for_a_lone_person_whom_the_pose_network_half_doubts():
    found = room(0.85)
    found.scores[:] = 0.9
    assert len(believed(found)) == 1


def test_a_network_with_no_image_head_doubts_nobody():
    found = room(1, 1)
    assert len(believed(People.boxes_only(found.boxes, found.scores))) == 2


def test_logits_are_odds_against_nobody_only_where_the_model_says_so():
    logits = np.log([[1, 2, 1e-9, 1e-9, 1e-9]])
    assert posture_probabilities(logits, POSTURES)[0, :2] == pytest.approx([1 / 3, 2 / 3])
    assert posture_probabilities(logits, POSTURES, or_nobody=True)[0, :2] == pytest.approx([1 / 4, 2 / 4])

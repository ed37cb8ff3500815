import numpy as np
import pytest

from edge.behaviour.verdict import name_behaviours
from edge.skeleton.joints import NOSE
from edge.tracking.tracker import Tracker
from tests.support import people_at

SEAT, NEXT_SEAT = (100, 100, 200, 220), (210, 100, 310, 220)
at_any_rate = pytest.mark.parametrize("fps", [2, 5, 30])


def play(fps, seconds, people_at_time):
    """Each frame's time and behaviours."""
    tracker = Tracker()
    tracked = [(n / fps, tracker.update(people_at_time(n / fps), n / fps)) for n in range(seconds * fps)]
    return [(time_s, name_behaviours(people.postures, people.boxes)) for time_s, people in tracked]


@at_any_rate
def test_a_detector_that_flickers_moves_no_count(fps):
    random = np.random.RandomState(0)

    def flickering(time_s):
        seats = [SEAT, NEXT_SEAT] if time_s == 0 or random.rand() < 0.7 else [SEAT]
        ghosts = [(600, 0, 650, 60)] if time_s and random.rand() < 0.15 else []
        return people_at(*np.add(seats + ghosts, random.normal(0, 4, 4)))

    assert {len(names) for _, names in play(fps, 60, flickering)} == {2}


@at_any_rate
def test_a_newcomer_counts_within_3_s_and_a_leaver_is_unknown_then_gone_within_6(fps):
    frames = dict(play(fps, 20, lambda time_s: people_at(SEAT) if 1 <= time_s < 10 else people_at()))
    assert [frames[time_s] for time_s in (1, 4, 9, 12, 16)] == [[], ["looking"], ["looking"], ["unknown"], []]


@at_any_rate
def test_a_student_behind_the_teacher_is_remembered_for_longer_but_not_for_ever(fps):
    teacher = (60, 0, 300, 600)
    frames = dict(
        play(fps, 20, lambda time_s: people_at(teacher, SEAT) if time_s < 2 else people_at(teacher))
    )
    assert (frames[10], frames[15]) == (["looking", "unknown"], ["looking"])


@at_any_rate
def test_somebody_who_walks_past_is_one_more_person_throughout(fps):
    def walking(time_s):
        return people_at(SEAT, np.add((0, 60, 100, 360), (140 * time_s, 0) * 2), posture="standing")

    assert {len(names) for _, names in play(fps, 8, walking)} == {2}


def test_a_raised_hand_shows_at_once_but_one_odd_frame_does_not():
    def hand(time_s):
        return people_at(SEAT, posture="asking" if time_s == 1 or time_s >= 3 else "looking")

    assert min(time_s for time_s, names in play(5, 5, hand) if names == ["asking"]) == 3.2


def test_joints_are_averaged_and_a_removed_one_is_not_averaged_with_zero():
    tracker, moved, hidden = Tracker(), people_at(SEAT), people_at(SEAT)
    x = tracker.update(people_at(SEAT), 0).joints[0, NOSE, 0]
    moved.joints[0, NOSE, 0] += 10
    hidden.joints[0, NOSE] = 0
    assert x + 2 < tracker.update(moved, 0.2).joints[0, NOSE, 0] < x + 8
    assert not tracker.update(hidden, 0.4).joints[0, NOSE].any()
    assert tracker.update(moved, 0.6).joints[0, NOSE, 0] == x + 10


def test_after_a_camera_fault_the_room_is_counted_afresh():
    tracker = Tracker()
    tracker.update(people_at(SEAT), 0)
    assert tracker.update(people_at((700, 0, 800, 90)), 60).boxes.tolist() == [[700, 0, 800, 90]]

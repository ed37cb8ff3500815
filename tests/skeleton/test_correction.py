import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.skeleton.correction import NO_SKELETON, assign_skeletons, correct
from edge.skeleton.joints import LEFT_WRIST, inside, seen
from tests.support import people_at, skeleton_in

LEFT, RIGHT, FAR = (0, 0, 100, 100), (60, 0, 160, 100), (500, 0, 600, 100)


def random_room(seed):
    random = np.random.RandomState(seed)
    corners = random.uniform(0, 150, (random.randint(9), 2))
    boxes = np.hstack([corners, corners + random.uniform(10, 100, corners.shape)])
    skeletons = np.reshape([skeleton_in(box + random.normal(0, 25, 4)) for box in boxes], (-1, 18, 3))
    return people_at(*boxes, skeletons=skeletons * (random.rand(len(boxes), 18, 1) < random.rand()))


def algorithm_1_as_printed(boxes, skeletons):
    free, taken = list(range(len(skeletons))), []
    for x1, y1, x2, y2 in boxes:
        best, most = NO_SKELETON, 0
        for index in free:
            count = sum(bool(sure and x1 <= x <= x2 and y1 <= y <= y2) for x, y, sure in skeletons[index])
            if count > most:
                best, most = index, count
        taken.append(best)
        free = [index for index in free if index != best]
    return taken


@given(st.integers(0, 10**6))
def test_where_no_box_has_a_skeleton_of_its_own_it_is_the_published_algorithm(seed):
    room = random_room(seed)
    taken = assign_skeletons(room.boxes, room.joints, own=np.full(len(room), NO_SKELETON))
    assert taken.tolist() == algorithm_1_as_printed(room.boxes, room.joints)


@given(st.integers(0, 10**6))
def test_every_joint_left_is_inside_its_box(seed):
    heads = correct(random_room(seed))
    assert (inside(heads.joints, heads.boxes) == seen(heads.joints)).all()
    assert np.isfinite(heads.boxes).all()


def test_a_box_keeps_its_own_skeleton_though_its_neighbour_has_more_joints_in_it():
    half_hidden = skeleton_in((0, 0, 50, 100)) * (np.arange(18) < 4)[:, None]
    room = people_at(LEFT, RIGHT, skeletons=[half_hidden, skeleton_in((60, 0, 100, 100))])
    assert algorithm_1_as_printed(room.boxes, room.joints) == [1, NO_SKELETON]
    np.testing.assert_array_equal(correct(room).joints, room.joints)


def test_a_neighbours_arm_is_removed():
    room = people_at(LEFT)
    room.joints[0, LEFT_WRIST, 0] = 130
    assert np.flatnonzero(~seen(correct(room).joints[0])).tolist() == [LEFT_WRIST]


def test_one_person_found_twice_is_one_head():
    heads = correct(people_at(LEFT, (10, 5, 80, 60), skeletons=[skeleton_in(LEFT)] * 2))
    assert heads.boxes.tolist() == [list(LEFT)]


def test_a_box_that_was_given_its_neighbours_skeleton_is_a_head_with_no_posture():
    heads = correct(people_at(LEFT, RIGHT, skeletons=[skeleton_in(LEFT)] * 2))
    assert heads.postures.sum(axis=1).tolist() == [1, 0]
    assert seen(heads.joints).sum(axis=1).tolist() == [18, 0]


def test_a_sleeper_who_shows_no_joint_keeps_their_posture():
    sleeper = people_at(LEFT, posture="boring", skeletons=[np.zeros((18, 3))])
    np.testing.assert_array_equal(correct(sleeper).postures, sleeper.postures)


def test_the_head_count_is_the_skeletons_and_the_boxes_that_took_none():
    heads = correct(people_at(LEFT, skeletons=[skeleton_in(FAR)]))
    assert heads.boxes.round().tolist() == [list(LEFT), [510, 10, 590, 90]]

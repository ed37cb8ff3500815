import numpy as np

from edge.skeleton.features import skeleton_features
from edge.skeleton.joints import JOINTS, NECK, RIGHT_WRIST, from_coco

COCO = ["nose"] + [
    f"{side}_{part}"
    for part in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    for side in ("left", "right")
]


def right_hand_up():
    joints = np.zeros((1, 18, 3))
    upper = [(100, 20), (100, 40), (80, 40), (60, 40), (60, 10), (120, 40), (120, 60), (160, 60)]
    joints[0, :8] = [(x, y, 1) for x, y in upper]
    return joints


def test_cocos_joints_land_under_their_own_names():
    joints = from_coco(np.arange(17.0).repeat(3).reshape(1, 17, 3))[0]
    assert all(joints[JOINTS.index(name), 0] == index for index, name in enumerate(COCO))
    assert joints[NECK].tolist() == [5.5, 5.5, 5]


def test_the_26_features_of_a_raised_hand():
    (features,) = skeleton_features(right_hand_up(), (200, 100))
    np.testing.assert_allclose(features[:4], [0.5, 0.2, 0.5, 0.4])
    np.testing.assert_allclose(features[16:21], [0.2, 0.1, 0.3, 0.2, 0.2])
    np.testing.assert_allclose(np.degrees(features[21:]), [0, 180, 180, 90, 90], atol=0.01)


def test_what_needs_a_hidden_joint_is_zero():
    joints = right_hand_up()
    joints[0, RIGHT_WRIST] = 0
    (hidden,), (whole,) = (
        skeleton_features(joints, (200, 100)),
        skeleton_features(right_hand_up(), (200, 100)),
    )
    assert np.flatnonzero(hidden != whole).tolist() == [8, 9, 18, 23] and not hidden[[8, 9, 18, 23]].any()

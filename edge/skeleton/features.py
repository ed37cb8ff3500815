"""The published method's 26 features of an upper body."""

from typing import Tuple

import numpy as np

from edge.skeleton import joints as body

FEATURE_COUNT = 26

_UP, _LEFT, _RIGHT = (0, -1), (-1, 0), (1, 0)
# Each bone's start and end, and the direction in the image that its angle is measured from.
_BONES = (
    (body.NECK, body.NOSE, _UP),
    (body.RIGHT_ELBOW, body.RIGHT_SHOULDER, _LEFT),
    (body.RIGHT_WRIST, body.RIGHT_ELBOW, _UP),
    (body.LEFT_ELBOW, body.LEFT_SHOULDER, _RIGHT),
    (body.LEFT_WRIST, body.LEFT_ELBOW, _UP),
)
_STARTS, _ENDS, _DIRECTIONS = (np.array(column) for column in zip(*_BONES))


def skeleton_features(joints: np.ndarray, picture_wh: Tuple[int, int]) -> np.ndarray:
    """(N, 18, 3) to (N, 26): 16 coordinates as shares of the picture, 5 bone lengths, 5 angles in radians.

    Whatever involves a joint that is not seen is 0.
    """
    upper = joints[:, body.UPPER_BODY]
    seen = body.seen(upper)
    xy = upper[..., :2] / picture_wh * seen[..., None]
    whole = seen[:, _STARTS] & seen[:, _ENDS]
    bones = (xy[:, _ENDS] - xy[:, _STARTS]) * whole[..., None]
    lengths = np.linalg.norm(bones, axis=2)
    cosines = (bones * _DIRECTIONS).sum(axis=2) / np.maximum(lengths, 1e-9)
    angles = np.arccos(cosines.clip(-1, 1)) * whole
    return np.hstack([xy.reshape(-1, 16), lengths, angles]).astype(np.float32)

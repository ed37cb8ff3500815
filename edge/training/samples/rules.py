"""Behaviours that true joints imply, which lets sets with no behaviour labels show many kinds of people."""

import numpy as np

from edge.behaviour.names import POSTURES
from edge.training.labels.records import ELBOWS, HIPS, KNEES, NOSE, SHOULDERS, WRISTS


def implied_behaviours(joints: np.ndarray, box: np.ndarray) -> tuple[str, ...]:
    """Those that COCO joints (17, 3) leave possible for someone seen only within `box`."""
    by_legs = _by_legs(joints, box)
    if any(_hand_is_up(joints, side) for side in range(2)):
        return ("asking", "standing") if by_legs == ("standing",) else ("asking",)
    wrists, shoulders = joints[list(WRISTS)], joints[list(SHOULDERS)]
    are_hands_down = shoulders[:, 2].all() and (wrists[wrists[:, 2] > 0, 1] >= shoulders[:, 1].max()).all()
    return by_legs if are_hands_down or by_legs == ("standing",) else POSTURES


def _by_legs(joints: np.ndarray, box: np.ndarray) -> tuple[str, ...]:
    shoulders, hips, knees = body = joints[np.array([SHOULDERS, HIPS, KNEES])]
    across, torso = (hips - shoulders)[:, :2].mean(axis=0)
    thighs = (knees - hips)[:, 1]
    if body[..., 2].all() and torso > 1.5 * abs(across):
        shows_thighs = box[3] > hips[:, 1].mean() + 0.15 * torso
        if shows_thighs and thighs.min() > 0.55 * torso:
            return ("standing",)
        if thighs.max() < 0.35 * torso:
            return ("looking", "bowing")
    return ("looking", "bowing", "standing")


def _hand_is_up(joints: np.ndarray, side: int) -> bool:
    nose, shoulder, elbow, wrist = arm = joints[[NOSE, SHOULDERS[side], ELBOWS[side], WRISTS[side]]]
    is_upright = elbow[1] - wrist[1] > 1.5 * abs(elbow[0] - wrist[0])
    return bool(arm[:, 2].all() and is_upright and wrist[1] < nose[1] < shoulder[1])

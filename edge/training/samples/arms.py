"""Gives anyone a raised hand, by pasting on somebody else's forearm.

Labelled raised hands come from a few dozen children, and a small network learns those children instead of
the gesture. Sets with joints hold thousands of forearms. The same arms are also pasted lying on the desk
and propping up the chin, so that only an arm's position tells the behaviour.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from edge.training.labels.records import ELBOWS, NOSE, SHOULDERS, VISIBLE, WRISTS, Person, Picture
from edge.training.samples.canvas import affine, colour_at, moved, outline_mask, paste, warp
from edge.training.samples.pool import Pool

# A sprite holds a forearm upright, hand at the top.
_SPRITE = (32, 64)
_ELBOW, _WRIST, _PALM = np.array([16.0, 56]), np.array([16.0, 24]), np.array([16.0, 16])
_HAND = slice(8, 24)  # rows
_REACH = 1.55  # elbow to fingertips, in forearms
_SHORTEST_DONOR = 15  # pixels from elbow to wrist


@dataclass(frozen=True)
class Arm:
    """Where an arm goes, in the pixels of its new owner's picture."""

    side: int  # 0 for the left, 1 for the right
    shoulder: np.ndarray
    elbow: np.ndarray
    wrist: np.ndarray
    raised: bool

    @property
    def fingertips(self) -> np.ndarray:
        return self.elbow + (self.wrist - self.elbow) * _REACH


def can_take_arm(person: Person) -> bool:
    """Whether they may be sitting upright, with nose and shoulders known."""
    nose, left, right = person.joints[[NOSE, *SHOULDERS]]
    is_seated_upright = not person.behaviours or {"looking", "bowing"} & set(person.behaviours)
    if not (nose[2] and left[2] and right[2] and is_seated_upright):
        return False
    across, down = abs(left[:2] - right[:2])
    return bool(across > max(2 * down, 16) and nose[1] < min(left[1], right[1]))


def place_arm(person: Person, raised: bool, random: Random) -> Arm:
    side = random.randrange(2)
    nose, shoulder, other = person.joints[[NOSE, SHOULDERS[side], SHOULDERS[1 - side]], :2]
    neck = (shoulder + other) / 2
    span = max(math.dist(shoulder, other), 1.5 * math.dist(nose, neck), 0.75 * (neck[1] - person.box[1]))
    forearm = span * random.uniform(0.75, 1)
    outward = 1 if shoulder[0] > other[0] else -1

    def step(degrees_from_up: float) -> np.ndarray:
        angle = math.radians(degrees_from_up)
        return forearm * np.array([outward * math.sin(angle), -math.cos(angle)])

    elbow = shoulder + forearm * np.array([outward * random.uniform(-0.2, 0.35), random.uniform(0.35, 0.8)])
    if raised:
        if random.random() < 0.35:
            elbow = shoulder + step(random.uniform(5, 100)) * 0.9
        wrist = elbow + step(random.gauss(-3, 10))
    elif random.random() < 0.6:
        wrist = elbow + step(random.uniform(-110, -62))
    else:
        chin, towards_chin = (nose + 2 * neck) / 3, step(random.uniform(-50, -10))
        elbow = chin - towards_chin * _REACH * 0.9
        wrist = elbow + towards_chin
    return Arm(side, shoulder, elbow, wrist, raised)


class Arms:
    def __init__(self, pictures: Sequence[Picture]) -> None:
        self._sprites = Pool(
            (picture.room, sprite)
            for picture in pictures
            for person in picture.counted
            for sprite in _forearms(picture, person)
        )

    def __len__(self) -> int:
        return len(self._sprites)

    def paint(self, crop: np.ndarray, arm: Arm, skin: np.ndarray, matrix: np.ndarray, random: Random) -> None:
        """Paints the arm in its new owner's colours. `matrix` maps their picture to the crop."""
        shoulder, elbow, wrist = moved(np.array([arm.shoulder, arm.elbow, arm.wrist]), matrix)
        radius = math.dist(elbow, wrist) / 10
        cloth = colour_at(crop, shoulder + np.array([0, radius]), radius)
        sprite = self._sprites.draw(random)
        if elbow[1] < shoulder[1] + 2 * radius:  # lifted off the desk, so it needs an upper arm too
            sleeve = _recoloured(sprite, cloth, cloth)
            _paint_limb(crop, sleeve, shoulder, shoulder + (elbow - shoulder) * 0.72, 1.7, random)
        sleeve_colour = skin if random.random() < 0.3 else cloth
        _paint_limb(
            crop,
            _recoloured(sprite, skin * random.uniform(0.95, 1.3), sleeve_colour),
            elbow,
            wrist,
            1,
            random,
        )


def _paint_limb(
    crop: np.ndarray, sprite: np.ndarray, start: np.ndarray, end: np.ndarray, thickness: float, random: Random
) -> None:
    scale, degrees = _scale_and_tilt(start, end)
    breadth = thickness * random.uniform(1, 1.45) * random.choice([-1, 1])
    matrix = affine(_ELBOW, start, (scale * breadth, scale), degrees)
    paste(crop, cv2.warpAffine(sprite, matrix[:2], (crop.shape[1], crop.shape[0])), 0, 0)


def _scale_and_tilt(elbow: np.ndarray, wrist: np.ndarray) -> tuple[float, float]:
    """Of a forearm, against the one in a sprite."""
    across, down = wrist - elbow
    return math.hypot(across, down) / math.dist(_ELBOW, _WRIST), math.degrees(math.atan2(across, -down))


def _recoloured(sprite: np.ndarray, hand: np.ndarray, sleeve: np.ndarray) -> np.ndarray:
    """Shifts the colours and keeps the shading."""
    colours = np.ascontiguousarray(sprite[..., :3])
    hand_shift = 0.8 * (hand - colour_at(colours, _PALM, 2))
    sleeve_shift = sleeve - colour_at(colours, (_ELBOW + _WRIST) / 2, 3)
    is_sleeve = ((np.arange(_SPRITE[1]) - _WRIST[1]) / 5).clip(0, 1)[:, None, None]
    shifted = colours + hand_shift + is_sleeve * (sleeve_shift - hand_shift)
    return np.dstack([shifted.clip(0, 255).astype(np.uint8), sprite[..., 3]])


def _forearms(picture: Picture, person: Person) -> Iterator[np.ndarray]:
    # A model's joints are trusted only where the label agrees that a hand is up.
    if not person.outline or (person.joints_guessed and person.behaviours != ("asking",)):
        return
    for elbow, wrist in zip(person.joints[list(ELBOWS)], person.joints[list(WRISTS)], strict=True):
        if min(elbow[2], wrist[2]) < VISIBLE or math.dist(elbow[:2], wrist[:2]) < _SHORTEST_DONOR:
            continue
        scale, degrees = _scale_and_tilt(elbow[:2], wrist[:2])
        if person.joints_guessed and abs(degrees) > 30:
            continue
        matrix = affine(elbow[:2], _ELBOW, (1 / scale, 1 / scale), -degrees)
        pixels = warp(picture.pixels, matrix, _SPRITE)
        mask = cv2.min(outline_mask(person.outline, matrix, _SPRITE), _ARM_SHAPE)
        is_hand = mask[_HAND] > 127
        if (
            is_hand.sum() > 0.5 * (_ARM_SHAPE[_HAND] > 127).sum()
            and _is_skin(pixels[_HAND][is_hand]).mean() > 0.75
        ):
            yield np.dstack([pixels, mask])


def _is_skin(bgr: np.ndarray) -> np.ndarray:
    """Loosely, for skin of any shade: it turns away gloves and things held in the hand."""
    blue, green, red = bgr.T.astype(float)
    return (
        (red > 1.08 * green) & (red < 1.9 * green) & (green > 0.95 * blue) & (green < 1.6 * blue) & (red > 60)
    )


def _arm_shape() -> np.ndarray:
    shape = np.zeros(_SPRITE[::-1], np.uint8)
    cv2.fillConvexPoly(shape, np.array([[11, 24], [21, 24], [23, 59], [9, 59]], np.int32), (255,))
    cv2.ellipse(shape, (16, 16), (6, 11), 0, 0, 360, (255,), cv2.FILLED)
    return cv2.blur(shape, (3, 3))


_ARM_SHAPE = _arm_shape()

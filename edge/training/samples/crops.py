"""The pose network's samples: people framed as a detector would, in other clothes, rooms and company."""

import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from edge.behaviour.names import POSTURES
from edge.errors import UserError
from edge.training.labels.records import (
    ELBOWS,
    JOINT_COUNT,
    MIRRORED,
    NOSE,
    SHOULDERS,
    UPPER_BODY,
    WRISTS,
    Person,
    Picture,
)
from edge.training.networks.pose import CONTEXT, CROP
from edge.training.samples import canvas
from edge.training.samples.arms import Arm, Arms, can_take_arm, place_arm
from edge.training.samples.pool import Pool, draw_kind
from edge.training.samples.props import Props, upper_body_box
from edge.training.samples.rules import implied_behaviours

PRESENT, ABSENT = 1, -1  # a sample joint's third number; 0 where nothing is known
SIZE = (CROP, CROP)
_SHARES = {
    "joints": 30,
    "asking": 13,
    "looking": 10,
    "bowing": 10,
    "boring": 4,
    "standing": 3,
    "bowing or boring": 5,
    "several": 10,
    "new arm": 15,
}


def crop_matrix(box: np.ndarray, scale_xy: tuple[float, float] = (1, 1), degrees: float = 0) -> np.ndarray:
    """The map from a picture to the crop of a box."""
    scale = CROP / (max(*(box[2:] - box[:2]), 4) * CONTEXT)
    centre = (box[:2] + box[2:]) / 2
    return canvas.affine(
        centre - 0.5, np.full(2, CROP / 2 - 0.5), (scale * scale_xy[0], scale * scale_xy[1]), degrees
    )


class Crops:
    def __init__(self, pictures: Sequence[Picture], pasting: bool = True) -> None:
        people = [(p, person) for p in pictures for person in p.counted if _kind(person)]
        if not people:
            raise UserError("the data holds no person with a behaviour or with joints")
        self._pasting = pasting
        self._props, self._arms = Props(pictures if pasting else []), Arms(pictures if pasting else [])
        members: dict[str, list[tuple[str, tuple[Picture, Person]]]] = {kind: [] for kind in _SHARES}
        # A joint that a set labels for nobody is unknown, not absent.
        self._labelled_joints = {picture.room: np.zeros(JOINT_COUNT, bool) for picture in pictures}
        for picture, person in people:
            entry = picture.room, (picture, person)
            members[_kind(person)].append(entry)
            if self._arms and can_take_arm(person) and not _may_have_a_hand_up(person):
                members["new arm"].append(entry)
            if person.has_true_joints:
                self._labelled_joints[picture.room] |= person.joints[:, 2] > 0
        self._pools = {kind: Pool(entries) for kind, entries in members.items()}

    def __call__(self, random: Random) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """BGR pixels; joints (17, 3) as x, y and PRESENT, ABSENT or 0; which of POSTURES count as right."""
        kind = draw_kind(_SHARES, self._pools, random)
        picture, person = self._pools[kind].draw(random)
        arm = place_arm(person, random.random() < 0.55, random) if kind == "new arm" else None
        box = _framing(person, arm, random)
        behaviours = ("asking",) if arm and arm.raised else _behaviours(person, box)

        is_mirrored = random.random() < 0.5
        zoom, stretch = random.uniform(0.85, 1.15), 2 ** random.gauss(0, 0.12)
        tilt = random.gauss(0, 11 if person.has_true_joints else 7)
        matrix = crop_matrix(box, (zoom * stretch * (-1 if is_mirrored else 1), zoom), tilt)
        crop = canvas.warp(picture.pixels, matrix, SIZE, mirror_edges=random.random() < 0.4)
        if self._pasting and person.outline:
            crop = self._transplant(crop, person, matrix, random)
        if arm:
            self._arms.paint(crop, arm, person.joints[NOSE, :2], matrix, random)
        if self._pasting:
            self._obstruct(crop, canvas.moved(box.reshape(2, 2), matrix)[:, 1].max(), random)

        joints = self._joints(picture, person, arm)
        joints[:, :2] = canvas.moved(joints[:, :2], matrix)
        allowed = np.array([name in behaviours for name in POSTURES])
        crop = canvas.degrade(
            crop, 0.3 if matrix[1, 1] < 1.5 else 0.45, random
        )  # the far have little to lose
        return crop, joints[MIRRORED] if is_mirrored else joints, allowed

    def _joints(self, picture: Picture, person: Person, arm: Arm | None) -> np.ndarray:
        joints = np.zeros((JOINT_COUNT, 3), np.float32)
        if person.has_true_joints:
            joints[:, :2] = person.joints[:, :2]
            joints[:, 2] = np.where(
                person.joints[:, 2] > 0, PRESENT, ABSENT * self._labelled_joints[picture.room]
            )
        if arm:
            # The old arm still shows. Only a raised one is clearly the arm to report.
            state = PRESENT if arm.raised else 0
            joints[ELBOWS[arm.side]], joints[WRISTS[arm.side]] = (*arm.elbow, state), (*arm.wrist, state)
        return joints

    def _transplant(self, crop: np.ndarray, person: Person, matrix: np.ndarray, random: Random) -> np.ndarray:
        """Sometimes changes the person's clothes, and sometimes the room around them."""
        mask = canvas.outline_mask(person.outline, matrix, SIZE)
        if random.random() < 0.4 and person.joints[[NOSE, *SHOULDERS], 2].all():
            crop = _redress(crop, mask, canvas.moved(person.joints[:, :2], matrix), random)
        if random.random() < 0.4:
            room = self._props.backdrop(SIZE, random, empty=random.random() < 0.25)
            for _ in range(random.randrange(3) if self._props.people else 0):
                neighbour = self._props.person(CROP * random.uniform(0.4, 0.7), random)
                x = CROP * (0.5 + random.choice([-1, 1]) * random.uniform(0.3, 0.6)) - neighbour.shape[1] / 2
                canvas.paste(room, neighbour, round(x), round(CROP * random.uniform(-0.35, 0.25)))
            # A margin keeps the fingers that an outline misses.
            margin = random.choice([1, 5, 9])
            crop = canvas.blend(room, crop, cv2.blur(cv2.dilate(mask, np.ones((margin, margin))), (3, 3)))
        return crop

    def _obstruct(self, crop: np.ndarray, box_bottom: float, random: Random) -> None:
        """Sometimes puts a desk, or someone from the next row, in front."""
        top = round(box_bottom + CROP * random.uniform(-0.1, 0.03))
        if random.random() < 0.3 and CROP / 2 < top < CROP:
            crop[top:] = self._props.furniture((CROP, CROP - top), random)
        if random.random() < 0.2 and self._props.people:
            neighbour = self._props.person(CROP * random.uniform(0.55, 0.9), random)
            x = CROP * random.random() - neighbour.shape[1] / 2
            canvas.paste(crop, neighbour, round(x), round(CROP * random.uniform(0.62, 0.85)))


def _kind(person: Person) -> str:
    """Their pool; empty for someone with nothing to teach."""
    if person.head_only:
        return ""
    if len(person.behaviours) == 1:
        return person.behaviours[0]
    if person.behaviours:
        return "bowing or boring" if person.behaviours == ("bowing", "boring") else "several"
    is_usable = person.has_true_joints and np.count_nonzero(person.joints[UPPER_BODY, 2]) >= 4
    return "joints" if is_usable and person.size[1] > 36 else ""


def _behaviours(person: Person, box: np.ndarray) -> tuple[str, ...]:
    return person.behaviours or implied_behaviours(person.joints, box)


def _may_have_a_hand_up(person: Person) -> bool:
    return "asking" in _behaviours(person, upper_body_box(person, depth=1))


def _framing(person: Person, arm: Arm | None, random: Random) -> np.ndarray:
    """A box such as a detector might give."""
    box = person.box
    if not person.behaviours and (arm or random.random() < 0.7):
        box = upper_body_box(person, depth=random.uniform(0.8, 1.7 if arm else 2.6))
    if arm and random.random() < 0.8:
        box = np.r_[np.minimum(box[:2], arm.fingertips), np.maximum(box[2:], arm.fingertips)]
    return box + np.array([random.gauss(0, 0.055) for _ in range(4)]) * np.tile(box[2:] - box[:2], 2)


def _redress(crop: np.ndarray, mask: np.ndarray, joints: np.ndarray, random: Random) -> np.ndarray:
    """Recolours the person, except for their head and whatever has the colour of their face."""
    nose, left, right = joints[[NOSE, *SHOULDERS]]
    head = max(0.6 * math.dist(left, right), 1.1 * math.dist(nose, (left + right) / 2))
    mask = cv2.circle(
        mask.copy(), (round(nose[0]), round(nose[1] - 0.5 * head)), round(head), (0,), cv2.FILLED
    )
    skin = canvas.colour_at(crop, nose, head / 7)
    unlike_skin = cv2.transform(cv2.absdiff(crop, np.r_[skin, 0]), np.ones((1, 3))) / (0.35 * skin.sum() + 20)
    clothes = cv2.blur(mask * (2 * unlike_skin - 1).clip(0, 1), (3, 3))
    dark, light = canvas.random_colour(random), canvas.random_colour(random)
    palette = np.c_[np.outer(light - dark, np.ones(3)) / (3 * 255), dark]
    return canvas.blend(crop, cv2.transform(crop, palette), clothes)

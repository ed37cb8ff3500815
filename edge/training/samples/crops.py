"""The pose network's samples: people framed as a detector would, in other clothes, rooms and company."""

from collections.abc import Mapping, Sequence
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
from edge.training.samples.clothes import redress
from edge.training.samples.desks import with_head_moved, with_legs_hidden
from edge.training.samples.pool import Pool, draw_kind
from edge.training.samples.props import Props, upper_body_box
from edge.training.samples.rules import implied_behaviours

PRESENT, ABSENT = 1, -1  # of a joint or a whole person; 0 where nothing is known
SIZE = (CROP, CROP)
_FINDS = {"anyone": PRESENT, "nobody": ABSENT, "stranger": 0}  # boxes that tell nothing else
SHARES = {
    "joints": 28,
    "asking": 13,
    "looking": 9,
    "bowing": 9,
    "boring": 5,
    "standing": 3,
    "bowing or boring": 5,
    "several": 12,
    "new arm": 15,
    "new head": 5,
    "new desk": 3,
    "anyone": 5,
    "nobody": 11,
    "stranger": 0,  # only a teacher can say anything of these
}


def crop_matrix(box: np.ndarray, scale_xy: tuple[float, float] = (1, 1), degrees: float = 0) -> np.ndarray:
    """The map from a picture to the crop of a box."""
    scale = CROP / (max(*(box[2:] - box[:2]), 4) * CONTEXT)
    centre = (box[:2] + box[2:]) / 2
    return canvas.affine(
        centre - 0.5, np.full(2, CROP / 2 - 0.5), (scale * scale_xy[0], scale * scale_xy[1]), degrees
    )


class Crops:
    def __init__(
        self, pictures: Sequence[Picture], pasting: bool = True, shares: Mapping[str, float] = SHARES
    ) -> None:
        people = [(p, person) for p in pictures for person in p.counted if _kind(person)]
        if not people:
            raise UserError("the data holds no person with a behaviour or with joints")
        self._pasting, self._shares = pasting, shares
        self._props, self._arms = Props(pictures if pasting else []), Arms(pictures if pasting else [])
        members: dict[str, list[tuple[str, tuple[Picture, Person]]]] = {kind: [] for kind in shares}
        # A joint that a set labels for nobody is unknown, not absent.
        self._labelled_joints = {picture.room: np.zeros(JOINT_COUNT, bool) for picture in pictures}
        for picture, person in people:
            entry = picture.room, (picture, person)
            members[_kind(person)].append(entry)
            if self._arms and can_take_arm(person) and not _may_have_a_hand_up(person):
                members["new arm"].append(entry)
                if person.outline:
                    members["new head"].append(entry)
            if pasting and person.outline and _stands_with_hands_down(person):
                members["new desk"].append(entry)
            if person.has_true_joints:
                self._labelled_joints[picture.room] |= person.joints[:, 2] > 0
        for picture in pictures:
            unnamed = {
                "anyone": [Person(box) for person in picture.counted for box in person.found_as],
                "nobody": [Person(box) for box in picture.mistakes],
                "stranger": [Person(box) for box in picture.strangers],
            }
            for kind, finds in unnamed.items():
                members[kind] += [(picture.room, (picture, find)) for find in finds]
        self._pools = {kind: Pool(entries) for kind, entries in members.items()}

    def __call__(self, random: Random) -> tuple[np.ndarray, ...]:
        """BGR pixels, joints, which of POSTURES count as right, and whether the crop is of a person at all.

        The joints are (17, 3): x, y and PRESENT, ABSENT or 0. The last is one of those three too.
        """
        kind = draw_kind(self._shares, self._pools, random)
        picture, person = self._pools[kind].draw(random)
        if kind == "new head":
            picture, person = with_head_moved(picture, person, self._props, self._arms, random)
        elif kind == "new desk":
            picture, person = with_legs_hidden(picture, person, self._props, random)
        arm = place_arm(person, random.random() < 0.55, random) if kind == "new arm" else None
        box = _jittered(person.box, 0.03, random) if kind in _FINDS else _framing(person, arm, random)
        behaviours = ("asking",) if arm and arm.raised else _behaviours(person, box)

        is_mirrored = random.random() < 0.5
        zoom, stretch = random.uniform(0.85, 1.15), 2 ** random.gauss(0, 0.12)
        tilt = random.gauss(0, 11 if person.has_true_joints else 7)
        matrix = crop_matrix(box, (zoom * stretch * (-1 if is_mirrored else 1), zoom), tilt)
        crop = canvas.warp(picture.pixels, matrix, SIZE, mirror_edges=random.random() < 0.4)
        if self._pasting and person.outline:
            crop = self._transplant(crop, person, matrix, random)
        if arm:
            skin = canvas.colour_at(crop, canvas.moved(person.joints[NOSE, :2], matrix), CROP / 30)
            self._arms.paint(crop, arm, skin, matrix, random)
        if self._pasting and kind not in _FINDS:
            self._obstruct(crop, canvas.moved(box.reshape(2, 2), matrix)[:, 1].max(), random)

        joints = self._joints(picture, person, arm)
        joints[:, :2] = canvas.moved(joints[:, :2], matrix)
        allowed = np.array([name in behaviours for name in POSTURES])
        # The far have little detail to lose. Whether anyone is there must be told even in the last row.
        crop = canvas.degrade(crop, 0.15 if kind in _FINDS else 0.3 if matrix[1, 1] < 1.5 else 0.45, random)
        presence = np.array(_FINDS.get(kind, PRESENT), np.float32)
        return crop, joints[MIRRORED] if is_mirrored else joints, allowed, presence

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
        if random.random() < 0.6 and person.joints[[NOSE, *SHOULDERS], 2].all():
            joints = np.c_[canvas.moved(person.joints[:, :2], matrix), person.joints[:, 2]]
            crop = redress(crop, mask, joints, random)
        if random.random() < 0.4:
            room = self._props.backdrop(SIZE, random, empty=random.random() < 0.25)
            for _ in range(random.randrange(3) if self._props.people else 0):
                neighbour = self._props.person(CROP * random.uniform(0.4, 0.7), random, random.random() < 0.3)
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
            neighbour = self._props.person(CROP * random.uniform(0.55, 0.9), random, random.random() < 0.3)
            x = CROP * random.random() - neighbour.shape[1] / 2
            canvas.paste(crop, neighbour, round(x), round(CROP * random.uniform(0.55, 0.85)))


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


def _stands_with_hands_down(person: Person) -> bool:
    return person.has_true_joints and implied_behaviours(person.joints, person.box) == ("standing",)


def _may_have_a_hand_up(person: Person) -> bool:
    return "asking" in _behaviours(person, upper_body_box(person, depth=1))


def _framing(person: Person, arm: Arm | None, random: Random) -> np.ndarray:
    """A box such as a detector might give."""
    if person.found_as and person.behaviours and not arm and random.random() < 0.5:
        return _jittered(random.choice(person.found_as), 0.03, random)
    box = person.box
    if not person.behaviours and (arm or random.random() < 0.7):
        box = upper_body_box(person, depth=random.uniform(0.8, 1.7 if arm else 2.6))
    if arm and random.random() < 0.8:
        box = np.r_[np.minimum(box[:2], arm.fingertips), np.maximum(box[2:], arm.fingertips)]
    return _jittered(box, 0.055, random)


def _jittered(box: np.ndarray, spread: float, random: Random) -> np.ndarray:
    return box + np.array([random.gauss(0, spread) for _ in range(4)]) * np.tile(box[2:] - box[:2], 2)

"""Stages people at desks in the postures that labelled sets lack: asleep, and standing with hidden legs.

Each is also staged just short of that posture, so that the cutting and pasting alone tell nothing.
"""

import math
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from edge.training.labels.records import HIPS, NOSE, SHOULDERS, Person, Picture
from edge.training.samples import canvas
from edge.training.samples.arms import Arm, Arms
from edge.training.samples.props import Props

_SIZE = (160, 160)
_MIDDLE = np.array(_SIZE) / 2
_HEAD, _TORSO = 24, 48  # pixels: from a head's middle to its edge, and from the shoulders to the hips
_SEATED = ("looking", "bowing")

Staged = tuple[Picture, Person]


def with_head_moved(picture: Picture, person: Person, props: Props, arms: Arms, random: Random) -> Staged:
    """Lays their own head on its side on the desk, or only tilts it. They must be upright and outlined."""
    nose, left, right = person.joints[[NOSE, *SHOULDERS], :2]
    neck, crown = (left + right) / 2, min(polygon[:, 1].min() for polygon in person.outline)
    scale = 2 * _HEAD / max(0.92 * (neck[1] - crown), 0.6 * math.dist(left, right))
    matrix = canvas.affine(neck, _MIDDLE, (scale, scale))
    pixels, mask = _cut_out(picture, person, matrix)
    nose, neck, left, right = canvas.moved(np.array([nose, neck, left, right]), matrix)
    was_at = np.array([(3 * nose[0] + neck[0]) / 4, neck[1] - 1.15 * _HEAD])
    head = cv2.min(mask, _disc(was_at))
    body = mask - head
    body[: round(neck[1] - _HEAD / 2)] = 0

    is_resting, side = random.random() < 0.6, random.choice([-1, 1])
    if is_resting:
        place = neck + _HEAD * np.array([side * random.uniform(0, 0.9), random.uniform(-0.1, 0.9)])
    else:
        place = was_at + _HEAD * np.array([side * random.uniform(0, 0.3), random.uniform(0, 0.5)])
    degrees = side * (random.uniform(50, 100) if is_resting else random.uniform(0, 25))
    desk = max(place[1], neck[1]) + _HEAD * random.uniform(0.7, 1.3)

    scene = _behind_a_desk(pixels, body, desk, props, random)
    skin = canvas.colour_at(pixels, nose, _HEAD / 6)
    for number, shoulder in enumerate((left, right)):
        if random.random() < 0.75:
            arms.paint(scene, _arm_on_desk(number, shoulder, desk, random), skin, np.eye(3), random)
    turn = canvas.affine(was_at, place, (1, 1), degrees)
    canvas.paste(scene, cv2.warpAffine(np.dstack([pixels, head]), turn[:2], _SIZE), 0, 0)

    extremes = np.array([place - _HEAD, place + _HEAD, left, right, neck - (0, _HEAD / 2), (neck[0], desk)])
    box = np.r_[extremes.min(axis=0), extremes.max(axis=0)] + _HEAD * np.array([-0.4, 0, 0.4, 0.4])
    return _staged(picture, scene, Person(box, ("boring",) if is_resting else _SEATED))


def with_legs_hidden(picture: Picture, person: Person, props: Props, random: Random) -> Staged:
    """Puts a desk at their hips, or at their chest as if they sat. They must be standing and outlined."""
    neck, hips = (person.joints[list(pair), :2].mean(axis=0) for pair in (SHOULDERS, HIPS))
    scale = _TORSO / (hips[1] - neck[1])
    matrix = canvas.affine(neck, _MIDDLE - (0, _TORSO / 4), (scale, scale))
    pixels, mask = _cut_out(picture, person, matrix)
    is_standing = random.random() < 0.6
    share_shown = random.uniform(0.95, 1.4) if is_standing else random.uniform(0.35, 0.7)
    desk = canvas.moved(neck, matrix)[1] + _TORSO * share_shown

    left, top, width, _ = cv2.boundingRect(mask[: round(desk)])
    box = np.array([left, top, left + width, desk + _TORSO * random.uniform(0, 0.25)])
    scene = _behind_a_desk(pixels, mask, desk, props, random)
    return _staged(picture, scene, Person(box, ("standing",) if is_standing else _SEATED))


def _cut_out(picture: Picture, person: Person, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return canvas.warp(picture.pixels, matrix, _SIZE), canvas.outline_mask(person.outline, matrix, _SIZE)


def _behind_a_desk(
    pixels: np.ndarray, mask: np.ndarray, top: float, props: Props, random: Random
) -> np.ndarray:
    scene = canvas.blend(props.backdrop(_SIZE, random, empty=random.random() < 0.3), pixels, mask)
    scene[round(top) :] = props.furniture((_SIZE[0], _SIZE[1] - round(top)), random)
    return scene


def _arm_on_desk(side: int, shoulder: np.ndarray, desk: float, random: Random) -> Arm:
    outward = math.copysign(_HEAD, shoulder[0] - _MIDDLE[0])
    elbow = np.array([shoulder[0] + outward * random.uniform(0.1, 0.7), desk])
    wrist = elbow + np.array([-outward * random.uniform(1.3, 1.8), _HEAD * random.uniform(-0.3, 0.4)])
    return Arm(side, shoulder, elbow, wrist, raised=False)


def _disc(middle: np.ndarray) -> np.ndarray:
    disc = np.zeros(_SIZE, np.uint8)
    cv2.circle(disc, (round(middle[0]), round(middle[1])), round(1.15 * _HEAD), (255,), cv2.FILLED)
    return cv2.blur(disc, (3, 3))


def _staged(source: Picture, scene: np.ndarray, person: Person) -> Staged:
    picture = replace(source, people=[person])
    picture.pixels = scene
    return picture, person

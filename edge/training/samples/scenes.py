"""The detector's samples: mosaics of rooms at many scales, some with a pasted crowd."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

import numpy as np

from edge.errors import UserError
from edge.geometry import areas, sizes
from edge.training.labels.records import Picture, boxes_of
from edge.training.samples.canvas import affine, degrade, moved, warp
from edge.training.samples.crowds import IGNORED, PERSON, seat_crowd
from edge.training.samples.pool import Pool, draw_kind
from edge.training.samples.props import Props

MOST_TARGETS = 192
_SHARES = {"classroom": 40, "other": 40, "close-up": 4, "empty": 16}
_CROWD_CHANCE = {"classroom": 0.12, "other": 0.12, "close-up": 0, "empty": 0.5}
_WHOLE_CLOSE_UP_CHANCE = 0.06


class Scenes:
    def __init__(self, pictures: Sequence[Picture], side: int) -> None:
        if not any(picture.counted for picture in pictures):
            raise UserError("the data holds no labelled person")
        self._side = side
        self._props = Props(pictures)
        self._pools = {kind: Pool((p.room, p) for p in pictures if _kind(p) == kind) for kind in _SHARES}

    def __call__(self, random: Random) -> tuple[np.ndarray, np.ndarray]:
        """BGR pixels, and MOST_TARGETS rows of x1, y1, x2, y2 and PERSON, IGNORED or 0."""
        side = self._side
        if self._pools["close-up"] and random.random() < _WHOLE_CLOSE_UP_CHANCE:
            canvas, targets = self._tile("close-up", (side, side), random)
        else:
            canvas, found = np.empty((side, side, 3), np.uint8), []
            columns = self._cuts(random)
            for top, bottom in pairwise(self._cuts(random)):
                for left, right in pairwise(columns):
                    kind = draw_kind(_SHARES, self._pools, random)
                    canvas[top:bottom, left:right], rows = self._tile(
                        kind, (right - left, bottom - top), random
                    )
                    found.append(rows + np.array([left, top, left, top, 0]))
            targets = np.vstack(found)
        padded = np.zeros((MOST_TARGETS, 5), np.float32)
        padded[: len(targets)] = targets[:MOST_TARGETS]
        if len(targets) > MOST_TARGETS:  # one ignored region stands for those that do not fit
            rest = targets[MOST_TARGETS - 1 :]
            padded[-1] = *rest[:, :2].min(axis=0), *rest[:, 2:4].max(axis=0), IGNORED
        return canvas, padded

    def _cuts(self, random: Random) -> list[int]:
        middle = round(self._side * random.uniform(0.3, 0.7))
        return [0, middle, self._side] if random.random() < 0.75 else [0, self._side]

    def _tile(self, kind: str, size: tuple[int, int], random: Random) -> tuple[np.ndarray, np.ndarray]:
        picture = self._pools[kind].draw(random)
        matrix = _view(picture, kind, size, random)
        pixels = warp(picture.pixels, matrix, size, mirror_edges=kind == "empty" and random.random() < 0.7)
        targets = _targets(picture, matrix, size)
        if self._props.people and random.random() < _CROWD_CHANCE[kind]:
            targets = seat_crowd(pixels, targets, self._props, random)
        return degrade(pixels, 0.45, random), targets


def _kind(picture: Picture) -> str:
    if not picture.people:
        return "empty"
    if picture.single_person:
        return "close-up"
    is_seated = any(set(person.behaviours) - {"standing"} for person in picture.people)
    return "classroom" if is_seated else "other"


def _view(picture: Picture, kind: str, size: tuple[int, int], random: Random) -> np.ndarray:
    """A map from the picture to a tile, most often aimed at one person and giving them a random size."""
    extent = np.array(picture.size)
    source = extent * (random.uniform(0.2, 0.8), random.uniform(0.2, 0.8))
    target = np.array(size) * (random.uniform(0.25, 0.75), random.uniform(0.25, 0.75))
    if kind == "close-up":
        scale = min(size / extent) * random.uniform(0.6, 1.1)
        source, target = extent / 2, (target + np.array(size) / 2) / 2
    elif kind == "empty":
        scale = 576 / extent[1] * 2 ** random.uniform(-1, 0.6)
    else:
        focus = random.choice(picture.people)
        wanted = 2 ** (random.uniform(4.2, 7.1) if kind == "classroom" else random.uniform(4.4, 8.3))
        scale = np.clip(wanted / np.sqrt(max(focus.size.prod(), 9)), 0.3, 2.5)
        scale = max(scale, 0.65 * max(size / extent))  # or most of the tile would be padding
        if random.random() < 0.8:
            source = focus.box[:2] + focus.size / 2
    if kind != "close-up" and random.random() < 0.8:  # slide the view onto the picture
        reach = np.minimum(np.array(size) / scale, extent) / 2
        source, target = (
            (source + (np.array(size) / 2 - target) / scale).clip(reach, extent - reach),
            np.array(size) / 2,
        )
    stretch = random.uniform(0.82, 1.22) * random.choice([-1, 1])
    return affine(source, target, (scale * stretch, scale), random.gauss(0, 3))


def _targets(picture: Picture, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    boxes = boxes_of(picture.people)
    # A person does not fill the corners of their box, so a slight turn moves it but does not widen it.
    centres = moved((boxes[:, :2] + boxes[:, 2:]) / 2, matrix)
    halves = sizes(boxes) * np.linalg.norm(matrix[:2, :2], axis=0) / 2
    whole = np.hstack([centres - halves, centres + halves])
    cut = whole.clip(0, size * 2)
    kept = areas(cut) / np.maximum(areas(whole), 1e-6)
    unfit = np.array([person.ignored or person.head_only for person in picture.people], bool)
    kinds = np.where(unfit | (kept < 0.45) | (sizes(cut).min(axis=1) < 6), IGNORED, PERSON)
    return np.c_[cut, kinds][kept > 0.08]

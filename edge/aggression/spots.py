"""Picks the places worth a closer look: those of the people who move most."""

from typing import List, NamedTuple

import cv2
import numpy as np

from edge.aggression.stir import Moment
from edge.geometry import centres, grown, longer_sides
from edge.people import People

MOST_SPOTS = 2
LEAST_ACTIVITY = 0.08
SMALLEST_BODY = 0.09  # of the picture's size; a smaller one is too few pixels of a glimpse
LARGEST_BODY = 0.75  # a larger box is most often drawn round several people
REACH = 0.35  # of a box, in every direction
APART = 0.9  # body sizes between two spots


class Spot(NamedTuple):
    """In the frame's pixels."""

    centre: np.ndarray  # of the motion
    body: float  # the size of the people there: a box's longer side


class Heat:
    """Where a frame has kept changing in these `moments`; see Stir.heat."""

    def __init__(self, shares: np.ndarray, moments: List[Moment], frame_width: int) -> None:
        self.moments, self.mean = moments, float(shares.mean())
        self._shares, self._scale = shares, shares.shape[1] / frame_width
        self._sums = cv2.integral(shares)
        self.picture_size = shares.size**0.5 / self._scale  # the side of a square as large as the frame

    def activity(self, boxes: np.ndarray) -> np.ndarray:
        """(N,): each box's mean, from 0 to 1."""
        (x1, y1, x2, y2), sums = self._cells(boxes).T, self._sums
        total = sums[y2, x2] - sums[y1, x2] - sums[y2, x1] + sums[y1, x1]
        return total / np.maximum((x2 - x1) * (y2 - y1), 1)

    def middle_of(self, box: np.ndarray) -> np.ndarray:
        x1, y1, x2, y2 = self._cells(box)
        mass = cv2.moments(self._shares[y1:y2, x1:x2] ** 2)
        return (np.array([mass["m10"], mass["m01"]]) / mass["m00"] + (x1 + 0.5, y1 + 0.5)) / self._scale

    def is_explained_by(self, boxes: np.ndarray) -> bool:
        """False where something of a person's size moves away from all these boxes."""
        rest = self._shares.copy()
        for x1, y1, x2, y2 in self._cells(grown(boxes, REACH / 2)).tolist():
            rest[y1:y2, x1:x2] = 0
        side = round(SMALLEST_BODY * self.picture_size * self._scale)
        return bool(cv2.blur(rest, (side, side)).max() < 0.35)

    def _cells(self, boxes: np.ndarray) -> np.ndarray:
        return np.round(boxes * self._scale).astype(int).clip(0, self._shares.shape[::-1] * 2)


def spots_among(people: People, heat: Heat) -> List[Spot]:
    sides, middles, activity = longer_sides(people.boxes), centres(people.boxes), heat.activity(people.boxes)
    large = sides >= SMALLEST_BODY * heat.picture_size
    free = large & (activity > LEAST_ACTIVITY)
    spots: List[Spot] = []
    while free.any() and len(spots) < MOST_SPOTS:
        liveliest = np.argmax(activity * np.sqrt(people.scores) * free)
        centre = heat.middle_of(grown(people.boxes, REACH)[liveliest])
        distances = np.linalg.norm(middles - centre, axis=1)
        weights = large * activity * people.scores**2 * np.exp(-2 * (distances / sides[liveliest]) ** 2)
        body = min(np.exp(np.average(np.log(sides), weights=weights)), LARGEST_BODY * heat.picture_size)
        spots.append(Spot(centre, float(body)))
        free &= distances > APART * body
        free[liveliest] = False
    return spots

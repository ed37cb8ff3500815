"""Patterned blocks that stand in for people, and a watch that is told where they are."""

import cv2
import numpy as np

from edge.aggression.model import Model
from edge.aggression.watch import AggressionWatch
from edge.capture.frame import Frame
from edge.capture.glimpses import Glimpses
from tests.support import people_at

BODY = 0.25  # of the width
# Alerts on jerky motion and nothing else.
JERK_ALONE = Model(["jerk"], np.ones((1, 1)), np.array([5.0]), np.array([4.0]), -14.0)


def pattern(seed, width, height):
    coarse = np.random.RandomState(seed).randint(30, 220, (18, 18, 3)).astype(np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def standing(time_s):
    return [0.6]


def walking(time_s):
    return [0.2 + 0.5 * BODY * time_s]  # half a body size a second


def brawling(time_s):
    return [0.6 + 0.03 * np.sin(15 * time_s), 0.72 + 0.03 * np.cos(13 * time_s)]


def boxes_at(lefts, width):
    return [[int(width * side) for side in (left, 0.2, left + BODY / 2, 0.2 + BODY)] for left in lefts]


def picture_of(lefts, width=480):
    picture = pattern(0, width, width * 9 // 16)
    for seed, (x1, y1, x2, y2) in enumerate(boxes_at(lefts, width), 1):
        picture[y1:y2, x1:x2] = pattern(seed, x2 - x1, y2 - y1)
    return picture


def film(script, seconds, width=480, fps=10, every=2, effect=lambda picture, number: picture):
    """Each `every`th picture as a frame, with its glimpses."""
    glimpses = Glimpses()
    for number in range(int(seconds * fps)):
        pixels = effect(picture_of(script(number / fps), width), number)
        if glimpses.wants(number / fps):
            glimpses.add(pixels, number / fps)
        if number % every == 0:
            yield Frame(pixels, number / fps, glimpses.take())


class ToldWatch(AggressionWatch):
    def __init__(self, script, model=JERK_ALONE, mask=None):
        super().__init__(None, model, mask)
        self.script, self.searches = script, 0

    def search(self, frame, heat):
        self.searches += 1
        return people_at(*boxes_at(self.script(frame.time_s), frame.size_wh[0]))

"""Small copies of the frames between two analysed ones, so that motion is seen however slow the analysis."""

import math
from collections import deque
from typing import Deque, Tuple

import cv2
import numpy as np

from edge.capture.frame import Frame
from edge.pace import slot_of

GLIMPSE_FPS, GLIMPSE_WIDTH = 10, 480
LONGEST_WAIT_S = 3  # older ones are dropped


class Glimpses:
    def __init__(self) -> None:
        self._waiting: Deque[Frame] = deque(maxlen=LONGEST_WAIT_S * GLIMPSE_FPS)
        self._last_slot = -math.inf

    def wants(self, time_s: float) -> bool:
        return slot_of(time_s, 1 / GLIMPSE_FPS) > self._last_slot

    def add(self, pixels: np.ndarray, time_s: float) -> None:
        self._last_slot = slot_of(time_s, 1 / GLIMPSE_FPS)
        self._waiting.append(Frame(_shrunk(pixels), time_s))

    def take(self) -> Tuple[Frame, ...]:
        taken = tuple(self._waiting)
        self._waiting.clear()
        return taken


def _shrunk(pixels: np.ndarray) -> np.ndarray:
    """Its longer side is at most GLIMPSE_WIDTH."""
    height, width = pixels.shape[:2]
    scale = min(GLIMPSE_WIDTH / max(width, height), 1)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    # Sampling, then averaging only 2x2, costs the same at any resolution and still calms the noise.
    if scale < 1:
        pixels = cv2.resize(pixels, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)

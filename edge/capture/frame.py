"""A picture and its time."""

from typing import NamedTuple, Tuple

import numpy as np


class Frame(NamedTuple):
    pixels: np.ndarray  # (height, width, 3), BGR
    time_s: float  # of its capture: time.monotonic() from a camera, the position in a video

    @property
    def size_wh(self) -> Tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

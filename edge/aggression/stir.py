"""The cheap first test: where the picture has kept changing, once light and camera shake are allowed for."""

from collections import deque
from typing import Callable, Deque, List, NamedTuple, Optional, Tuple

import cv2
import numpy as np

from edge.capture.frame import Frame

SPAN_S = 1.0  # of the past that is judged
SHORTEST_SPAN_S = 0.55
THUMBNAIL_PIXELS = 160 * 90
NOISE_LEVELS = 6  # of 255
QUIET_SHARE = 0.04  # where less of the picture has changed, the camera has not moved
STIRRED_SHARE, FEWEST_STIRRED = 0.4, 12  # of the steps, and of the thumbnail's pixels
STILL = np.eye(2, 3, dtype=np.float32)

Mask = Callable[[Tuple[int, int]], np.ndarray]  # from a picture's width and height to its pixels to ignore


class Moment(NamedTuple):
    time_s: float
    grey: np.ndarray  # the glimpse
    camera: np.ndarray  # (2, 3): takes a point of the background to where it was in the glimpse before
    changed: np.ndarray  # the thumbnail's pixels that differ from then, as 0 or 1


class Stir:
    """Holds one camera's last second in grey, in memory only."""

    def __init__(self) -> None:
        self._moments: Deque[Moment] = deque()
        self._thumbnail = np.zeros((0, 0), np.uint8)

    @property
    def moments(self) -> List[Moment]:
        return list(self._moments)

    def add(self, glimpse: Frame) -> None:
        grey, moments = cv2.cvtColor(glimpse.pixels, cv2.COLOR_BGR2GRAY), self._moments
        if moments and (moments[-1].grey.shape != grey.shape or moments[-1].time_s >= glimpse.time_s):
            moments.clear()
        while moments and moments[0].time_s < glimpse.time_s - SPAN_S - 0.05:
            moments.popleft()
        earlier, now = self._thumbnail, _thumbnail_of(grey)
        camera, changed = STILL, changed_pixels(now, earlier if moments else now)
        if changed.mean() > QUIET_SHARE:
            shake = _background_motion(now, earlier)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            steadied = cv2.warpAffine(earlier, shake, now.shape[::-1], None, flags, cv2.BORDER_REPLICATE)
            changed_still = changed_pixels(now, steadied)
            if changed_still.sum() < changed.sum():
                camera, changed = shake.copy(), changed_still
                camera[:, 2] *= np.divide(grey.shape, now.shape)[::-1]
        moments.append(Moment(glimpse.time_s, grey, camera, changed))
        self._thumbnail = now

    @property
    def is_long_enough(self) -> bool:
        moments = self._moments
        return len(moments) >= 3 and moments[-1].time_s - moments[0].time_s >= SHORTEST_SPAN_S

    def heat(self, mask: Optional[Mask]) -> Optional[np.ndarray]:
        """For each pixel of the thumbnail, the share of the steps in which it changed; None if calm."""
        if not self.is_long_enough:
            return None
        heat = np.array([moment.changed for moment in self.moments[1:]], np.float32).mean(axis=0)
        if mask:  # a film on a screen must cost nothing, and take no fight's turn
            heat[mask(heat.shape[::-1])] = 0
        return heat if np.count_nonzero(heat >= STIRRED_SHARE) >= FEWEST_STIRRED else None


def relit(earlier: np.ndarray, now: np.ndarray) -> np.ndarray:
    """The earlier picture, as bright as the present one."""
    sample = slice(None, None, 5), slice(None, None, 5)
    gain = np.median(np.maximum(now[sample], np.float32(4)) / np.maximum(earlier[sample], np.float32(4)))
    return cv2.convertScaleAbs(earlier, alpha=float(gain))


def changed_pixels(now: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    difference = cv2.blur(cv2.absdiff(now, relit(earlier, now)), (3, 3))
    return (difference > NOISE_LEVELS).view(np.uint8)


def _thumbnail_of(grey: np.ndarray) -> np.ndarray:
    scale = (THUMBNAIL_PIXELS / grey.size) ** 0.5
    height, width = (max(round(side * scale), 16) for side in grey.shape)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)


def _background_motion(now: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """The shift, turn and zoom that most of a grid of points agree on."""
    across, down = (np.linspace(0.07, 0.93, 7, dtype=np.float32) * side for side in now.shape[::-1])
    points = np.dstack(np.meshgrid(across, down)).reshape(-1, 1, 2)
    before, status, _ = cv2.calcOpticalFlowPyrLK(
        now, relit(earlier, now), points, points.copy(), winSize=(13, 13)
    )
    found = status.ravel() > 0
    if found.sum() < len(points) / 2:
        return STILL
    motion, _ = cv2.estimateAffinePartial2D(points[found], before[found], method=cv2.LMEDS)
    return STILL if motion is None else motion.astype(np.float32)

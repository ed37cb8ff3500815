"""Reads a video file, frame by frame or at the rate of the analysis."""

from pathlib import Path
from typing import Iterator

import cv2
import numpy as np

from edge.capture.containers import is_cut_off
from edge.capture.frame import Frame
from edge.capture.glimpses import Glimpses
from edge.capture.limits import check_file, check_size
from edge.errors import BadPicture
from edge.pace import Pace

SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".wmv", ".flv")
_ASSUMED_FPS = 25.0
_CAP_PROP_ORIENTATION_AUTO = 49  # a TX2's OpenCV has no name for it, and ignores it


def retrieve(capture: cv2.VideoCapture) -> np.ndarray:
    decoded, pixels = capture.retrieve()
    if not decoded:
        raise BadPicture("has a frame that cannot be decoded")
    return pixels


class Video:
    def __init__(self, path: Path) -> None:
        check_file(path)
        self._is_cut_off = is_cut_off(path)
        # FFmpeg would read addresses and patterns into the file's own name, and OpenCV crashes on some names.
        with path.open("rb") as file:
            self._capture = cv2.VideoCapture(f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG)
        if not self._capture.isOpened():
            raise self._unreadable()
        self._capture.set(_CAP_PROP_ORIENTATION_AUTO, 1)  # phones store upright videos on their side
        stated = self._capture.get
        check_size(int(stated(cv2.CAP_PROP_FRAME_WIDTH)), int(stated(cv2.CAP_PROP_FRAME_HEIGHT)))
        self.frame_s = 1 / (stated(cv2.CAP_PROP_FPS) if stated(cv2.CAP_PROP_FPS) > 0 else _ASSUMED_FPS)
        self.duration_s = max(stated(cv2.CAP_PROP_FRAME_COUNT), 0) * self.frame_s  # only an estimate

    def frames(self, fps: int, with_glimpses: bool = False) -> Iterator[Frame]:
        """The first frame in each 1/fps of a second. A cut-off video gives what it has, and then raises."""
        pace, glimpses = Pace(1 / fps), Glimpses()
        for time_s in self.advance():
            is_due, is_glimpsed = pace.is_due(time_s), with_glimpses and glimpses.wants(time_s)
            if not (is_due or is_glimpsed):
                continue
            pixels = self.pixels()
            if is_glimpsed:
                glimpses.add(pixels, time_s)
            if is_due:
                yield Frame(pixels, time_s, glimpses.take())
        if self._is_cut_off:
            raise BadPicture(f"is cut off after {time_s:.1f} s")

    def advance(self) -> Iterator[float]:
        """Steps to each frame in turn, and yields its time from the first."""
        if not self._capture.grab():
            raise self._unreadable()
        first_ms, time_s = self._capture.get(cv2.CAP_PROP_POS_MSEC), 0.0
        yield time_s
        while self._capture.grab():
            stamp_s = (self._capture.get(cv2.CAP_PROP_POS_MSEC) - first_ms) / 1000
            time_s = stamp_s if stamp_s > time_s else time_s + self.frame_s  # some frames carry no stamp
            yield time_s

    def pixels(self) -> np.ndarray:
        """Of the frame that `advance` has reached."""
        return retrieve(self._capture)

    def _unreadable(self) -> BadPicture:
        return BadPicture("is cut off" if self._is_cut_off else "is not a video or an image that can be read")

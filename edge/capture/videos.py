"""Reads a video file, frame by frame or at the rate of the analysis."""

from pathlib import Path
from typing import Iterator

import cv2
import numpy as np

from edge.capture.frame import Frame
from edge.capture.limits import check_file, check_size
from edge.errors import BadPicture

SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".wmv", ".flv")
_ASSUMED_FPS = 25.0
_NOT_A_VIDEO = "is not a video or an image that can be read; it may be cut off"


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def retrieve(capture: cv2.VideoCapture) -> np.ndarray:
    decoded, pixels = capture.retrieve()
    if not decoded:
        raise BadPicture("has a frame that cannot be decoded")
    return pixels


def fourcc(code: str) -> int:
    return int.from_bytes(code.encode(), "little")


class Video:
    def __init__(self, path: Path) -> None:
        check_file(path)
        self._path = path
        self._capture = self._open()
        check_size(
            *(int(self._capture.get(side)) for side in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        )
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.frame_s = 1 / (fps if fps > 0 else _ASSUMED_FPS)
        self._stated_frames = max(self._capture.get(cv2.CAP_PROP_FRAME_COUNT), 0)
        self.duration_s = self._stated_frames * self.frame_s

    def frames(self, fps: int) -> Iterator[Frame]:
        """The first frame in each 1/fps of a second."""
        last_slot = -1
        for time_s in self.advance():
            slot = int(time_s * fps + 1e-6)
            if slot > last_slot:
                last_slot = slot
                yield Frame(self.pixels(), time_s)

    def advance(self) -> Iterator[float]:
        """Steps to each frame in turn and yields its time. Raises at the end, if that comes too early."""
        count, time_s = 0, -self.frame_s
        while self._capture.grab():
            stamp_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            time_s = stamp_s if stamp_s > time_s else time_s + self.frame_s  # some frames carry no stamp
            count += 1
            yield time_s
        if count == 0:
            raise BadPicture(_NOT_A_VIDEO)
        if self._is_cut_off(count, time_s + self.frame_s):
            raise BadPicture(
                f"is cut off or damaged: it ends after {time_s:.1f} s of {self.duration_s:.1f} s"
            )

    def pixels(self) -> np.ndarray:
        """Of the frame that `advance` has reached."""
        return retrieve(self._capture)

    def _open(self) -> cv2.VideoCapture:
        # Without "file:", FFmpeg would take a name such as "rtsp:lesson.mp4" for an address.
        capture = cv2.VideoCapture(f"file:{self._path.absolute()}", cv2.CAP_FFMPEG)
        if not capture.isOpened() or capture.get(cv2.CAP_PROP_FOURCC) == fourcc("ansi"):
            raise BadPicture(_NOT_A_VIDEO)  # FFmpeg offers to play any .txt as ANSI art
        return capture

    def _is_cut_off(self, frames_read: int, end_s: float) -> bool:
        slack_s = max(min(1.0, self.duration_s / 10), 3 * self.frame_s)  # sound may outlast the picture
        if end_s >= self.duration_s - slack_s or frames_read >= self._stated_frames:
            return False
        # A clip trimmed without re-encoding is whole, yet shows fewer frames than it holds. So count packets.
        packets = self._open()
        packets.set(cv2.CAP_PROP_FORMAT, -1)
        return sum(iter(packets.grab, False)) < self._stated_frames

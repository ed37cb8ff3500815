"""The camera's side of the pipe, in a process of its own.

It drains the source without pause. Asked for a frame, it answers with the next one to arrive, so no frame is
ever stale, and those that nobody wants are never converted or copied.
"""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Tuple

import cv2
import numpy as np

from edge.capture.frame import Frame
from edge.capture.glimpses import Glimpses
from edge.capture.images import is_image, read_image
from edge.capture.sources import Source, Stream, has_gstreamer
from edge.capture.videos import Video, retrieve
from edge.config import Camera
from edge.errors import BadPicture

Arrivals = Iterator[Callable[[], np.ndarray]]  # yields as each frame arrives; the call gives its pixels
_MJPG = int.from_bytes(b"MJPG", "little")


class FrameFollows(NamedTuple):
    """The next message holds its raw pixels."""

    shape: Tuple[int, ...]
    time_s: float
    dropped_before: int
    glimpses: Tuple[Frame, ...]


class Failed(NamedTuple):
    reason: str


class Ended:
    """The video is over."""


def serve_frames(pipe: Connection, source: Source, camera: Camera, with_glimpses: bool) -> None:
    pipe.poll(None)  # a video starts to play only once somebody watches
    dropped, glimpses = 0, Glimpses()
    sender = ThreadPoolExecutor(1)  # a reply may lie uncollected for a while, and the glimpses must go on
    try:
        for get_pixels in _arrivals(source, camera):
            captured_s = time.monotonic()
            is_asked_for, is_glimpsed = pipe.poll(), with_glimpses and glimpses.wants(captured_s)
            if is_asked_for or is_glimpsed:
                pixels = cv2.flip(get_pixels(), -1) if camera.upside_down else get_pixels()
            if is_glimpsed:
                glimpses.add(pixels, captured_s)
            if is_asked_for:
                pipe.recv()
                sender.submit(pipe.send, FrameFollows(pixels.shape, captured_s, dropped, glimpses.take()))
                sender.submit(pipe.send_bytes, pixels.reshape(-1).data)
            dropped = 0 if is_asked_for else dropped + 1
        sender.submit(pipe.send, Ended())
    except BadPicture as error:
        sender.submit(pipe.send, Failed(str(error)))
    while True:  # to leave first, with a request unread, would reset the pipe and lose the last message
        pipe.recv()


def _arrivals(source: Source, camera: Camera) -> Arrivals:
    if isinstance(source, Stream):
        return _from_stream(source, camera)
    return _from_image(source, camera.fps) if is_image(source) else _from_video(source, camera.loop)


def _from_stream(stream: Stream, camera: Camera) -> Arrivals:
    if stream.api == cv2.CAP_GSTREAMER and not has_gstreamer():
        raise BadPicture(
            f"needs GStreamer, which the OpenCV in {Path(cv2.__file__).parent} lacks; "
            "use the system's OpenCV (JetPack's, or python3-opencv), and uninstall pip's opencv-python"
        )
    capture = cv2.VideoCapture(stream.address, stream.api)
    try:
        if not capture.isOpened():
            raise BadPicture("will not open")
        if stream.api in (cv2.CAP_V4L2, cv2.CAP_ANY):
            capture.set(cv2.CAP_PROP_FOURCC, _MJPG)  # raw 1080p is too much for USB 2
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.width)
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.height)
            capture.set(cv2.CAP_PROP_FPS, camera.fps)
        while capture.grab():
            yield lambda: retrieve(capture)
        raise BadPicture("stopped sending frames")
    finally:
        capture.release()  # a session left open locks Argus until it is restarted


def _from_video(path: Path, loop: bool) -> Arrivals:
    began_s = time.monotonic()
    for _ in itertools.count() if loop else range(1):
        video = Video(path)
        for position_s in video.advance():
            time.sleep(max(began_s + position_s - time.monotonic(), 0))
            yield video.pixels
        began_s += position_s + video.frame_s


def _from_image(path: Path, fps: int) -> Arrivals:
    pixels = read_image(path)
    while True:
        yield lambda: pixels
        time.sleep(1 / fps)

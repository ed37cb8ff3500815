"""Writes staged calm clips to a folder, from any images and videos."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from pathlib import Path

import cv2
import numpy as np

from edge.capture.frame import Frame
from edge.capture.images import is_image, read_image
from edge.capture.videos import Video
from edge.errors import UserError, naming
from edge.pace import slot_of
from edge.pipeline import Networks, Pipeline
from edge.training.aggression import staging
from edge.training.aggression.staging import FPS

KINDS = ("lights", "shake", "hands", "fidgets")
LENGTH = 4 * FPS
WIDEST = 960
CLIPS_IN_A_CLASS = 12


def stage(kind: str, sources: Sequence[Path], count: int, out: Path, networks: Networks) -> None:
    """Into OUT/KIND. The same sources give the same clips."""
    for number in range(count):
        random = np.random.default_rng([KINDS.index(kind), number])
        pictures = _excerpt(sources[number * max(len(sources) // count, 1) % len(sources)], random)
        if kind == "lights":
            staged = staging.switch_lights(pictures, random)
        elif kind == "shake":
            staged = staging.shake_camera(pictures, random)
        elif kind == "hands":
            people = Pipeline(networks).analyse(Frame(pictures[0], 0.0)).people
            staged = staging.raise_hands(pictures, people, random)
        else:
            chosen = random.integers(len(sources), size=CLIPS_IN_A_CLASS)
            staged = staging.seat_together([_excerpt(sources[row], random) for row in chosen], LENGTH, random)
        _write(out / kind / f"{number:03}.avi", staged)


def _excerpt(path: Path, random: np.random.Generator) -> list[np.ndarray]:
    with naming(path):
        if is_image(path):
            return [_shrunk(read_image(path))] * LENGTH
        video = Video(path)
        start = int(random.integers(max(int(video.duration_s * FPS) - LENGTH, 1)))
        # The duration is an estimate, so the video may end before the excerpt would.
        return [_shrunk(pixels) for pixels in deque(islice(_steady(video), start + LENGTH), LENGTH)]


def _steady(video: Video) -> Iterator[np.ndarray]:
    """FPS pictures a second. A slower video's frames are repeated, so that nobody is sped up."""
    last_slot = -1
    for frame in video.frames(FPS):
        slot = slot_of(frame.time_s, 1 / FPS)
        yield from repeat(frame.pixels, slot - last_slot)
        last_slot = slot


def _shrunk(pixels: np.ndarray) -> np.ndarray:
    scale = min(WIDEST / pixels.shape[1], 1)
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _write(path: Path, staged: Iterable[np.ndarray]) -> None:
    pictures = list(staged)
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, pictures[0].shape[1::-1])
    if not writer.isOpened():
        raise UserError(f"{path}: cannot be written")
    for picture in pictures:
        writer.write(picture)
    writer.release()

"""Reads clips that each show one person's action, and cuts that person out."""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from edge.actions.framing import subject_in, windows_on
from edge.actions.names import ACTIONS
from edge.actions.report import FPS, STRETCH_S
from edge.capture.videos import Video
from edge.errors import BadPicture, UserError, naming
from edge.inference.backend import Backend
from edge.inference.windows import cut
from edge.models.manifest import Channels, Input
from edge.perception.detector import Detector
from edge.training.labels.clip_sets import Clip, read_clip_set

KEPT_PX = 224


def read_clips(folder: Path) -> list[Clip]:
    clips = read_clip_set(folder)
    for clip in clips:
        if clip.action.lower() not in ACTIONS:
            raise UserError(
                f"{clip.path}: its label {clip.action!r} is none of the actions {', '.join(ACTIONS)}"
            )
    return [replace(clip, action=clip.action.lower()) for clip in clips]


def read_footage(
    clip: Clip, backend: Backend, detector: Detector, shown_to: Input, context: float
) -> np.ndarray:
    """(frames, KEPT_PX, KEPT_PX, 3): what `analyse --report action` looks at in the clip's first stretch."""
    with naming(clip.path):
        frames = list(takewhile(lambda frame: frame.time_s < STRETCH_S, Video(clip.path).frames(FPS)))
        if len(frames) < 2:
            raise BadPicture("is too short; a clip must last a second or more")
        box = subject_in(backend.upload(frames[0].pixels), detector)
    window = windows_on(box, frames[0].size_wh, shown_to, context)[0]
    return np.stack([cut_out(frame.pixels, window, shown_to) for frame in frames])


def cut_out(pixels: np.ndarray, window: np.ndarray, shown_to: Input) -> np.ndarray:
    """What a window shows, as a picture of KEPT_PX a side."""
    kept = Input(shown_to.name, [0] * 3, [1] * 3, KEPT_PX, KEPT_PX, Channels.BGR, shown_to.padding)
    planes = cut(pixels, window[None] * [1, 1, shown_to.width / KEPT_PX], kept)[0]
    return np.ascontiguousarray(planes.transpose(1, 2, 0), np.uint8)

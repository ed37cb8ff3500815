"""Names the action in a video of one person."""

from itertools import groupby
from typing import Any, Dict, Iterable

import numpy as np

from edge.actions.framing import subject_in
from edge.actions.model import ActionModel
from edge.actions.names import ACTIONS
from edge.capture.frame import Frame
from edge.errors import BadPicture
from edge.pace import Pace
from edge.pipeline import Networks

FPS = 5  # more frames would be near copies
STRETCH_S = 5.0  # a longer video is judged in stretches, and the person is found anew for each


def action_in(frames: Iterable[Frame], model: ActionModel, networks: Networks) -> Dict[str, Any]:
    """The likeliest `action` and its probability, `score`."""
    total, frames_judged = np.zeros(len(ACTIONS)), 0
    pace = Pace(1 / FPS)
    thinned = (frame for frame in frames if pace.is_due(frame.time_s))
    for _, stretch in groupby(thinned, key=lambda frame: frame.time_s // STRETCH_S):
        looks, window = [], None
        for frame in stretch:
            picture = networks.backend.upload(frame.pixels)
            if window is None:
                window = model.windows_on(subject_in(picture, networks.detector), picture)
            looks.append(model.describe(picture, window)[0])
        if len(looks) > 1:
            total += len(looks) * model.judge(looks)
            frames_judged += len(looks)
    if not frames_judged:
        raise BadPicture("shows a single moment, and an action needs a video of a second or more")
    return {"action": ACTIONS[int(total.argmax())], "score": round(float(total.max()) / frames_judged, 3)}

"""What `analyse` writes about one image or video."""

import hashlib
import os
from typing import Any, Callable, Dict, Iterable

import numpy as np

from edge.capture.frame import Frame
from edge.pipeline import Pipeline
from edge.publishing.counts import Tally
from edge.skeleton.joints import seen

Line = Dict[str, Any]
Emit = Callable[[Line], None]


def report_people(source: str, frames: Iterable[Frame], pipeline: Pipeline, emit: Emit) -> None:
    """A line for each frame."""
    for frame in frames:
        people, behaviours = pipeline.analyse(frame)
        rows = zip(_rounded(people.boxes, 1), _rounded(people.scores, 2), behaviours, people.joints)
        described = [
            {"box": box, "score": score, "behaviour": behaviour, "joints": _joints(joints)}
            for box, score, behaviour, joints in rows
        ]
        emit({"source": source, "time_s": round(frame.time_s, 3), "people": described})


def report_counts(source: str, frames: Iterable[Frame], pipeline: Pipeline, emit: Emit) -> None:
    """A line for each second. A file does not say when it was filmed, so its clock starts at 1970."""
    boot = hashlib.sha256(os.fsencode(source)).hexdigest()[:12]
    tally = Tally(boot, lambda: 0.0, lambda record: emit({"source": source, **record, "clock_synced": False}))
    try:
        for frame in frames:
            tally.add(frame.time_s, pipeline.analyse(frame).behaviours)
    finally:
        tally.finish()  # a cut-off video keeps its last second too


REPORTS = {"people": report_people, "counts": report_counts}


def _joints(skeleton: np.ndarray) -> list:
    return [joint if is_seen else None for joint, is_seen in zip(_rounded(skeleton, 2), seen(skeleton))]


def _rounded(values: np.ndarray, decimals: int) -> list:
    return values.astype(float).round(decimals).tolist()

"""What `analyse` writes about one image or video."""

import hashlib
import logging
import os
from pathlib import Path
from typing import Any, Callable, Dict, Iterable, List, NamedTuple, Optional

import numpy as np

from edge.actions.model import ActionModel
from edge.actions.report import FPS, action_in
from edge.aggression.model import Model
from edge.aggression.report import events_seen
from edge.aggression.watch import AggressionWatch
from edge.behaviour.names import PHONE
from edge.capture.frame import Frame
from edge.observer import Observer
from edge.pipeline import Networks
from edge.publishing.counts import Tally, as_published, is_published, published_names
from edge.room.zones import Zones
from edge.skeleton.joints import seen

log = logging.getLogger(__name__)

Line = Dict[str, Any]
Emit = Callable[[Any], None]  # takes a Line, or a page


class Analyst(NamedTuple):
    """Sees files as a box would: through its zones, and with only the behaviours that it publishes."""

    networks: Networks
    fights: Model
    load_actions: Callable[[], ActionModel]  # only some reports need them
    zones: Optional[Zones] = None
    published: Optional[List[str]] = None


def report_people(source: str, frames: Iterable[Frame], analyst: Analyst, emit: Emit) -> None:
    """A line for each frame."""
    names, observer = published_names(analyst.published), Observer(analyst.networks, analyst.zones, None)
    for frame in frames:
        people, behaviours = observer.see(frame).counted
        behaviours = as_published(behaviours, names)
        rows = zip(_rounded(people.boxes, 1), _rounded(people.scores, 2), behaviours, people.joints)
        described = [
            {"box": box, "score": score, "behaviour": behaviour, "joints": _joints(joints)}
            for box, score, behaviour, joints in rows
        ]
        emit({"source": source, "time_s": round(frame.time_s, 3), "people": described})


def report_counts(source: str, frames: Iterable[Frame], analyst: Analyst, emit: Emit) -> None:
    """A line for each second. A file does not say when it was filmed, so its clock starts at 1970."""
    boot = hashlib.sha256(os.fsencode(source)).hexdigest()[:12]
    tally = Tally(
        boot,
        lambda: 0.0,
        lambda record: emit({"source": source, **record, "clock_synced": False}),
        analyst.published,
    )
    actions = analyst.load_actions() if is_published(PHONE, analyst.published) else None
    observer = Observer(analyst.networks, analyst.zones, actions)
    for frame in frames:
        observation = observer.see(frame)
        tally.add(frame.time_s, observation.counted.behaviours, observation.phones)
    tally.finish()


def report_lesson(source: str, frames: Iterable[Frame], analyst: Analyst, emit: Emit) -> None:
    """The hub's lesson report, as one page of HTML."""
    from edge.hub.web.rendering import recorded_lesson  # needs Python 3.10

    records: List[Line] = []
    report_counts(source, frames, analyst, records.append)
    emit(recorded_lesson(Path(source).name, records))


def report_events(source: str, frames: Iterable[Frame], analyst: Analyst, emit: Emit) -> None:
    """One line, with the video's incidents."""
    watch = AggressionWatch(analyst.networks, analyst.fights, analyst.zones.masked if analyst.zones else None)
    emit({"source": source, "events": events_seen(frames, watch)})
    if not watch.has_judged:
        log.warning("%s: was not judged, which takes a second of video at 2 frames a second or more", source)


def report_action(source: str, frames: Iterable[Frame], analyst: Analyst, emit: Emit) -> None:
    """One line, for a video of one person."""
    emit({"source": source, **action_in(frames, analyst.load_actions(), analyst.networks)})


REPORTS = {
    "people": report_people,
    "counts": report_counts,
    "lesson": report_lesson,
    "events": report_events,
    "action": report_action,
}
NEED_VIDEO = "lesson", "events", "action"
FIXED_FPS = {"events": 5, "action": FPS}  # a box's rate is set by its speed, and a file can wait


def _joints(skeleton: np.ndarray) -> list:
    return [joint if is_seen else None for joint, is_seen in zip(_rounded(skeleton, 2), seen(skeleton))]


def _rounded(values: np.ndarray, decimals: int) -> list:
    return values.astype(float).round(decimals).tolist()

"""The incidents in one video, as `analyse --report events` lists them."""

from typing import Any, Dict, Iterable, List

from edge.aggression.incidents import Change, Incidents
from edge.aggression.watch import AggressionWatch
from edge.capture.frame import Frame

Event = Dict[str, Any]


def events_seen(frames: Iterable[Frame], watch: AggressionWatch) -> List[Event]:
    """The frames must carry their glimpses."""
    incidents = Incidents()
    changes: List[Change] = []
    for frame in frames:
        changes += incidents.update(frame.time_s, {1: watch.look(frame, None)})
    changes += incidents.finish()
    return [
        {
            "type": "aggression",
            "start_s": round(start.time_s, 3),
            "end_s": round(end.time_s, 3),
            "score": round(end.score, 3),
            "x": round(end.x, 3),
            "y": round(end.y, 3),
        }
        for start, end in zip(changes[::2], changes[1::2])
    ]

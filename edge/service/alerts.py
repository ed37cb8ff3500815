"""Raises `event`s: aggression from all of a room's cameras, and a head held down from the counting one."""

from typing import Callable, Dict, List, Optional, Sequence

from edge.actions import held
from edge.aggression import incidents
from edge.aggression.incidents import Suspicion
from edge.aggression.rota import Rota
from edge.aggression.stir import Mask
from edge.aggression.watch import AggressionWatch
from edge.capture.frame import Frame
from edge.clock import Clock
from edge.config import Config
from edge.observer import Observation
from edge.publishing.counts import is_published
from edge.publishing.events import AGGRESSION, HEAD_ON_DESK, Events
from edge.room.zones import Zones
from edge.service.eye import Eye

COUNTING_CAMERA = 1
PATIENCE_S = 0.07  # with the other cameras; a frame that comes later is taken at the next turn
BUSY_S = 0.3  # a turn that has taken this long makes no second search, since counts come first


class Alerts:
    def __init__(
        self,
        config: Config,
        new_watch: Callable[[Optional[Mask]], AggressionWatch],
        zones: Zones,
        other_eyes: Sequence[Eye],
        events: Events,
        clock: Clock,
    ) -> None:
        self._events, self._clock = events, clock
        self._other_eyes = dict(enumerate(other_eyes, COUNTING_CAMERA + 1))
        self._seen_s = clock.steady_s()
        self._rota = Rota(lambda camera: new_watch(zones.masked if camera == COUNTING_CAMERA else None))
        self._incidents = incidents.Incidents() if config.alerts.aggression else None
        # The event would give away a posture that the school withholds.
        minutes, may_tell = (
            config.alerts.head_on_desk_minutes,
            is_published(held.HEAD_ON_DESK, config.publish.behaviours),
        )
        self._held = held.HeldPostures(minutes) if minutes and may_tell else None

    def watch(self, frame: Optional[Frame], seen: Optional[Observation]) -> None:
        """Takes the counting camera's frame and what was `seen` in it, if it gave a good one this turn."""
        if self._incidents:
            suspicions = self._suspicions(frame, seen)
            self._tell_of_aggression(self._incidents.update(self._clock.steady_s(), suspicions))
        if self._held and seen:
            self._seen_s = self._clock.steady_s()
            self._tell_of_heads(self._held.update(self._seen_s, *seen.counted))
        elif self._held and self._clock.steady_s() - self._seen_s > held.GRACE_S:
            self._tell_of_heads(self._held.finish())

    def rest(self) -> None:
        """Ends every open incident, and closes the cameras that serve only alerts."""
        self._tell_of_aggression(self._incidents.finish() if self._incidents else [])
        self._tell_of_heads(self._held.finish() if self._held else [])
        for camera in (COUNTING_CAMERA, *self._other_eyes):
            self._rota.forget(camera)
        for eye in self._other_eyes.values():
            eye.close()

    def faults(self) -> Optional[str]:
        eyes = self._other_eyes.items()
        return "; ".join(f"camera {number}: {eye.fault.reason}" for number, eye in eyes if eye.fault) or None

    def _suspicions(
        self, frame: Optional[Frame], seen: Optional[Observation]
    ) -> Dict[int, Optional[Suspicion]]:
        began_s = frame.time_s if frame else self._clock.steady_s()
        # All are asked at once, so that their next frames are on the way together.
        frames = {number: eye.look(0) for number, eye in self._other_eyes.items()}
        due_s = self._clock.steady_s() + PATIENCE_S
        if frame and seen:
            self._rota.show(COUNTING_CAMERA, frame, seen.everybody.people)
        for number, eye in self._other_eyes.items():
            patience_s = 0 if eye.camera.fault else max(due_s - self._clock.steady_s(), 0)
            theirs = frames[number] or eye.look(patience_s)
            if eye.fault:
                self._rota.forget(number)
            elif theirs:
                self._rota.show(number, theirs, None)
        return self._rota.suspicions(has_time=lambda: self._clock.steady_s() - began_s < BUSY_S)

    def _tell_of_aggression(self, changes: List[incidents.Change]) -> None:
        for change in changes:
            place = {
                "camera": change.camera,
                "x": round(float(change.x), 2),
                "y": round(float(change.y), 2),
            }
            score = round(float(change.score), 2)
            self._events.tell(AGGRESSION, change.number, change.phase, change.time_s, score=score, **place)

    def _tell_of_heads(self, changes: List[held.Change]) -> None:
        for change in changes:
            self._events.tell(
                HEAD_ON_DESK, change.number, change.phase, change.time_s, held_s=round(change.held_s)
            )

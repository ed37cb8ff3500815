"""Shares the networks among a room's cameras. Every frame gets a glance, and only searches are rationed."""

from typing import Callable, Dict, Optional

from edge.aggression.incidents import Suspicion
from edge.aggression.watch import AggressionWatch, Lead
from edge.capture.frame import Frame
from edge.people import People

URGENCY_PER_S = 0.25  # of waiting, so that no lively camera keeps the others out


class Rota:
    """Cameras are known by their numbers."""

    def __init__(self, new_watch: Callable[[int], AggressionWatch]) -> None:
        self._new_watch = new_watch
        self._watches: Dict[int, AggressionWatch] = {}
        self._leads: Dict[int, Lead] = {}  # each camera's most urgent, until it is followed
        self._waiting_since_s: Dict[int, float] = {}

    def show(self, camera: int, frame: Frame, people: Optional[People]) -> None:
        if camera not in self._watches:
            self._watches[camera] = self._new_watch(camera)
        lead, waiting = self._watches[camera].glance(frame, people), self._leads.get(camera)
        if lead and not waiting:
            self._waiting_since_s[camera] = frame.time_s
        if lead and not (waiting and waiting.urgency > lead.urgency):
            self._leads[camera] = lead

    def suspicions(self, has_time: Callable[[], bool]) -> Dict[int, Optional[Suspicion]]:
        """Follows leads, the most urgent first: one that needs a search, and more while it `has_time`."""
        found, has_searched = {}, False
        for camera in sorted(self._leads, key=self._priority, reverse=True):
            watch = self._watches[camera]
            if watch.needs_a_search(self._leads[camera]):
                if has_searched and not has_time():
                    continue
                has_searched = True
            found[camera] = watch.follow(self._leads.pop(camera))
        return found

    def forget(self, camera: int) -> None:
        self._watches.pop(camera, None)
        self._leads.pop(camera, None)

    def _priority(self, camera: int) -> float:
        return self._leads[camera].urgency - URGENCY_PER_S * self._waiting_since_s[camera]

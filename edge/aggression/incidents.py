"""Turns the suspicions of a room's cameras into incidents, each with one start and one end."""

from typing import List, Mapping, NamedTuple, Optional

LULL_S = 5.0  # a pause this long ends an incident


class Suspicion(NamedTuple):
    x: float  # as shares of the picture
    y: float
    score: float  # from 0 to 1


class Change(NamedTuple):
    """An end has the time of the incident's last suspicion, and the place and score of its strongest."""

    phase: str  # "start" or "end"
    number: int  # of the incident, from 1
    time_s: float
    camera: int
    x: float
    y: float
    score: float


class Incidents:
    """A room has one incident at a time: whoever comes to look will see all of it."""

    def __init__(self) -> None:
        self._started = 0
        self._ending: Optional[Change] = None  # of the incident under way, should nothing more be seen

    def update(self, time_s: float, suspicions: Mapping[int, Optional[Suspicion]]) -> List[Change]:
        """Call it when there are no suspicions too, since that is how an incident ends."""
        changes = self.finish() if self._ending and time_s - self._ending.time_s >= LULL_S else []
        seen = [(camera, suspicion) for camera, suspicion in suspicions.items() if suspicion]
        if not seen:
            return changes
        camera, strongest = max(seen, key=lambda pair: pair[1].score)
        if self._ending is None:
            self._started += 1
            changes.append(Change("start", self._started, time_s, camera, *strongest))
        if self._ending is None or strongest.score > self._ending.score:
            self._ending = Change("end", self._started, time_s, camera, *strongest)
        else:
            self._ending = self._ending._replace(time_s=time_s)
        return changes

    def finish(self) -> List[Change]:
        """Ends the incident under way, if there is one."""
        ending, self._ending = self._ending, None
        return [ending] if ending else []

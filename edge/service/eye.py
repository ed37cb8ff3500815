"""One camera, and whether its picture is any good."""

from typing import Optional

from edge.capture.blindness import FROZEN, Blindness
from edge.capture.camera import LiveCamera
from edge.capture.frame import Frame
from edge.publishing.status import State, Status

FIRST_THAW_S, LONGEST_THAW_S = 30.0, 3600.0


class Eye:
    def __init__(self, camera: LiveCamera, is_counting: bool = True) -> None:
        self.camera, self._is_counting = camera, is_counting
        self.fault: Optional[Status]
        self._good_s, self._patience_s = 0.0, FIRST_THAW_S
        self._start_afresh(None)

    def look(self, timeout_s: float) -> Optional[Frame]:
        """The newest frame, even a blind one: see `fault`."""
        frame = self.camera.newest(timeout_s)
        if frame is not None:
            reason = self._blindness.fault_in(frame)
            self.fault = Status(State.BLIND, reason) if reason else None
            self._thaw(frame.time_s, reason == FROZEN)
        elif self.camera.fault:
            self._start_afresh(Status(State.NO_CAMERA, f"the camera {self.camera.fault}"))
        return frame

    def close(self) -> None:
        """Until the next look."""
        self.camera.close()
        self._start_afresh(None)

    def _thaw(self, time_s: float, is_frozen: bool) -> None:
        if not is_frozen:
            self._good_s, self._patience_s = time_s, FIRST_THAW_S
        elif time_s - self._good_s >= self._patience_s:
            self.camera.reopen(with_argus=self._is_counting)  # its restart stops every CSI camera
            self._good_s, self._patience_s = time_s, min(2 * self._patience_s, LONGEST_THAW_S)

    def _start_afresh(self, fault: Optional[Status]) -> None:
        self._blindness = Blindness(may_freeze=not self.camera.is_a_still)
        self.fault = fault

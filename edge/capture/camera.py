"""The newest frame of a live source.

OpenCV's reads can block for ever, so they happen in a child process (reader.py). This side judges it by the
frames that arrive, and replaces it when they stop.
"""

import logging
import time
from typing import Optional

import numpy as np

from edge.capture.frame import Frame
from edge.capture.reader import Ended, Failed, serve_frames
from edge.capture.sources import Source, Stream
from edge.child import Child
from edge.config import Camera

log = logging.getLogger(__name__)

OPENING_S = 20.0  # how long a source may take over its first frame
STALLED_S = 5.0  # and over any later one
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 8.0


class LiveCamera:
    def __init__(self, source: Source, settings: Camera) -> None:
        self._source, self._settings = source, settings
        self._name = source.name if isinstance(source, Stream) else str(source)
        self._reader: Optional[Child] = Child(serve_frames, source, settings)
        self._patience_s = OPENING_S
        self._asked_at_s: Optional[float] = None
        self._retry_at_s, self._retry_delay_s = 0.0, FIRST_RETRY_S
        self.fault: Optional[str] = None  # why there are no frames
        self.ended = False  # a video has played to its end

    def newest(self, timeout_s: float) -> Optional[Frame]:
        """A frame captured after it was asked for, or None if there is none within `timeout_s`."""
        if self._reader is None:
            if time.monotonic() < self._retry_at_s:
                time.sleep(timeout_s)
                return None
            self._reader, self._patience_s = Child(serve_frames, self._source, self._settings), OPENING_S
        try:
            return self._ask(self._reader, timeout_s)
        except (EOFError, OSError):
            self._fail("its reader crashed")
            return None

    def close(self) -> None:
        if self._reader:
            self._reader.stop(grace_s=1.0)
        self._reader, self._asked_at_s = None, None

    def _ask(self, reader: Child, timeout_s: float) -> Optional[Frame]:
        if self._asked_at_s is None:
            reader.pipe.send("a frame, please")
            self._asked_at_s = time.monotonic()
        if not reader.pipe.poll(timeout_s):
            waited_s = time.monotonic() - self._asked_at_s
            if waited_s > self._patience_s:
                self._fail("sends no frames")
            elif waited_s > STALLED_S:
                self._report(self.fault or "sends no frames")
            return None

        reply = reader.pipe.recv()
        if isinstance(reply, Failed):
            self._fail(reply.reason)
            return None
        if isinstance(reply, Ended):
            self.ended = True
            return None
        pixels = np.frombuffer(reader.pipe.recv_bytes(), np.uint8).reshape(reply.shape)
        if self.fault:
            log.info("Camera %s is back", self._name)
        self.fault, self._asked_at_s = None, None
        self._patience_s, self._retry_delay_s = STALLED_S, FIRST_RETRY_S
        return Frame(pixels, reply.time_s)

    def _fail(self, reason: str) -> None:
        self._report(reason)
        self.close()
        self._retry_at_s = time.monotonic() + self._retry_delay_s
        self._retry_delay_s = min(2 * self._retry_delay_s, LONGEST_RETRY_S)

    def _report(self, reason: str) -> None:
        if reason != self.fault:  # once, not at every retry
            log.warning("Camera %s: %s", self._name, reason)
        self.fault = reason

"""The newest frame of a live source.

OpenCV's reads can block for ever, so they happen in a child process (reader.py). This side judges it by the
frames that arrive, and replaces it when they stop.
"""

import math
import socket
import struct
import time
from pathlib import Path
from typing import Optional

import numpy as np

from edge.capture.argus import ArgusRestarts
from edge.capture.frame import Frame
from edge.capture.images import is_image
from edge.capture.reader import Ended, Failed, serve_frames
from edge.capture.sources import Source, Stream
from edge.child import Child
from edge.config import Camera

OPENING_S = 20.0  # how long a source may take over its first frame
STALLED_S = 5.0  # and over any later one
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 8.0


class LiveCamera:
    """The source is opened by the first `newest`, and again by the next one after `close`."""

    def __init__(
        self,
        source: Source,
        settings: Camera,
        with_glimpses: bool = False,
        argus: Optional[ArgusRestarts] = None,
    ) -> None:
        self._orders = source, settings, with_glimpses
        self._reader: Optional[Child] = self._new_reader()
        self._argus = argus if isinstance(source, Stream) and source.is_csi else None
        self._patience_s = OPENING_S
        self._asked_at_s: Optional[float] = None
        self._retry_at_s, self._retry_delay_s = 0.0, FIRST_RETRY_S
        self.fault: Optional[str] = None  # why there are no frames; it completes "The camera ..."
        self.dropped_before_newest = 0  # frames that nobody asked for
        self.is_a_still = isinstance(source, Path) and is_image(source)
        self.ended = False  # a video has played to its end

    def newest(self, timeout_s: float) -> Optional[Frame]:
        """A frame captured after it was asked for, or None if there is none within `timeout_s`."""
        if self._reader is None or self.ended:
            if self.ended or time.monotonic() < self._retry_at_s:
                time.sleep(timeout_s)
                return None
            self._reader, self._patience_s = self._new_reader(), OPENING_S
        try:
            return self._ask(self._reader, timeout_s)
        except BlockingIOError:  # in the middle of one
            self._fail("sends no frames")
        except (EOFError, OSError):
            self._fail("has crashed its reader")
        return None

    def close(self, grace_s: float = 1.0) -> None:
        if self._reader:
            self._reader.stop(grace_s)
        self._reader, self._asked_at_s, self.fault = None, None, None

    def reopen(self, with_argus: bool) -> None:
        """For a frozen picture. A file would only show the same again."""
        if isinstance(self._orders[0], Stream):
            self.close()
            if self._argus and with_argus:
                self._argus.restart()

    def _new_reader(self) -> Child:
        reader = Child(serve_frames, *self._orders)
        with socket.fromfd(reader.pipe.fileno(), socket.AF_UNIX, socket.SOCK_STREAM) as pipe:
            pipe.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", math.ceil(STALLED_S), 0))
        return reader

    def _ask(self, reader: Child, timeout_s: float) -> Optional[Frame]:
        if self._asked_at_s is None:
            reader.pipe.send("a frame, please")
            self._asked_at_s = time.monotonic()
        if not reader.pipe.poll(timeout_s):
            waited_s = time.monotonic() - self._asked_at_s
            if waited_s > self._patience_s:
                self._fail("sends no frames")
            elif waited_s > STALLED_S:
                self.fault = self.fault or "sends no frames"
            return None

        reply = reader.pipe.recv()
        if isinstance(reply, Failed):
            self._fail(reply.reason)
            return None
        if isinstance(reply, Ended):
            self.ended = True
            return None
        pixels = np.frombuffer(reader.pipe.recv_bytes(), np.uint8).reshape(reply.shape)
        if self._argus:
            self._argus.camera_works()
        self.fault, self._asked_at_s, self.dropped_before_newest = None, None, reply.dropped_before
        self._patience_s, self._retry_delay_s = STALLED_S, FIRST_RETRY_S
        return Frame(pixels, reply.time_s, reply.glimpses)

    def _fail(self, reason: str) -> None:
        self.close(grace_s=0)  # it has let go of the camera already, or never will
        self.fault = reason
        if self._argus:
            self._argus.camera_failed()
            if self._argus.are_in_vain:
                self.fault += ", and restarting nvargus-daemon has not helped; check its cable, and reboot"
        self._retry_at_s = time.monotonic() + self._retry_delay_s
        self._retry_delay_s = min(2 * self._retry_delay_s, LONGEST_RETRY_S)

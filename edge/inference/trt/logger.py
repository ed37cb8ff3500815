"""Keeps TensorRT's errors for our messages. It reports failure by returning None, and the cause only here."""

import logging
from collections import deque
from typing import Any, Deque

import tensorrt as trt

from edge.errors import one_line

log = logging.getLogger(__name__)


class Logger(trt.ILogger):
    def __init__(self) -> None:
        trt.ILogger.__init__(self)
        self._errors: Deque[str] = deque(maxlen=2)

    def log(self, severity: Any, message: str) -> None:
        log.debug("TensorRT: %s", message)
        if severity in (trt.ILogger.ERROR, trt.ILogger.INTERNAL_ERROR):
            self._errors.append(one_line(message))

    def take_errors(self) -> str:
        errors = "; ".join(self._errors) or "it gave no reason"
        self._errors.clear()
        return errors


LOGGER = Logger()  # TensorRT keeps using the first logger that a process gives it

"""A child process for work that may hang or run out of memory, and so must be killable from outside."""

import contextlib
import multiprocessing
import os
import signal
from multiprocessing.connection import Connection
from typing import Any, Callable


class Child:
    """Runs `work(pipe, *arguments)`. Reading `pipe` raises EOFError once the child is gone."""

    def __init__(self, work: Callable[..., None], *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")  # neither CUDA nor GStreamer survives a fork
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_enter, args=(work, far_end, *arguments), daemon=True)
        self._process.start()
        far_end.close()

    def stop(self, grace_s: float = 0.0) -> None:
        """Hangs up, and kills the child unless it ends within `grace_s`."""
        self.pipe.close()
        self._process.join(grace_s)
        if self._process.pid and self._process.is_alive():
            os.kill(self._process.pid, signal.SIGKILL)
            self._process.join()


def _enter(work: Callable[..., None], pipe: Connection, *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.dup2(2, 1)  # drivers print to stdout, which holds the parent's results
    with contextlib.suppress(EOFError, ConnectionError):  # the parent hung up
        work(pipe, *arguments)
